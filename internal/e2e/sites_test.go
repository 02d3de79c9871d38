package e2e

import (
	"slices"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

func TestRememberedSite(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	site := newShop(t, leasePages)
	own, agent := r.Browser.Open(t, site.at("/")), r.Connect(t)
	open := rig.Args{"url": site.at("/")}
	asks := func(args rig.Args) gate.Prompt {
		call := agent.Go(t, "browser_open", args)
		prompt := r.Owner.Prompt(t)
		r.Owner.Deny(t, prompt)
		call.Wait(t).Refused(t, "denied")
		return prompt
	}

	call := agent.Go(t, "browser_open", open)
	r.BridgeAsOwner(t, "approve", r.Owner.Prompt(t).ID, "--offer", "remember-edits").OK(t)
	rig.Contains(t, call.Wait(t).OK(t), "level: Edit")
	agent.Call(t, "browser_release", nil).OK(t)

	rig.Contains(t, asks(rig.Args{"url": site.at("/orders/7/delete")}).Warning, "delete")
	asks(rig.Args{"url": site.URL("login.test", "/")})
	rig.Contains(t, agent.Call(t, "browser_open", open).OK(t), "level: Edit")
	rig.Contains(t, agent.Snapshot(t), "Your orders")
	state := r.Owner.State(t)
	if state.Leases[0].Tab == r.Owner.TabID(t, own) {
		t.Fatal("the remembered site gave the owner's own tab")
	}

	rig.Contains(t, r.Bridge(t, "grants").OK(t), "in a new tab, signed in as you, at Edit")
	remembered := slices.IndexFunc(state.Grants, func(grant gate.Grant) bool { return grant.Kind == "browser.site" })
	r.Bridge(t, "revoke", state.Grants[remembered].ID).OK(t)
	r.Owner.Await(t, "the lease to end", func(s owner.State) bool { return len(s.Leases) == 0 })
	asks(open)
}

func TestBlockedSite(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	site := newShop(t, leasePages)
	tab, agent := r.Browser.Open(t, site.at("/")), r.StartAgent(t)
	id := r.Owner.TabID(t, tab)
	rig.Contains(t, r.BridgeAsOwner(t, "attach", id, "--edits").OK(t), "Edit on http://shop.test")
	rig.Contains(t, agent.Snapshot(t), "Your orders")

	r.Bridge(t, "block", "shop.test").OK(t)
	agent.Call(t, "browser_snapshot", nil).Refused(t, "blocked shop.test")

	// It would connect again, and could be taken for the next agent.
	agent.Close()
	r.Restart(t)
	_, agent = r.Lease(t, site.URL("login.test", "/other"), lease.Rights{})
	rig.Contains(t, agent.Snapshot(t), "Private elsewhere")
	for _, route := range []string{"attached", "headless"} {
		agent.Call(t, "browser_open", rig.Args{"url": site.at("/"), "route": route}).Refused(t, "blocked shop.test")
	}
	agent.Call(t, "machine_open", rig.Args{"target": site.at("/")}).Refused(t, "blocked shop.test")
	rig.Lacks(t, r.BridgeAsOwner(t, "tabs").OK(t), "shop.test")
	r.BridgeAsOwner(t, "attach", id, "--to", agent.Caller).Refused(t, "blocked shop.test")

	rig.Contains(t, r.Bridge(t, "grants").OK(t), "Every agent", "shop.test")
	block := r.Owner.State(t).Grants[0].ID
	r.Bridge(t, "revoke", block).Refused(t, "owner key")
	r.BridgeAsOwner(t, "revoke", block).OK(t)
	r.BridgeAsOwner(t, "attach", id, "--to", agent.Caller).OK(t)
	rig.Contains(t, agent.Snapshot(t), "Your orders")
}

func TestALeaseReachesOnlySitesThatItMayActOn(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	site := newShop(t, leasePages)
	login := site.URL("login.test", "")
	_, agent := r.Lease(t, site.at("/"), mayClick, login)
	rig.Must(t, owner.SetLevel(t.Context(), r.Owner.API.API, owner.SiteLevel{Origin: login, Level: lease.Read}))
	agent.Call(t, "browser_navigate", rig.Args{"url": login + "/other"}).Refused(t, "read-only on "+login)
	agent.Call(t, "browser_navigate", rig.Args{"url": site.at("/other")}).OK(t)

	_, agent = r.Lease(t, site.at("/"), mayClick)
	r.Bridge(t, "block", "login.test").OK(t)
	help := on(t, agent, "link", "Help")
	agent.Call(t, "browser_click", help).Refused(t, "blocked login.test")
	agent.Call(t, "browser_hover", help).OK(t)
}
