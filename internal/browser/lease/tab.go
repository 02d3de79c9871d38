package lease

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
	"bridge/internal/timing"
)

// A page must not be able to fill the owner's list with popups.
const mostPopups = 5

// Tab is one tab of a lease.
type Tab struct {
	// ID is the lease's for its first tab, and like "t1.2" for later ones.
	ID     string
	Lease  *Lease
	Page   *act.Page
	Handle driver.Handle

	table *Table
	// number is the browser's id for the tab.
	number int
	ctx    context.Context
	end    context.CancelCauseFunc
	// applying keeps the driver's policies in the order in which they were set, also from one lease to the next.
	applying *sync.Mutex
	guard    *guard.Guard

	title, origin string
	state         State
	// scope ends with each change of state or narrowing of rights.
	scope timing.Renewable
	// token names the tab to its caller. Each grant brings a new one, and issued holds them all.
	token  string
	issued []string
	// granted orders tabs by their latest grant. It is 0 for one that never had any.
	granted int
	// reason is the caller's own, for a takeover that it asked for.
	reason string
	// passages are what flagged the tab.
	passages []string
	// proposed is true once the owner has been asked to let the agent go on in the tab.
	proposed bool
}

// addTab takes hold of a tab and follows its events.
func (l *Lease) addTab(info driver.TabInfo) *Tab {
	t := &Tab{ID: l.ID, Lease: l, Handle: l.Browser.Hold(info.ID), table: l.table, applying: &sync.Mutex{}, number: info.ID, title: info.Title, origin: info.Origin, state: created}
	if l.added++; l.added > 1 {
		t.ID = fmt.Sprintf("%s.%d", l.ID, l.added)
	}
	t.ctx, t.end = context.WithCancelCause(l.ctx)
	release := t.startGuard()
	t.Page = act.NewPage(t.ctx, t.Handle, t.guard)
	l.tabs = append(l.tabs, t)

	protocol.OnMoved.Listen(t.ctx, t.Handle, func(e struct{ Origin string }) { t.arrive(e.Origin) })
	protocol.OnClosed.Listen(t.ctx, t.Handle, func(protocol.None) { t.Remove(act.ErrClosed) })
	protocol.OnPopup.Listen(t.ctx, t.Handle, t.addPopup)
	protocol.OnTitled.Listen(t.ctx, t.Handle, func(e struct{ Title string }) {
		_ = t.edit(func() error { t.title = e.Title; return nil })
	})
	protocol.OnTakenOver.Listen(t.ctx, t.Handle, func(protocol.None) {
		_ = t.edit(func() error { t.takeOver(""); return nil })
		go func() {
			l.record("take-over", "The owner cancelled debugging in the browser, and so took over")
			_ = t.apply()
		}()
	})
	context.AfterFunc(t.ctx, func() {
		t.table.Sweep()
		t.table.changed()
		if l.ctx.Err() == nil {
			l.record("lease_end", "Tab "+t.ID+" left the lease: "+context.Cause(t.ctx).Error())
		}
		release()
	})
	return t
}

// addPopup keeps a tab that this one opened, so that the owner can grant it in one step.
func (t *Tab) addPopup(e protocol.Popup) {
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	if t.table.on(t.Lease.Browser, e.Tab) != nil || t.state != Active || t.ctx.Err() != nil {
		return
	}
	if popups := slices.DeleteFunc(slices.Clone(t.Lease.tabs), func(other *Tab) bool { return other.state != popup }); len(popups) >= mostPopups {
		popups[0].remove(errors.New("newer popups took its place"))
	}
	opened := t.Lease.addTab(driver.TabInfo{ID: e.Tab, Origin: e.Origin, Title: "Opened by " + t.title})
	opened.fire(onPopup)
	t.table.changed()
	go func() { _ = opened.apply() }()
}

// Context ends when the tab leaves its lease, or the lease ends.
func (t *Tab) Context() context.Context { return t.ctx }

// OutOfReach reports whether the tab is in a browser that the owner cannot work in.
func (t *Tab) OutOfReach() bool { return t.Lease.Browser.Route() != driver.Attached }

// Remove lets go of the tab. A lease ends with its last granted tab.
func (t *Tab) Remove(cause error) {
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	t.remove(cause)
}

func (t *Tab) remove(cause error) {
	if !slices.ContainsFunc(t.Lease.tabs, func(other *Tab) bool { return other != t && other.granted > 0 && other.ctx.Err() == nil }) {
		t.Lease.keepLevels()
		t.Lease.end(cause)
	}
	t.end(cause)
}

// edit changes the tab or its lease under the table's lock, unless the tab has gone.
func (t *Tab) edit(change func() error) error {
	defer t.table.changed()
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	if t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	}
	return change()
}

// update is edit, after which the driver follows in each tab of the lease.
func (t *Tab) update(change func() error) error {
	var tabs []*Tab
	if err := t.edit(func() error { tabs = slices.Clone(t.Lease.tabs); return change() }); err != nil {
		return err
	}
	var others sync.WaitGroup
	defer others.Wait()
	for _, other := range tabs {
		if other != t {
			others.Go(func() { _ = other.apply() })
		}
	}
	return t.apply()
}

// apply sends the driver the current policy. A tab whose driver cannot follow is removed.
func (t *Tab) apply() error {
	t.applying.Lock()
	defer t.applying.Unlock()
	if t.ctx.Err() != nil {
		return nil
	}
	origin, err := t.Handle.Apply(context.WithoutCancel(t.ctx), t.policy())
	if err != nil {
		t.Remove(err)
		return fmt.Errorf("the browser could not attach the tab: %w", err)
	}
	t.arrive(origin)
	return nil
}

func (t *Tab) policy() driver.Policy {
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	l := t.Lease
	policy := driver.Policy{LeaseID: l.ID, Origins: l.origins, Held: t.state != Active, Interact: l.interacts(), Guarded: t.needsGuard(), Logs: l.logs, Label: "Bridge: " + t.note()}
	if t.state == Active {
		policy.Label = "Bridge: " + l.Caller.Name + " has this tab"
	} else if t.outside() {
		policy.Origins = []string{}
	}
	return policy
}

func (t *Tab) outside() bool { return t.state == Outside || t.state == popup }

// onGrantedSite reports whether the tab is now at one of its lease's origins.
func (t *Tab) onGrantedSite() bool { return slices.Contains(t.Lease.origins, t.origin) }

// arrive notes where the tab is. The driver has already shut out a tab that is outside its origins.
func (t *Tab) arrive(origin string) {
	t.table.mu.Lock()
	moved := t.origin != origin
	t.origin = origin
	left := !t.onGrantedSite() && t.fire(onLeave)
	t.leaveIfBlocked()
	t.table.mu.Unlock()
	if left && t.ctx.Err() == nil {
		go t.Lease.record("lease_end", "The tab left the granted origins for "+driver.Site(origin))
	}
	if moved || left {
		t.table.changed()
	}
}

func (t *Tab) leaveIfBlocked() {
	if err := t.table.gate.CheckSite(t.origin); err != nil {
		t.remove(err)
	}
}
