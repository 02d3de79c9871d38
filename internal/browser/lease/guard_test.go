package lease

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/guard"
)

func (f *fixture) actedIn() (*drivertest.Tab, *Tab) {
	page, tab := f.grant(Rights{Level: Browse})
	tab.guard.Begin(guard.Cause{Summary: "Click Tidy"}).End()
	return page, tab
}

func (f *fixture) wantPolicy(page *drivertest.Tab, want string) {
	f.Helper()
	synctest.Wait()
	policy, kept := page.Policy()
	equal(f, "the policy", fmt.Sprintf("kept %v, held %v, guarded %v", kept, policy.Held, policy.Guarded), want)
}

func TestTheGuardOutlastsAccess(t *testing.T) {
	const guarded = "kept true, held true, guarded true"
	for name, end := range map[string]func(*fixture, *Tab){
		"a release":            func(_ *fixture, tab *Tab) { tab.Remove(ErrReleased) },
		"the lease's end":      func(_ *fixture, tab *Tab) { tab.Lease.End(ErrExpired) },
		"the caller's leaving": func(f *fixture, _ *Tab) { f.gate.Dismiss(f.caller) },
		"a stop":               func(f *fixture, _ *Tab) { f.must(f.gate.Stop()) },
	} {
		run(t, name, func(f *fixture) {
			page, tab := f.actedIn()
			time.Sleep(10 * time.Second)
			end(f, tab)
			time.Sleep(guard.Lasts - 11*time.Second)
			f.wantPolicy(page, guarded)
			equal(f, "readable", f.readable(page), false)
			time.Sleep(2 * time.Second)
			equal(f, "whether the tab is held", isHeld(page), false)
		})
	}
	run(t, "a pause, however long", func(f *fixture) {
		page, _ := f.actedIn()
		time.Sleep(2 * guard.Lasts)
		f.must(f.gate.Pause())
		f.wantPolicy(page, guarded)
	})
	run(t, "a takeover, for a time", func(f *fixture) {
		page, tab := f.actedIn()
		f.must(tab.TakeOver("sign in"))
		f.wantPolicy(page, guarded)
		time.Sleep(guard.Lasts + time.Second)
		f.wantPolicy(page, "kept true, held true, guarded false")
	})
	run(t, "a new lease on the tab", func(f *fixture) {
		page, tab := f.actedIn()
		tab.Remove(ErrReleased)
		synctest.Wait()
		_, err := f.table.Grant(page.Info(), f.caller, Rights{}, []string{shop})
		f.must(err)
		time.Sleep(10 * time.Second)
		f.wantPolicy(page, "kept true, held false, guarded true")
	})
	run(t, "but not a throw-away tab's lease", func(f *fixture) {
		f.browser = drivertest.NewBrowser(f.Context(), driver.Headless)
		page, tab := f.actedIn()
		tab.Remove(ErrReleased)
		equal(f, "whether the tab is held", isHeld(page), false)
	})
	run(t, "but not the tab", func(f *fixture) {
		page, _ := f.actedIn()
		page.Emit("closed", nil)
		f.refused("", act.ErrClosed)
		equal(f, "whether the tab is held", isHeld(page), false)
	})
}
