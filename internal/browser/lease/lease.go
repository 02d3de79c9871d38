// Package lease holds the rules on who may use which tabs, for what, and until when.
//
// A Lease is the authority: a caller, sites, rights and an expiry. It owns its Tabs, each with a page and a State.
// The Table's lock guards all three, and unexported methods expect it to be held unless they take it.
package lease

import (
	"context"
	"errors"
	"strconv"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/guard"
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
	// sites has an entry for each of origins.
	sites map[string]*site
	logs  bool
	// cleared holds the instruction-like passages that the owner has seen and let pass.
	cleared map[string]bool
	blocked guard.Blocked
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

// Context ends with the lease.
func (l *Lease) Context() context.Context { return l.ctx }

// End ends the lease at once, with all its tabs.
func (l *Lease) End(cause error) { l.end(cause) }

func (l *Lease) extend() {
	settings, _ := l.table.settings.Load()
	l.expires = time.Now().Add(settings.LeaseDuration)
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
