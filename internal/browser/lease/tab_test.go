package lease

import (
	"fmt"
	"testing"

	"bridge/internal/browser/act"
)

func TestAPopupIsATabOfItsOpenersLease(t *testing.T) {
	run(t, "listed, but out of the agent's reach", func(f *fixture) {
		page, opener := f.grant(Rights{})
		popupPage, opened := f.popup(page, shop)
		equal(f, "the number of leases", len(f.table.All()), 1)
		info := opened.Info()
		equal(f, "the description", fmt.Sprintln(info.ID, info.Lease, info.State, info.Continue), "t1.2 t1 outside Attach this tab too\n")
		equal(f, "the agent's tab", f.use("").Tab, opener)
		policy, _ := popupPage.Policy()
		equal(f, "the driver's policy", fmt.Sprintln(policy.LeaseID, policy.Origins, policy.Held), "t1 [] true\n")
	})
	run(t, "on a granted site it has the lease's rights", func(f *fixture) {
		page, opener := f.grant(Rights{Browse, true})
		first := f.use("").Token
		_, opened := f.popup(page, shop)
		f.do(opened, Continue)
		equal(f, "the agent's tab", f.use("").Tab, opened)
		equal(f, "the rights", f.use("").Rights, Rights{Browse, true})
		equal(f, "the first token's tab", f.use(first).Tab, opener)
	})
	run(t, "on another site it adds that site, which does not get Browse", func(f *fixture) {
		page, opener := f.grant(Rights{Level: Browse})
		_, opened := f.popup(page, login)
		f.contains(opened.Info().Continue, "Add login.test")
		change, rights, err := opened.PlanContinue()
		f.must(err)
		f.contains(change.Details, "shop.test, login.test")
		equal(f, "the promised level", rights.Level, AskEachStep)
		f.must(change.Run(f.Context()))
		equal(f, "the new site's level", opened.Info().Level, AskEachStep)
		equal(f, "the first site's level", opener.Info().Level, Browse)
		policy, _ := page.Policy()
		f.contains(policy.Origins, shop, login)
		equal(f, "the tab for the first site", f.table.Find(f.caller, shop), opener)
		equal(f, "the tab for the second", f.table.Find(f.caller, login), opened)
	})
	run(t, "each tab stops alone", func(f *fixture) {
		page, opener := f.grant(Rights{})
		popupPage, opened := f.popup(page, shop)
		f.do(opened, Continue)
		f.do(opener, TakeOver)
		equal(f, "the opener is readable", f.readable(page), false)
		equal(f, "the popup is readable", f.readable(popupPage), true)
	})
	run(t, "attached by the owner, it gets a lease of its own", func(f *fixture) {
		page, opener := f.grant(Rights{})
		popupPage, _ := f.popup(page, login)
		own, err := f.table.Grant(popupPage.Info(), f.caller, Rights{Level: Browse}, []string{login})
		f.must(err)
		f.wantTabs(opener, own)
		equal(f, "the opener", fmt.Sprint(opener.Info().Level, opener.Info().Origins), fmt.Sprint(Read, []string{shop}))
	})
	run(t, "the owner is asked about it once", func(f *fixture) {
		page, opener := f.grant(Rights{})
		_, opened := f.popup(page, login)
		equal(f, "the tab to ask for", f.table.Find(f.caller, ""), opened)
		_, err := opened.Plan(Continue)
		f.must(err)
		equal(f, "the tab to ask for", f.table.Find(f.caller, ""), opener)
		equal(f, "the tab to ask for by its site", f.table.Find(f.caller, login), opened)
	})
	run(t, "a flood keeps the newest few", func(f *fixture) {
		page, opener := f.grant(Rights{})
		var opened []*Tab
		for range 3 * mostPopups {
			_, tab := f.popup(page, login)
			opened = append(opened, tab)
		}
		f.wantTabs(append([]*Tab{opener}, opened[2*mostPopups:]...)...)
	})
	for _, state := range []State{Paused, Offered, TakenOver, Flagged, Outside} {
		run(t, "not kept if its opener is "+string(state), func(f *fixture) {
			page, opener := f.reach(state)
			f.popup(page, shop)
			f.wantTabs(opener)
		})
	}
}

func TestALeaseLastsWhileItHasAGrantedTab(t *testing.T) {
	two := func(f *fixture) (first, second *Tab) {
		page, first := f.grant(Rights{})
		_, second = f.popup(page, shop)
		f.do(second, Continue)
		return first, second
	}
	run(t, "the popup closes", func(f *fixture) {
		first, second := two(f)
		second.Remove(act.ErrClosed)
		f.refused("", act.ErrClosed, "that tab has left your lease")
		equal(f, "the next call's tab", f.use("").Tab, first)
	})
	run(t, "the opener closes", func(f *fixture) {
		first, second := two(f)
		first.Remove(act.ErrClosed)
		equal(f, "the agent's tab", f.use("").Tab, second)
		named, err := f.table.Named("t1")
		f.must(err)
		equal(f, "the tab that the lease's id names", named, second)
		second.Remove(ErrReleased)
		equal(f, "the number of leases", len(f.table.All()), 0)
	})
	run(t, "the owner detaches the popup", func(f *fixture) {
		first, second := two(f)
		f.do(second, Detach)
		f.wantTabs(first)
	})
	run(t, "the owner detaches the lease", func(f *fixture) {
		first, _ := two(f)
		f.do(first, Detach)
		f.wantTabs()
	})
	run(t, "the owner names a tab", func(f *fixture) {
		first, second := two(f)
		for id, want := range map[string]*Tab{"t1": first, "1": first, "t1.2": second, "2": second, "": nil, "t2": nil} {
			got, err := f.table.Named(id)
			equal(f, "the tab named "+id, got, want)
			equal(f, "whether it fails", err != nil, want == nil)
		}
	})
}
