package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"bridge/internal/timing"
)

// The kinds of grant that amount to full control of the computer. They are stored, so they never change.
const (
	KindFullAccess   = "machine.full"
	KindAnyCommand   = "machine.any-command"
	KindDesktopInput = "screen-input"
)

// GrantSpec says what a standing grant covers. Kind and Scope mean something only to the power that wrote them.
type GrantSpec struct {
	Kind  string
	Scope string
	// Label describes the grant to the owner: "Read files in /home/ada/shop".
	Label string
	// For is how long the grant lasts. Zero means until it is revoked.
	For time.Duration
	// While, if set, ties the grant to one connection and ends it with that context.
	While context.Context
	// Replaces, if set, finds a grant of the same caller whose place and id this one takes.
	Replaces func(Grant) bool
}

// Grant is a standing permission of one caller.
type Grant struct {
	ID         string    `json:"id"`
	Holder     string    `json:"caller"`
	HolderName string    `json:"callerName"`
	Kind       string    `json:"kind"`
	Scope      string    `json:"scope"`
	Label      string    `json:"label"`
	Created    time.Time `json:"created"`
	Expires    time.Time `json:"expires,omitzero"`
	while      context.Context
	saved      bool
}

// FullControl reports whether the grant lets its holder do anything that the owner can. Stop ends such a grant.
func (grant Grant) FullControl() bool {
	return grant.Kind == KindFullAccess || grant.Kind == KindAnyCommand || grant.Kind == KindDesktopInput
}

func (grant Grant) lapsed() bool {
	return grant.while != nil && grant.while.Err() != nil || !grant.Expires.IsZero() && timing.Passed(grant.Expires)
}

// Grant gives a caller a standing grant, which also answers those of its waiting requests that it covers.
// Only the owner's decision may lead here.
func (g *Gate) Grant(caller *Caller, spec GrantSpec) error {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	_, err := g.addGrant(caller, spec)
	return err
}

func (g *Gate) addGrant(caller *Caller, spec GrantSpec) (*Grant, error) {
	grant := Grant{
		ID: "g" + newID(), Holder: caller.ID, HolderName: caller.Name,
		Kind: spec.Kind, Scope: spec.Scope, Label: Legible(spec.Label), Created: time.Now(), while: spec.While,
	}
	if spec.Replaces != nil {
		if i := slices.IndexFunc(g.grants, func(old Grant) bool { return caller.Holds(old) && spec.Replaces(old) }); i >= 0 {
			grant.ID = g.grants[i].ID
		}
	}
	if spec.For > 0 {
		grant.Expires = grant.Created.Add(spec.For)
		time.AfterFunc(spec.For, g.changed)
	}
	switch {
	case spec.While != nil:
		context.AfterFunc(spec.While, g.changed)
	case caller.Client != "":
		grant.Holder, grant.saved = caller.Client, true
		if err := g.saveGrant(grant); err != nil {
			return nil, err
		}
	}
	if !caller.gone || grant.Holder != caller.ID {
		g.grants = append(slices.DeleteFunc(g.grants, func(old Grant) bool { return old.ID == grant.ID }), grant)
	}
	for _, w := range g.inbox {
		w.lookAtGrants()
	}
	return &grant, nil
}

// Grants returns the live grants and the blocked sites, oldest first.
func (g *Gate) Grants() []Grant {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.grants = slices.DeleteFunc(g.grants, func(grant Grant) bool {
		lapsed := grant.lapsed()
		if lapsed {
			// Otherwise a clock that is set back would revive it at the next start.
			_ = g.forgetGrant(grant)
		}
		return lapsed
	})
	return append([]Grant{}, g.grants...)
}

func (g *Gate) covering(caller *Caller, question *Question) *Grant {
	if question.CoveredBy == nil {
		return nil
	}
	for _, grant := range g.Grants() {
		if caller.Holds(grant) && question.CoveredBy(grant) {
			return &grant
		}
	}
	return nil
}

func (g *Gate) grantIndex(id string) int {
	return slices.IndexFunc(g.grants, func(grant Grant) bool { return grant.ID == id })
}

// Revoke takes back one grant, and ends what runs under it. Given a caller or a client, it takes back all
// its grants, and ends its leases, prompts, commands and jobs. It returns words for the record.
func (g *Gate) Revoke(id string) (summary string, err error) {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := g.grantIndex(id); i >= 0 && !g.grants[i].Blocks() {
		summary = fmt.Sprintf("Revoke %s of %s (%s), and end what runs under it", id, g.grants[i].HolderName, g.grants[i].Label)
		return summary, g.dropGrants(func(grant Grant) bool { return grant.ID == id })
	}
	var name string
	var found bool
	holder := id
	if i := slices.IndexFunc(g.callers, func(c *Caller) bool { return c.ID == id }); i >= 0 {
		name, holder = g.callers[i].Name, g.callers[i].holder()
	} else if name, found = g.db.ClientName(id); !found {
		return "", fmt.Errorf(`no grant or caller has the id %q; "bridge grants" lists them`, id)
	}
	holders := []string{holder}
	for _, caller := range g.callers {
		if caller.holder() == holder {
			caller.access.Renew(context.Background(), ErrRevoked)
			holders = append(holders, caller.ID)
		}
	}
	g.endWork(ErrRevoked, func(other string) bool { return slices.Contains(holders, other) })
	summary = fmt.Sprintf("Revoke %s of %s, and end its leases, commands and jobs", id, name)
	return summary, g.dropGrants(func(grant Grant) bool { return slices.Contains(holders, grant.Holder) })
}

// dropGrants ends the matching grants, and the work that runs under them.
func (g *Gate) dropGrants(matches func(Grant) bool) (failure error) {
	g.grants = slices.DeleteFunc(g.grants, func(grant Grant) bool {
		if !matches(grant) {
			return false
		}
		g.endWork(ErrGrantRevoked, func(id string) bool { return id == grant.ID })
		if err := g.forgetGrant(grant); err != nil {
			failure = fmt.Errorf(`the grant has ended, but would return after a restart: %w`, err)
		}
		return true
	})
	return failure
}
