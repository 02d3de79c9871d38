// Package lease holds the rules on who may use which tab, for what, and until when.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"bridge/internal/browser/act"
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

// Lease is one caller's hold on one tab.
type Lease struct {
	ID   string
	Page *act.Page
	// Caller is nil while the lease is Offered.
	Caller *gate.Caller

	table   *Table
	browser driver.Browser
	tab     int
	handle  driver.Handle
	ctx     context.Context
	end     context.CancelCauseFunc
	// applying keeps the driver's terms in the order in which they were set.
	applying sync.Mutex

	// The table's lock guards the rest.
	title, origin string
	origins       []string
	rights        Rights
	state         State
	// reason is the caller's own, for a takeover that it asked for.
	reason  string
	expires time.Time
	// passages are what flagged the lease; cleared are those that the owner has seen and let pass.
	passages []string
	cleared  map[string]bool
	// token is the capability. Each return to Active brings a new one, and voids the old.
	token  string
	voided []string
	// activated orders a caller's leases. It is 0 for a popup that was never granted.
	activated int
	// proposed is true once the owner has been asked about such a popup.
	proposed bool
	// scope ends with each change of state or narrowing of rights; routine, when routine clicks do.
	scope, routine span
}

// span is a part of a lease's life.
type span struct {
	ctx context.Context
	end context.CancelCauseFunc
}

func (s *span) renew(lease context.Context, cause error) {
	if s.end != nil {
		s.end(cause)
	}
	s.ctx, s.end = context.WithCancelCause(lease)
}

// Context ends with the lease.
func (l *Lease) Context() context.Context { return l.ctx }

// Tab is the leased tab, for the owner's mirror.
func (l *Lease) Tab() driver.Tab { return l.handle }

// Route says which kind of browser the tab is in.
func (l *Lease) Route() driver.Route { return l.browser.Route() }

// OutOfReach reports whether the tab is in a browser that the owner cannot work in.
func (l *Lease) OutOfReach() bool { return l.Route() != driver.Attached }

// End ends the lease at once.
func (l *Lease) End(cause error) { l.end(cause) }

// Show brings the tab to the front.
func (l *Lease) Show(ctx context.Context) error { return l.handle.Show(ctx) }

// change edits the lease under the table's lock, and has the driver follow.
func (l *Lease) change(ctx context.Context, edit func() error) error {
	l.table.mu.Lock()
	err := context.Cause(l.ctx)
	if err == nil {
		err = edit()
	}
	l.table.mu.Unlock()
	if err != nil {
		return err
	}
	return l.apply(ctx)
}

// apply sends the driver the current terms. A lease that its driver cannot follow is ended.
func (l *Lease) apply(ctx context.Context) error {
	l.table.changed()
	l.applying.Lock()
	defer l.applying.Unlock()
	if l.ctx.Err() != nil {
		return nil
	}
	l.table.mu.Lock()
	terms := driver.Policy{LeaseID: l.ID, Origins: l.origins, Held: l.state != Active, Interact: l.rights.Interact, Logs: l.rights.Logs, Label: l.label()}
	if l.state == Outside {
		terms.Origins = []string{}
	}
	l.table.mu.Unlock()
	origin, err := l.handle.Apply(context.WithoutCancel(ctx), terms)
	if err != nil {
		l.end(err)
		return fmt.Errorf("the browser could not attach the tab: %w", err)
	}
	l.arrive(origin)
	return nil
}

func (l *Lease) label() string {
	if l.state == Active {
		return "Bridge: " + l.Caller.Name + " has this tab"
	}
	return "Bridge: " + l.note()
}

// enter moves to a state, and voids whatever was asked or running under the old one.
func (l *Lease) enter(state State) {
	if l.token != "" {
		l.voided, l.token = append(l.voided, l.token), ""
	}
	l.state, l.reason = state, ""
	if state == Active {
		l.table.serial++
		l.token, l.activated = "lease_"+rand.Text()[:16], l.table.serial
		if l.table.gate.Paused() {
			l.state = Paused
		}
	}
	l.scope.renew(l.ctx, l.refusal())
}

// arrive notes where the tab is. The driver has already shut out a tab that is outside its origins.
func (l *Lease) arrive(origin string) {
	l.table.mu.Lock()
	moved := l.origin != origin
	l.origin = origin
	left := l.state != Outside && !slices.Contains(l.origins, origin)
	switch {
	case left && l.Caller == nil:
		l.end(act.ErrOutside)
	case left:
		l.enter(Outside)
		go l.record("lease_end", "The tab left the granted origins for "+driver.Site(origin))
	}
	l.table.mu.Unlock()
	if moved || left {
		l.table.changed()
	}
}

func (l *Lease) record(action, summary string) {
	info := l.Info()
	l.table.gate.Note(gate.CallerInfo{ID: info.Caller, Identity: gate.Identity{Name: info.CallerName}}, action, info.Origins[0], summary+" (lease "+l.ID+")")
}

// follow ties the lease to its tab's events, its browser and its clock.
func (l *Lease) follow() {
	driver.Listen(l.ctx, l.handle, "moved", func(e struct{ Origin string }) { l.arrive(e.Origin) })
	driver.Listen(l.ctx, l.handle, "closed", func(struct{}) { l.end(act.ErrClosed) })
	driver.Listen(l.ctx, l.handle, "popup", func(e struct {
		Tab    int
		Origin string
	},
	) {
		l.table.rememberPopup(l, e.Tab, e.Origin)
	})
	driver.Listen(l.ctx, l.handle, "takenOver", func(struct{}) {
		l.table.mu.Lock()
		l.takeOver("")
		l.table.mu.Unlock()
		go func() {
			l.record("take-over", "The owner cancelled debugging in the browser, and so took over")
			_ = l.apply(l.ctx)
		}()
	})
	driver.Listen(l.ctx, l.handle, "titled", func(e struct{ Title string }) {
		l.table.mu.Lock()
		l.title = e.Title
		l.table.mu.Unlock()
		l.table.changed()
	})
	timing.AtDeadline(l.ctx, func() time.Time { return l.Info().Expires }, func() { l.end(ErrExpired) })
	stop := context.AfterFunc(l.browser.Context(), func() { l.end(ErrDisconnected) })
	context.AfterFunc(l.ctx, func() {
		stop()
		l.table.sweep()
		l.table.changed()
		l.record("lease_end", "The lease ended: "+context.Cause(l.ctx).Error())
		l.applying.Lock()
		defer l.applying.Unlock()
		l.handle.Release()
	})
}
