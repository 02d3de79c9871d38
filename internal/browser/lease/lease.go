// Package lease holds the rules on who may use which tabs, for what, and until when.
//
// A Lease is the authority: a caller, sites, rights and an expiry. It owns its Tabs, each with a page and a State.
// The Table's lock guards all three, and unexported methods expect it to be held unless they take it.
package lease

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/gate"
	"bridge/internal/timing"
)

// Why a lease ended.
var (
	ErrExpired      = errors.New("its time ran out")
	ErrDetached     = errors.New("the owner detached the tab")
	ErrReleased     = errors.New("its holder released it")
	ErrDisconnected = errors.New("the browser's extension disconnected")
)

var errRightsChanged = errors.New("the owner changed this lease; try again")

const browseGrantKind = "routine-clicks"

// Lease is one caller's right to use some sites in one browser, for a time.
type Lease struct {
	ID      string
	Browser driver.Browser
	// Caller is nil while the lease's tab is Offered.
	Caller *gate.Caller

	table *Table
	ctx   context.Context
	end   context.CancelCauseFunc

	origins []string
	expires time.Time
	// given is what the owner last gave. Read it through rights.
	given Rights
	// browsing bounds the gate's grant for Browse.
	browsing timing.Renewable
	// cleared holds the instruction-like passages that the owner has seen and let pass.
	cleared map[string]bool
	tabs    []*Tab
	added   int
}

// newLease starts a lease with no tab and no site. It ends with access, with its browser, or when its time is up.
func (t *Table) newLease(access context.Context, browser driver.Browser, caller *gate.Caller) *Lease {
	t.made++
	l := &Lease{ID: "t" + strconv.Itoa(t.made), Caller: caller, Browser: browser, table: t, cleared: map[string]bool{}}
	l.ctx, l.end = context.WithCancelCause(access)
	t.leases = append(t.leases, l)
	timing.AtDeadline(l.ctx, func() time.Time {
		t.mu.Lock()
		defer t.mu.Unlock()
		return l.expires
	}, func() { l.end(ErrExpired) })
	stop := context.AfterFunc(browser.Context(), func() { l.end(ErrDisconnected) })
	context.AfterFunc(l.ctx, func() {
		stop()
		l.record("lease_end", "The lease ended: "+context.Cause(l.ctx).Error())
	})
	return l
}

// End ends the lease at once, with all its tabs.
func (l *Lease) End(cause error) { l.end(cause) }

func (l *Lease) extend() {
	settings, _ := l.table.settings.Load()
	l.expires = time.Now().Add(settings.LeaseDuration)
}

// rights returns what the lease allows now. Browse is a grant at the gate, where the owner sees it among
// the others, and can give or revoke it without the lease being told.
func (l *Lease) rights() Rights {
	rights := l.given
	if l.Caller != nil && rights.Level > Read && rights.Level < Edit {
		rights.Level = LevelOf(true, slices.ContainsFunc(l.table.gate.Grants(), l.IsBrowseGrant))
	}
	return rights
}

// LevelAt returns the level of one of the lease's sites, and Read for any other. It still answers after the lease has ended.
func (l *Lease) LevelAt(origin string) Level {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	if !slices.Contains(l.origins, origin) {
		return Read
	}
	return l.rights().Level
}

// raise adds to the rights.
func (l *Lease) raise(more Rights) error {
	had := l.rights()
	l.given = had.With(more)
	if l.Caller != nil && had.Level < Browse && more.Level >= Browse {
		return l.table.gate.Grant(l.Caller, l.browseGrant())
	}
	return nil
}

// setRights replaces the rights, and voids what was asked or running under the old ones.
func (l *Lease) setRights(rights Rights) error {
	l.given = Rights{}
	l.browsing.Renew(l.ctx, errRightsChanged)
	for _, tab := range l.tabs {
		tab.scope.Renew(tab.ctx, errRightsChanged)
	}
	return l.raise(rights)
}

func (l *Lease) browseGrant() gate.GrantSpec {
	label := "Routine clicks in the tab on " + driver.Sites(l.origins) + ", until its lease ends"
	return gate.GrantSpec{Kind: browseGrantKind, Scope: l.ID, Label: label, While: l.browsing.Context}
}

// BrowseGrant is the grant that raises the lease to Browse.
func (l *Lease) BrowseGrant() gate.GrantSpec {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	return l.browseGrant()
}

// IsBrowseGrant reports whether a grant raises this lease to Browse.
func (l *Lease) IsBrowseGrant(grant gate.Grant) bool {
	return grant.Kind == browseGrantKind && grant.Scope == l.ID
}

func (l *Lease) record(action, summary string) {
	l.table.mu.Lock()
	origin := l.origins[0]
	l.table.mu.Unlock()
	var who gate.CallerInfo
	if l.Caller != nil {
		who = l.Caller.CallerInfo
	}
	l.table.gate.Note(who, action, origin, summary+" (lease "+l.ID+")")
}
