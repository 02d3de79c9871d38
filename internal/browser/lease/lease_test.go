package lease

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"bridge/internal/audit"
	"bridge/internal/browser/act"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/gate"
)

func TestEachWayALeaseEnds(t *testing.T) {
	errBroken := errors.New("broken")
	for cause, end := range map[error]func(*fixture, *drivertest.Tab, *Tab){
		ErrDetached:     func(f *fixture, _ *drivertest.Tab, tab *Tab) { f.do(tab, Detach) },
		ErrReleased:     func(_ *fixture, _ *drivertest.Tab, tab *Tab) { tab.Remove(ErrReleased) },
		ErrExpired:      func(*fixture, *drivertest.Tab, *Tab) { time.Sleep(30 * time.Minute) },
		ErrDisconnected: func(f *fixture, _ *drivertest.Tab, _ *Tab) { f.browser.Disconnect() },
		act.ErrClosed:   func(_ *fixture, page *drivertest.Tab, _ *Tab) { page.Emit("closed", nil) },
		errReserved:     func(f *fixture, _ *drivertest.Tab, _ *Tab) { f.table.Reserve(shop) },
		gate.ErrStopped: func(f *fixture, _ *drivertest.Tab, _ *Tab) { f.must(f.gate.Stop()) },
		gate.ErrRevoked: func(f *fixture, _ *drivertest.Tab, _ *Tab) { _, _ = f.gate.Revoke(f.caller.ID) },
		errBroken: func(f *fixture, page *drivertest.Tab, tab *Tab) {
			page.Handle("apply", func(context.Context, drivertest.Call) (any, error) { return nil, errBroken })
			f.contains(f.try(tab, AllowLogs), "could not attach")
		},
	} {
		run(t, cause.Error()[:min(len(cause.Error()), 24)], func(f *fixture) {
			page, tab := f.grant(Rights{Level: Browse})
			popupPage, _ := f.popup(page, login)
			held := f.use("")
			end(f, page, tab)
			equal(f, "whether a tab is held", isHeld(page) || isHeld(popupPage), false)
			equal(f, "whether work was voided with the cause", errors.Is(context.Cause(held.Scope), cause), true)
			f.wantTabs()
			equal(f, "the number of leases and grants", len(f.table.All())+len(f.gate.Grants()), 0)
			f.refused(held.Token, cause, "your lease has ended", "browser_open")
			entries, err := audit.Search(f.Context(), f.db, audit.Query{})
			f.must(err)
			equal(f, "the number of entries in the record", len(entries), 1)
			f.contains(entries[0].Summary, "The lease ended", "(lease t1)")
		})
	}
}

func TestExpiry(t *testing.T) {
	run(t, "Extend starts the time anew, for every tab", func(f *fixture) {
		page, tab := f.grant(Rights{})
		_, second := f.popup(page, shop)
		f.do(second, Continue)
		time.Sleep(20 * time.Minute)
		f.do(second, Extend)
		time.Sleep(30*time.Minute - time.Second)
		f.wantTabs(tab, second)
		time.Sleep(time.Second)
		f.wantTabs()
	})
	for _, state := range []State{Paused, Offered, TakenOver, Flagged, Outside} {
		run(t, "the clock runs while "+string(state), func(f *fixture) {
			page, _ := f.reach(state)
			time.Sleep(30*time.Minute - time.Second)
			equal(f, "held", isHeld(page), true)
			time.Sleep(time.Second)
			equal(f, "held", isHeld(page), false)
		})
	}
}

func TestAHungBrowserDoesNotHoldUpAPause(t *testing.T) {
	run(t, "pause", func(f *fixture) {
		page, _ := f.grant(Rights{})
		page.Handle("apply", func(context.Context, drivertest.Call) (any, error) { <-f.Context().Done(); return nil, nil })
		start := time.Now()
		f.must(f.gate.Pause())
		equal(f, "the wait", time.Since(start), pauseTimeout)
		f.refused("", gate.ErrPaused)
	})
}

func TestLevels(t *testing.T) {
	run(t, "Browse is a grant that the owner can revoke and give", func(f *fixture) {
		_, tab := f.grant(Rights{Level: Browse})
		f.contains(f.gate.Grants()[0].Label, "Browse", "shop.test")
		_, err := f.gate.Revoke(f.gate.Grants()[0].ID)
		f.must(err)
		equal(f, "the level", f.use("").Level, AskEachStep)
		f.do(tab, AllowLogs)
		equal(f, "the rights", f.use("").Rights, Rights{AskEachStep, true})
		f.must(f.gate.Grant(f.caller, *tab.Lease.BrowseOffers(shop)[0].Grant))
		f.must(tab.Allow(shop, Rights{Level: AskEachStep}))
		equal(f, "the level", f.use("").Level, Browse)
		equal(f, "the number of grants", len(f.gate.Grants()), 1)
	})
	run(t, "each site has its own", func(f *fixture) {
		page, tab := f.grant(Rights{Level: Edit})
		page.Go(login)
		f.do(tab, Continue)
		equal(f, "the level on the new site", f.use("").Level, AskEachStep)
		f.contains(tab.Info().Levels, "[Edit Ask each step]")
		equal(f, "whether Edit covers the new site", tab.Lease.Browses(login)(f.gate.Grants()[0]), false)
		equal(f, "whether Edit covers its own", tab.Lease.Browses(shop)(f.gate.Grants()[0]), true)
		raise, lower := tab.PlanLevel(login, Browse), tab.PlanLevel(shop, Browse)
		equal(f, "whether only raising widens", raise.Widens && !lower.Widens, true)
		f.must(errors.Join(raise.Run(f.Context()), tab.PlanLevel(shop, Read).Run(f.Context())))
		equal(f, "a lowering that has become a raise", lower.Run(f.Context()), errRightsChanged)
		f.contains(tab.Info().Levels, "[Read Browse]")
		equal(f, "the number of grants", len(f.gate.Grants()), 1)
		f.contains(tab.PlanLevel("https://other.test", Edit).Run(f.Context()), "not one of the lease's sites")
	})
	run(t, "a release keeps the level for late writes, and a detach does not", func(f *fixture) {
		_, released := f.grant(Rights{Level: Edit})
		_, detached := f.grant(Rights{Level: Edit})
		released.Remove(ErrReleased)
		f.do(detached, Detach)
		equal(f, "the level after a release", released.Lease.LevelAt(shop), Edit)
		equal(f, "the level after a detach", detached.Lease.LevelAt(shop), AskEachStep)
	})
	run(t, "one lease's Browse does not reach another", func(f *fixture) {
		f.grant(Rights{Level: Browse})
		f.grant(Rights{Level: AskEachStep})
		equal(f, "the level", f.use("").Level, AskEachStep)
	})
	run(t, "narrowing voids work, and reaches the driver in every tab", func(f *fixture) {
		page, tab := f.grant(Rights{Browse, true})
		secondPage, second := f.popup(page, shop)
		f.do(second, Continue)
		held := f.use("")
		f.must(tab.PlanLevel(shop, Read).Run(f.Context()))
		equal(f, "the cause", context.Cause(held.Scope), errRightsChanged)
		equal(f, "the rights", f.use(held.Token).Rights, Rights{Logs: true})
		f.do(tab, DenyLogs)
		policy, _ := secondPage.Policy()
		equal(f, "whether the driver allows more than reading", policy.Interact || policy.Logs, false)
		f.must(tab.PlanLevel(shop, AskEachStep).Run(f.Context()))
		equal(f, "the level", f.use("").Level, AskEachStep)
	})
	run(t, "status names the level both ways", func(f *fixture) {
		for level, want := range map[Level]string{
			Read:        `"level":"read","logs":false,"interact":false,"routineClicks":false`,
			AskEachStep: `"level":"ask-each-step","logs":false,"interact":true,"routineClicks":false`,
			Browse:      `"level":"browse","logs":false,"interact":true,"routineClicks":true`,
			Edit:        `"level":"edit","logs":false,"interact":true,"routineClicks":true`,
		} {
			_, tab := f.grant(Rights{Level: level})
			encoded, err := json.Marshal(tab.Info())
			f.must(err)
			f.contains(string(encoded), want)
			var decoded Info
			f.must(json.Unmarshal(encoded, &decoded))
			equal(f, "the decoded level", decoded.Level, level)
		}
		f.contains(json.Unmarshal([]byte(`{"level":"all"}`), new(Attachment)), "no level", "browse")
	})
}

func TestGrant(t *testing.T) {
	run(t, "again sets the terms anew, and keeps the token", func(f *fixture) {
		page, tab := f.grant(Rights{Level: Browse})
		before := f.use("")
		_, err := f.table.Grant(page.Info(), f.caller, Rights{}, []string{shop, login})
		f.must(err)
		f.wantTabs(tab)
		equal(f, "the cause", context.Cause(before.Scope), errRightsChanged)
		equal(f, "the level", f.use(before.Token).Level, Read)
		page.Go(login)
		equal(f, "readable", f.readable(page), true)
	})
	for state, free := range map[State]bool{Active: false, TakenOver: false, Flagged: false, Offered: true, Outside: true, popup: true} {
		run(t, "to another caller while "+string(state), func(f *fixture) {
			page, old := f.reach(state)
			other := f.gate.Admit(gate.Identity{Name: "Other"})
			equal(f, "whether nothing is in the way", f.table.CheckFree(page.Info(), other) == nil, free)
			_, err := f.table.Grant(page.Info(), other, Rights{}, []string{shop})
			equal(f, "granted", err == nil, free)
			equal(f, "whether the first holder lost it", old.Context().Err() != nil, free)
			equal(f, "held", isHeld(page), true)
		})
	}
	run(t, "of a tab that has moved meanwhile gives nothing", func(f *fixture) {
		page := f.browser.Open(shop)
		shown := page.Info()
		page.Go(login)
		_, err := f.table.Grant(shown, f.caller, Rights{}, []string{shop})
		f.must(err)
		f.refused("", act.ErrOutside, "login.test")
	})
	run(t, "fails during a pause", func(f *fixture) {
		f.must(f.gate.Pause())
		for _, caller := range []*gate.Caller{f.caller, nil} {
			_, err := f.table.Grant(f.browser.Open(shop).Info(), caller, Rights{}, []string{shop})
			equal(f, "the failure", err, gate.ErrPaused)
		}
	})
}
