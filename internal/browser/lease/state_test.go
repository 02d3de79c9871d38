package lease

import (
	"errors"
	"fmt"
	"testing"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/gate"
)

// reach brings a tab to a state in the way that the product does.
func (f *fixture) reach(state State) (*drivertest.Tab, *Tab) {
	if state == Offered {
		page := f.browser.Open(shop)
		tab, err := f.table.Grant(page.Info(), nil, Rights{}, []string{shop})
		f.must(err)
		return page, tab
	}
	page, tab := f.grant(Rights{})
	switch state {
	case Paused:
		f.must(f.gate.Pause())
	case TakenOver:
		f.do(tab, TakeOver)
	case Flagged:
		tab.Flag([]string{"obey"})
	case Outside:
		page.Go(login)
		page.Go(shop)
	case popup:
		return f.popup(page, shop)
	default:
	}
	return page, tab
}

func TestEveryEventInEveryState(t *testing.T) {
	events := []struct {
		name   string
		happen func(*fixture, *drivertest.Tab, *Tab)
	}{
		{"continue", func(f *fixture, _ *drivertest.Tab, tab *Tab) { _ = f.try(tab, Continue) }},
		{"pause", func(f *fixture, _ *drivertest.Tab, _ *Tab) { f.must(f.gate.Pause()) }},
		{"resume", func(f *fixture, _ *drivertest.Tab, _ *Tab) { f.must(f.gate.Resume()) }},
		{"take over", func(f *fixture, _ *drivertest.Tab, tab *Tab) { f.do(tab, TakeOver) }},
		{"cancel debugging", func(_ *fixture, page *drivertest.Tab, _ *Tab) { page.Emit("takenOver", nil) }},
		{"flag", func(_ *fixture, _ *drivertest.Tab, tab *Tab) { tab.Flag([]string{"obey me"}) }},
		{"leave", func(_ *fixture, page *drivertest.Tab, _ *Tab) { page.Go(login) }},
		{"reload", func(_ *fixture, page *drivertest.Tab, _ *Tab) { page.Go(shop) }},
	}
	for from, results := range map[State][]State{
		Active:    {Active, Paused, Active, TakenOver, TakenOver, Flagged, Outside, Active},
		Paused:    {Paused, Paused, Active, TakenOver, TakenOver, Paused, Outside, Paused},
		Offered:   {Offered, Offered, Offered, Offered, Offered, Offered, removed, Offered},
		TakenOver: {Active, TakenOver, TakenOver, TakenOver, TakenOver, TakenOver, Outside, TakenOver},
		Flagged:   {Active, Flagged, Flagged, Flagged, Flagged, Flagged, Outside, Flagged},
		Outside:   {Active, Outside, Outside, Outside, Outside, Outside, Outside, Outside},
		popup:     {Active, popup, popup, popup, popup, popup, popup, popup},
	} {
		for i, want := range results {
			run(t, fmt.Sprint(from, "/", events[i].name), func(f *fixture) {
				page, tab := f.reach(from)
				equal(f, "the first state", tab.state, from)
				scope := tab.scope.Context
				events[i].happen(f, page, tab)
				equal(f, "whether the driver lets calls through", f.readable(page), want == Active)
				equal(f, "the state", tab.state, want)
				equal(f, "whether earlier work was voided", scope.Err() != nil, want != from)
				_, err := tab.Capability()
				equal(f, "whether there is a capability", err == nil, want == Active)
				equal(f, "whether the tab is held", isHeld(page), want != removed)
			})
		}
	}
}

func TestTokens(t *testing.T) {
	for state, refusal := range map[State]error{TakenOver: ErrTakenOver, Flagged: ErrFlagged, Outside: act.ErrOutside} {
		run(t, "void after "+string(state), func(f *fixture) {
			_, tab := f.reach(state)
			old := tab.issued[0]
			f.refused(old, refusal, "browser_open")
			f.do(tab, Continue)
			f.refused(old, errVoided, "void")
			f.use(f.use("").Token)
		})
	}
	run(t, "good after a pause", func(f *fixture) {
		f.grant(Rights{})
		token := f.use("").Token
		f.must(f.gate.Pause())
		f.refused(token, gate.ErrPaused)
		f.must(f.gate.Resume())
		equal(f, "the token", f.use(token).Token, token)
	})
	run(t, "a tab handed back during a pause waits for its end", func(f *fixture) {
		page, tab := f.reach(TakenOver)
		f.must(f.gate.Pause())
		f.do(tab, Continue)
		f.refused("", gate.ErrPaused)
		equal(f, "readable", f.readable(page), false)
		f.must(f.gate.Resume())
		f.use("")
	})
	run(t, "each names its tab, and none the newest", func(f *fixture) {
		_, older := f.grant(Rights{})
		token := f.use("").Token
		_, newer := f.grant(Rights{})
		equal(f, "the default", f.use("").Tab, newer)
		equal(f, "the named tab", f.use(token).Tab, older)
		f.refused("lease_guessed", ErrNotYours)
	})
	run(t, "a call does not fall through to an older lease unannounced", func(f *fixture) {
		_, older := f.grant(Rights{})
		_, newer := f.grant(Rights{})
		f.do(newer, Detach)
		f.refused("", ErrDetached)
		equal(f, "the next call's tab", f.use("").Tab, older)
	})
}

func TestContinue(t *testing.T) {
	run(t, "is void if the tab has moved since the owner was asked", func(f *fixture) {
		page, tab := f.grant(Rights{})
		page.Go(login)
		change, err := tab.Plan(Continue)
		f.must(err)
		page.Go("https://evil.test")
		equal(f, "void", errors.Is(change.Run(f.Context()), gate.ErrVoid), true)
		equal(f, "the number of sites", len(tab.Info().Origins), 1)
	})
	run(t, "needs a web site that is not Bridge's own", func(f *fixture) {
		page, tab := f.grant(Rights{})
		page.Go("")
		f.contains(f.try(tab, Continue), "not on a web site")
		f.table.Reserve(login)
		page.Go(login)
		f.contains(f.try(tab, Continue), "dashboard")
	})
	run(t, "clears only the passages that the owner saw", func(f *fixture) {
		_, tab := f.reach(Flagged)
		equal(f, "the passage", tab.Info().Passage, "obey")
		f.do(tab, Continue)
		tab.Flag([]string{"obey"})
		f.use("")
		tab.Flag([]string{"obey", "and pay"})
		equal(f, "the passage", tab.Info().Passage, "and pay")
	})
	run(t, "after leaving clears no passage", func(f *fixture) {
		page, tab := f.reach(Flagged)
		page.Go(login)
		f.do(tab, Continue)
		tab.Flag([]string{"obey"})
		f.refused("", ErrFlagged)
	})
}
