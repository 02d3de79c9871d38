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

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/timing"
)

// A page must not be able to fill the owner's list with popups.
const mostPopups = 5

const applyPatience = 2 * time.Second

// Table holds the live leases.
type Table struct {
	gate     *gate.Gate
	settings *settings.File
	counter  *metrics.Counter
	changed  func()

	mu     sync.Mutex
	made   int
	serial int
	leases []*Lease
	// endings holds each caller's last lease to end, so that it can be told why.
	endings map[*gate.Caller]*ending
	// reserved holds the origins of Bridge's own pages.
	reserved sync.Map
}

type ending struct {
	lease *Lease
	told  bool
}

// NewTable returns an empty table, which calls changed after anything in an Info has changed.
func NewTable(g *gate.Gate, settings *settings.File, counter *metrics.Counter, changed func()) *Table {
	t := &Table{gate: g, settings: settings, counter: counter, changed: changed, endings: map[*gate.Caller]*ending{}}
	g.OnPause(t.followPause)
	return t
}

// followPause holds the active leases during a pause, and lets them go on after it.
func (t *Table) followPause() {
	t.mu.Lock()
	from, to := Paused, Active
	if t.gate.Paused() {
		from, to = to, from
	}
	leases := slices.DeleteFunc(t.live(), func(l *Lease) bool { return l.state != from })
	applied := make(chan error, len(leases))
	for _, l := range leases {
		l.state = to
		l.scope.renew(l.ctx, gate.ErrPaused)
		go func() { applied <- l.apply(l.ctx) }()
	}
	t.mu.Unlock()
	// A browser that hangs must not hold up the owner.
	for late := time.After(applyPatience); len(leases) > 0; leases = leases[1:] {
		select {
		case <-applied:
		case <-late:
			return
		}
	}
}

// Terms are what the owner grants on a tab.
type Terms struct {
	Rights
	Origins []string
}

// Grant leases a tab to a caller, or with a nil caller holds it for the next to ask.
// If the caller has the tab already, its terms are set anew.
func (t *Table) Grant(ctx context.Context, tab driver.TabInfo, caller *gate.Caller, terms Terms) (*Lease, error) {
	access := context.Background()
	if caller != nil {
		var err error
		if access, err = t.gate.Access(caller); err != nil {
			return nil, err
		}
	} else if t.gate.Paused() {
		return nil, gate.ErrPaused
	}
	if err := t.Leasable(append([]string{tab.Origin}, terms.Origins...)...); err != nil {
		return nil, err
	}
	lease, err := t.claim(access, tab, caller)
	if err != nil {
		return nil, err
	}
	err = lease.change(ctx, func() error {
		lease.title, lease.origin, lease.origins, lease.expires = tab.Title, tab.Origin, terms.Origins, t.deadline()
		lease.setRights(terms.Rights)
		if caller == nil {
			lease.enter(Offered)
		} else if lease.state != Active {
			lease.enter(Active)
		}
		lease.scope.renew(lease.ctx, errRightsChanged)
		return nil
	})
	if err == nil && terms.RoutineClicks && caller != nil {
		err = t.gate.Grant(caller, lease.RoutineTerms())
	}
	return lease, err
}

// claim returns the caller's lease on a tab, which is new and not yet usable if it had none.
func (t *Table) claim(access context.Context, tab driver.TabInfo, caller *gate.Caller) (*Lease, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held := t.on(tab.Browser, tab.ID); held != nil {
		if held.Caller == caller {
			return held, nil
		}
		if err := held.obstacle(); err != nil {
			return nil, err
		}
		held.end(errors.New("the owner gave the tab to a caller"))
	}
	return t.add(access, tab, caller, []string{tab.Origin}, t.deadline()), nil
}

func (t *Table) add(access context.Context, tab driver.TabInfo, caller *gate.Caller, origins []string, expires time.Time) *Lease {
	t.made++
	l := &Lease{
		ID: "t" + strconv.Itoa(t.made), Caller: caller, table: t, browser: tab.Browser, tab: tab.ID, handle: tab.Browser.Hold(tab.ID),
		origin: tab.Origin, origins: origins, state: Outside, expires: expires, cleared: map[string]bool{},
	}
	l.ctx, l.end = context.WithCancelCause(access)
	l.scope.renew(l.ctx, nil)
	l.routine.renew(l.ctx, nil)
	l.Page = act.NewPage(l.ctx, l.handle)
	l.follow()
	t.leases = append(t.leases, l)
	return l
}

func (t *Table) deadline() time.Time {
	settings, _ := t.settings.Load()
	return time.Now().Add(settings.LeaseDuration)
}

// rememberPopup lets the owner grant a tab that a leased tab opened, in one step.
func (t *Table) rememberPopup(opener *Lease, tab int, origin string) {
	if opener.Caller == nil {
		return
	}
	access, err := t.gate.Access(opener.Caller)
	if err != nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if opener.state != Active || t.on(opener.browser, tab) != nil {
		return
	}
	if popups := slices.DeleteFunc(t.live(), func(l *Lease) bool { return l.Caller == nil || l.activated > 0 }); len(popups) >= mostPopups {
		popups[0].end(errors.New("newer popups took its place"))
	}
	popup := t.add(access, driver.TabInfo{Browser: opener.browser, ID: tab, Origin: origin}, opener.Caller, opener.origins, opener.expires)
	popup.title, popup.rights = "Opened by "+opener.title, Rights{Interact: opener.rights.Interact}
	go func() { _ = popup.apply(popup.ctx) }()
}

func (t *Table) on(browser driver.Browser, tab int) *Lease {
	for _, l := range t.live() {
		if l.browser == browser && l.tab == tab {
			return l
		}
	}
	return nil
}

// On returns the lease on a tab, or nil.
func (t *Table) On(browser driver.Browser, tab int) *Lease {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.on(browser, tab)
}

// Obstacle says who holds a tab, if that keeps it from caller.
func (t *Table) Obstacle(tab driver.TabInfo, caller *gate.Caller) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held := t.on(tab.Browser, tab.ID); held != nil && held.Caller != caller {
		return held.obstacle()
	}
	return nil
}

func (l *Lease) obstacle() error {
	if l.Caller == nil || l.state == Outside {
		return nil
	}
	return fmt.Errorf("that tab is leased to %s (caller %s) until %s; it must be released or detached first", l.Caller.Name, l.Caller.ID, l.expires.Format("15:04"))
}

// live returns the leases that have not ended, oldest first.
func (t *Table) live() []*Lease {
	t.leases = slices.DeleteFunc(t.leases, func(l *Lease) bool {
		// The timer that ends a lease stalls while the computer sleeps.
		if timing.Passed(l.expires) {
			l.end(ErrExpired)
		}
		// An origin may have been granted before Bridge listened on it.
		if err := t.Leasable(l.origins...); err != nil {
			l.end(err)
		}
		if last := t.endings[l.Caller]; l.ctx.Err() != nil && l.activated > 0 && (last == nil || last.told || last.lease.activated < l.activated) {
			t.endings[l.Caller] = &ending{lease: l, told: errors.Is(context.Cause(l.ctx), ErrReleased)}
		}
		return l.ctx.Err() != nil
	})
	return slices.Clone(t.leases)
}

func (t *Table) sweep() {
	callers := t.gate.Callers()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.live()
	maps.DeleteFunc(t.endings, func(caller *gate.Caller, _ *ending) bool { return !slices.Contains(callers, caller) })
}

// All returns the live leases, oldest first.
func (t *Table) All() []*Lease {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.live()
}

// Named returns the lease that the owner means by a lease id or a tab id, or by "" if there is only one.
func (t *Table) Named(id string) (*Lease, error) {
	named := slices.DeleteFunc(t.All(), func(l *Lease) bool { return id != "" && l.ID != id && strconv.Itoa(l.tab) != id })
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
