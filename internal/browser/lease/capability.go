package lease

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/gate"
)

// Why a caller cannot use a tab.
var (
	ErrNoLease   = errors.New("you have no lease on a tab; call browser_open to ask the owner for one")
	ErrNotYours  = errors.New("that lease is not yours, or is over; leave lease out to use your newest, or call browser_open")
	ErrTakenOver = errors.New("the owner has taken over the tab, and you get nothing from it meanwhile; call browser_open to ask for it back")
	ErrFlagged   = errors.New("the lease is paused, because the page has text that reads like orders to an agent; call browser_open to ask the owner to look at it")
	errVoided    = errors.New("that lease id became void when the tab was out of your hands; leave lease out, or call browser_open for the new id")
	errContinued = errors.New("the owner has just handed you the tab, so there is nothing left to ask; go on with browser_snapshot")
)

// Capability is a lease as its holder may use it at one moment.
type Capability struct {
	*Lease
	Token string
	// Scope ends when this capability stops being good.
	Scope   context.Context
	Rights  Rights
	Origin  string
	Origins []string
	Expires time.Time
}

// Use returns a caller's capability for the lease with that token, or with no token for its newest.
// A token works only for the caller that it was issued to, so finding one is of no use.
func (t *Table) Use(caller *gate.Caller, token string) (Capability, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	l, err := t.held(caller, token)
	switch {
	case err != nil:
		return Capability{}, err
	case l.state != Active:
		return Capability{}, l.refusal()
	case token != "" && token != l.token:
		return Capability{}, errVoided
	}
	return l.capability(), nil
}

// Held is Use for a lease in any state, which gives no right to its page.
func (t *Table) Held(caller *gate.Caller, token string) (*Lease, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held(caller, token)
}

func (t *Table) held(caller *gate.Caller, token string) (*Lease, error) {
	issued := func(l *Lease) bool { return token == "" || l.token == token || slices.Contains(l.voided, token) }
	var newest *Lease
	for _, l := range t.live() {
		if l.Caller == caller && l.activated > 0 && issued(l) && (newest == nil || l.activated > newest.activated) {
			newest = l
		}
	}
	// A call meant for a lease that has just ended must not fall through to an older tab unannounced.
	if last := t.endings[caller]; last != nil && issued(last.lease) && (newest == nil || !last.told && last.lease.activated > newest.activated) {
		last.told = true
		return nil, ended{context.Cause(last.lease.ctx)}
	}
	switch {
	case newest != nil:
		return newest, nil
	case token != "":
		return nil, ErrNotYours
	}
	return nil, ErrNoLease
}

// ended is ErrNoLease with the reason.
type ended struct{ cause error }

func (e ended) Error() string {
	cause := e.cause.Error()
	if errors.Is(e.cause, gate.ErrStopped) {
		cause = "the owner stopped everything"
	}
	return "your lease has ended (" + cause + "); call browser_open to ask the owner for a tab"
}

func (e ended) Unwrap() []error { return []error{ErrNoLease, e.cause} }

func (l *Lease) capability() Capability {
	return Capability{Lease: l, Token: l.token, Scope: l.scope.ctx, Rights: l.rights, Origin: l.origin, Origins: l.origins, Expires: l.expires}
}

// Capability returns the lease's current capability, or why there is none.
func (l *Lease) Capability() (Capability, error) {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	if l.ctx.Err() != nil {
		return Capability{}, ended{context.Cause(l.ctx)}
	}
	if l.state != Active {
		return Capability{}, l.refusal()
	}
	return l.capability(), nil
}

// refusal tells the holder what the lease's state means for a call made under an earlier one.
func (l *Lease) refusal() error {
	switch l.state {
	case Paused:
		return gate.ErrPaused
	case TakenOver:
		return ErrTakenOver
	case Flagged:
		return ErrFlagged
	case Outside:
		if slices.Contains(l.origins, l.origin) {
			return fmt.Errorf("%w, so the lease ended, and is now back; call browser_open to ask the owner to resume", act.ErrOutside)
		}
		return fmt.Errorf("%w for %s, so the lease ended; call browser_open to ask the owner to go on", act.ErrOutside, driver.Site(l.origin))
	default:
		return errContinued
	}
}

const routineKind = "routine-clicks"

// RoutineTerms are the terms of a grant of routine clicks for the rest of the lease.
func (l *Lease) RoutineTerms() gate.Terms {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	label := "Routine clicks in the tab on " + driver.Site(l.origin) + ", until its lease ends"
	return gate.Terms{Kind: routineKind, Scope: l.ID, Label: label, While: l.routine.ctx}
}

// IsRoutineGrant reports whether a grant allows routine clicks on this lease.
func (l *Lease) IsRoutineGrant(grant gate.Grant) bool {
	return grant.Kind == routineKind && grant.Scope == l.ID
}
