package lease

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/timing"
)

// A browser that hangs holds up a pause for no longer than this.
const pauseTimeout = 2 * time.Second

var errReserved = errors.New("that is Bridge's own dashboard, which no agent may use; ask the owner to change the setting")

// Table holds the live leases.
type Table struct {
	gate     *gate.Gate
	settings *settings.File
	counter  *metrics.Counter
	changed  func()
	// reserved holds the origins of Bridge's own pages.
	reserved sync.Map
	// guarded has, by browserTab, the Tab that last took it. Its guard may outlast its lease.
	guarded sync.Map

	mu           sync.Mutex
	made, grants int
	leases       []*Lease
	// lastGone holds the last tab that each caller lost, so that it can be told why.
	lastGone map[*gate.Caller]*goneTab
}

type goneTab struct {
	tab  *Tab
	told bool
}

// NewTable returns an empty table. It calls changed, which must not block or use the table, after anything in an Info has changed.
func NewTable(g *gate.Gate, settings *settings.File, counter *metrics.Counter, changed func()) *Table {
	t := &Table{gate: g, settings: settings, counter: counter, changed: changed, lastGone: map[*gate.Caller]*goneTab{}}
	g.OnPause(t.followPause)
	return t
}

// followPause holds the active tabs during a pause, and lets them go on after it.
func (t *Table) followPause() {
	var applying sync.WaitGroup
	t.mu.Lock()
	e := onResume
	if t.gate.Paused() {
		e = onPause
	}
	for _, tab := range t.live() {
		if tab.fire(e) {
			applying.Go(func() { _ = tab.apply() })
		}
	}
	t.mu.Unlock()
	t.changed()
	waiting, done := context.WithTimeout(context.Background(), pauseTimeout)
	go func() { applying.Wait(); done() }()
	<-waiting.Done()
}

// Grant leases a tab to a caller, or with a nil caller offers it to the next to ask.
// If the caller has the tab already, the rights and origins of that lease are set anew.
func (t *Table) Grant(info driver.TabInfo, caller *gate.Caller, rights Rights, origins []string) (*Tab, error) {
	access, e := context.Background(), onOffer
	err := t.Leasable(append([]string{info.Origin}, origins...)...)
	switch {
	case err != nil:
	case caller != nil:
		access, err = t.gate.Access(caller)
		e = onGrant
	case t.gate.Paused():
		err = gate.ErrPaused
	}
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	tab, err := t.claim(access, info, caller)
	if err == nil {
		tab.title, tab.origin = info.Title, info.Origin
		tab.Lease.extend()
		err = tab.Lease.setSites(origins, rights)
		tab.fire(e)
	}
	t.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return tab, tab.update(func() error { return nil })
}

// claim returns the caller's hold on a tab, in a new lease if it had none. A popup gets a new lease too,
// since the owner chose these rights and sites for it and not for its opener.
func (t *Table) claim(access context.Context, info driver.TabInfo, caller *gate.Caller) (*Tab, error) {
	if held := t.on(info.Browser, info.ID); held != nil {
		if held.Lease.Caller == caller && held.state != popup {
			return held, nil
		}
		if err := held.checkFree(caller); err != nil {
			return nil, err
		}
		held.remove(errors.New("the owner gave the tab to a caller"))
	}
	return t.newLease(access, info.Browser, caller).addTab(info), nil
}

// CheckFree fails, naming the holder, if another caller has the tab.
func (t *Table) CheckFree(info driver.TabInfo, caller *gate.Caller) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held := t.on(info.Browser, info.ID); held != nil {
		return held.checkFree(caller)
	}
	return nil
}

func (t *Tab) checkFree(caller *gate.Caller) error {
	l := t.Lease
	if l.Caller == nil || l.Caller == caller || t.outside() {
		return nil
	}
	return fmt.Errorf("that tab is leased to %s (caller %s) until %s; it must be released or detached first", l.Caller.Name, l.Caller.ID, l.expires.Format("15:04"))
}

// Reserve keeps an origin from every lease, and ends those that have it. This lasts, since a page outlives its server.
func (t *Table) Reserve(origin string) {
	t.reserved.Store(origin, true)
	t.Sweep()
}

// Leasable refuses if any of the origins is reserved or blocked.
func (t *Table) Leasable(origins ...string) error {
	for _, origin := range origins {
		if _, reserved := t.reserved.Load(origin); reserved {
			return errReserved
		}
		if err := t.gate.CheckSite(origin); err != nil {
			return err
		}
	}
	return nil
}

// live drops what has ended, and returns the remaining tabs, lease by lease and oldest first.
func (t *Table) live() (tabs []*Tab) {
	for _, l := range t.leases {
		// The timer that ends a lease stalls while the computer sleeps.
		if timing.Passed(l.expires) {
			l.end(ErrExpired)
		}
		// An origin may have been granted before it was blocked, or before Bridge listened on it.
		if err := t.Leasable(l.origins...); err != nil {
			l.end(err)
		}
		for _, tab := range l.tabs {
			tab.leaveIfBlocked()
		}
		l.tabs = slices.DeleteFunc(l.tabs, func(tab *Tab) bool {
			cause := context.Cause(tab.ctx)
			if last := t.lastGone[l.Caller]; cause != nil && tab.granted > 0 && (last == nil || last.told || last.tab.granted < tab.granted) {
				t.lastGone[l.Caller] = &goneTab{tab: tab, told: errors.Is(cause, ErrReleased)}
			}
			return cause != nil
		})
		tabs = append(tabs, l.tabs...)
	}
	t.leases = slices.DeleteFunc(t.leases, func(l *Lease) bool { return len(l.tabs) == 0 })
	return tabs
}

// Sweep ends the leases that may no longer stand, and forgets those that have ended.
func (t *Table) Sweep() {
	callers := t.gate.Callers()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.live()
	maps.DeleteFunc(t.lastGone, func(caller *gate.Caller, _ *goneTab) bool { return !slices.Contains(callers, caller) })
}

// All returns the live leases, oldest first.
func (t *Table) All() []*Lease {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.live()
	return slices.Clone(t.leases)
}

// Tabs returns the tabs of the live leases.
func (t *Table) Tabs() []*Tab {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.live()
}

func (t *Table) on(browser driver.Browser, number int) *Tab {
	for _, tab := range t.live() {
		if tab.Lease.Browser == browser && tab.number == number {
			return tab
		}
	}
	return nil
}

// On returns the tab that has that id in a browser, or nil if no lease has it.
func (t *Table) On(browser driver.Browser, number int) *Tab {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.on(browser, number)
}

// Named returns the tab that the owner means by its id, its lease's or the browser's, or by "" if there is only one.
func (t *Table) Named(id string) (*Tab, error) {
	named := slices.DeleteFunc(t.Tabs(), func(tab *Tab) bool {
		return id != "" && id != tab.ID && id != strconv.Itoa(tab.number) && (id != tab.Lease.ID || !tab.isFirst())
	})
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return nil, errors.New(`several tabs are attached; name one of the leases that "bridge status" lists`)
	case id == "":
		return nil, errors.New(`no tab is attached; attach one with "bridge attach"`)
	}
	return nil, fmt.Errorf(`no lease or leased tab has the id %.40q; "bridge status" lists them`, id)
}

// Find returns the tab that a caller's browser_open is about, or nil: a popup that the owner has not been asked
// about, or else its newest tab. An origin or routes narrow the choice. With a nil caller it finds an Offered tab.
func (t *Table) Find(caller *gate.Caller, origin string, routes ...driver.Route) *Tab {
	t.mu.Lock()
	defer t.mu.Unlock()
	var best *Tab
	// The tabs of a lease share its sites, so one that shows the origin comes before a newer one that could.
	rank := func(tab *Tab) int {
		if tab.granted > 0 && origin != "" && tab.origin == origin {
			return tab.granted + t.grants
		}
		return tab.granted
	}
	for _, tab := range t.live() {
		l, isPopup := tab.Lease, tab.state == popup
		switch {
		case l.Caller != caller, len(routes) > 0 && !slices.Contains(routes, l.Browser.Route()):
		case origin != "" && tab.origin != origin && (isPopup || !slices.Contains(l.origins, origin)):
		case isPopup && !tab.proposed:
			return tab
		case (!isPopup || origin != "") && (best == nil || rank(tab) > rank(best)):
			best = tab
		}
	}
	return best
}
