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

// Capability is a tab as its lease's caller may use it at one moment.
type Capability struct {
	*Tab
	// Rights are those on the site that the tab is on.
	Rights
	Token string
	// Scope ends when this capability stops being good.
	Scope   context.Context
	Origin  string
	Origins []string
	Expires time.Time
}

// Use returns a caller's capability for the tab with that token, or with no token for its newest.
// A token works only for the caller that it was issued to, so finding one is of no use.
func (t *Table) Use(caller *gate.Caller, token string) (Capability, error) {
	tab, err := t.Held(caller, token)
	if err != nil {
		return Capability{}, err
	}
	held, err := tab.Capability()
	if err == nil && token != "" && token != held.Token {
		return Capability{}, errVoided
	}
	return held, err
}

// Held is Use for a tab in any state, which gives no right to its page.
func (t *Table) Held(caller *gate.Caller, token string) (*Tab, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	named := func(tab *Tab) bool { return token == "" || slices.Contains(tab.issued, token) }
	var newest *Tab
	for _, tab := range t.live() {
		if tab.Lease.Caller == caller && tab.granted > 0 && named(tab) && (newest == nil || tab.granted > newest.granted) {
			newest = tab
		}
	}
	// A call meant for a tab that has just gone must not fall through to an older one unannounced.
	if last := t.lastGone[caller]; last != nil && named(last.tab) && (newest == nil || !last.told && last.tab.granted > newest.granted) {
		last.told = true
		return nil, goneError{last.tab}
	}
	switch {
	case newest != nil:
		return newest, nil
	case token != "":
		return nil, ErrNotYours
	}
	return nil, ErrNoLease
}

// goneError is ErrNoLease with the reason.
type goneError struct{ tab *Tab }

func (e goneError) Error() string {
	cause := context.Cause(e.tab.ctx)
	switch {
	case e.tab.Lease.ctx.Err() == nil:
		return "that tab has left your lease (" + cause.Error() + "); leave lease out and take a snapshot to go on in your newest tab"
	case errors.Is(cause, gate.ErrStopped):
		cause = errors.New("the owner stopped everything")
	}
	return "your lease has ended (" + cause.Error() + "); call browser_open to ask the owner for a tab"
}

func (e goneError) Unwrap() []error { return []error{ErrNoLease, context.Cause(e.tab.ctx)} }

// Capability returns the tab's current capability, or why there is none.
func (t *Tab) Capability() (Capability, error) {
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	if t.ctx.Err() != nil {
		return Capability{}, goneError{t}
	}
	if t.state != Active {
		return Capability{}, t.refusal()
	}
	l := t.Lease
	return Capability{Tab: t, Rights: t.rights(), Token: t.token, Scope: t.scope.Context, Origin: t.origin, Origins: l.origins, Expires: l.expires}, nil
}

// refusal tells the caller what the tab's state means for a call made in an earlier one.
func (t *Tab) refusal() error {
	switch t.state {
	case Paused:
		return gate.ErrPaused
	case TakenOver:
		return ErrTakenOver
	case Flagged:
		return ErrFlagged
	case Outside, popup:
		if t.onGrantedSite() {
			return fmt.Errorf("%w, so the lease ended, and is now back; call browser_open to ask the owner to resume", act.ErrOutside)
		}
		return fmt.Errorf("%w for %s, so the lease ended; call browser_open to ask the owner to go on", act.ErrOutside, driver.Site(t.origin))
	default:
		return errContinued
	}
}
