package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"bridge/internal/timing"
)

// Identity is what a door has established about a caller. None of it is the caller's own claim.
type Identity struct {
	// Name is shown to the owner: "Claude Code", or "node (process 4121)".
	Name string `json:"name"`
	Door string `json:"door"`
	// Client is set when the caller proved a lasting identity. Its grants then outlast the connection.
	Client string `json:"client,omitempty"`
	// Note is a fact that the owner should see in each of this caller's prompts.
	Note string `json:"note,omitempty"`
	// NoTabs is set for a caller that has no browser tools, and so could not use a tab.
	NoTabs bool `json:"noTabs,omitempty"`
}

// CallerInfo describes a connected caller.
type CallerInfo struct {
	ID string `json:"id"`
	Identity
	Since time.Time `json:"since"`
}

// Caller is whoever is behind one connection to a door.
type Caller struct {
	CallerInfo
	access timing.Renewable
	gone   bool
}

// holder is the id under which the caller's lasting grants are kept.
func (c *Caller) holder() string { return cmp.Or(c.Client, c.ID) }

// Holds reports whether a grant is the caller's.
func (c *Caller) Holds(grant Grant) bool { return grant.Holder == c.ID || grant.Holder == c.holder() }

// Admit registers a caller. Its door calls Dismiss when it goes.
func (g *Gate) Admit(identity Identity) *Caller {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.admitted++
	identity.Name = Legible(identity.Name)
	caller := &Caller{CallerInfo: CallerInfo{ID: "c" + strconv.Itoa(g.admitted), Identity: identity, Since: time.Now()}}
	caller.access.Renew(context.Background(), nil)
	g.callers = append(g.callers, caller)
	return caller
}

// Dismiss ends a caller's leases and prompts, and the grants that were its connection's alone.
// Work that was the connection's alone ends with ErrHungUp: what it left running goes on until Stop.
func (g *Gate) Dismiss(caller *Caller) { g.dismiss(caller, ErrHungUp) }

// Retire is Dismiss that ends the caller's work with ErrGone. Its commands end with that; its detached jobs do not.
func (g *Gate) Retire(caller *Caller) { g.dismiss(caller, ErrGone) }

func (g *Gate) dismiss(caller *Caller, cause error) {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	caller.gone = true
	caller.access.End(ErrGone)
	g.callers = slices.DeleteFunc(g.callers, func(c *Caller) bool { return c == caller })
	g.grants = slices.DeleteFunc(g.grants, func(grant Grant) bool { return grant.Holder == caller.ID })
	g.dropDenials(caller.ID)
	g.endWork(cause, func(holder string) bool { return holder == caller.ID })
}

// Callers returns the connected callers, oldest first.
func (g *Gate) Callers() []*Caller {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.callers)
}

// Access returns a context that ends when the caller is cut off: by Stop, its revocation or its own departure.
// Leases derive from it. It fails during a pause, and once the caller has gone.
func (g *Gate) Access(caller *Caller) (context.Context, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.paused:
		return nil, ErrPaused
	case caller.gone:
		return nil, ErrGone
	}
	return caller.access.Context, nil
}

// workUnder returns Consent.Work for a request that is about to run. grant may be nil.
func (g *Gate) workUnder(caller *Caller, grant *Grant) (context.Context, error) {
	switch {
	case grant == nil:
		return g.workOf(caller.holder()), nil
	case g.grantIndex(grant.ID) < 0:
		return nil, ErrGrantRevoked
	}
	return g.workOf(caller.holder(), grant.ID), nil
}

// WorkOf is Consent.Work for a job that is already running: by the id of its caller or client,
// and then of the grant that it runs under, if any.
func (g *Gate) WorkOf(ids ...string) context.Context {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.workOf(ids...)
}

// UntilStop returns a context that only Stop ends, for work that belongs to nobody any more.
func (g *Gate) UntilStop() context.Context { return g.WorkOf("nobody") }

// workOf goes by holder, so that a revocation also reaches jobs whose connection has gone.
func (g *Gate) workOf(ids ...string) context.Context {
	work := context.Background()
	for _, id := range ids {
		if id == "" {
			continue
		}
		if _, found := g.work[id]; !found {
			ctx, end := context.WithCancelCause(work)
			g.work[id] = timing.Renewable{Context: ctx, End: end}
		}
		work = g.work[id].Context
	}
	return work
}

// endWork ends the work of the holders and grants whose ids match.
func (g *Gate) endWork(cause error, matches func(id string) bool) {
	for id, work := range g.work {
		if matches(id) {
			work.End(cause)
		}
	}
	maps.DeleteFunc(g.work, func(_ string, work timing.Renewable) bool { return work.Context.Err() != nil })
}
