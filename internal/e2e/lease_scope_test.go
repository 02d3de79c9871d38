package e2e

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/url"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

func TestLeaseScope(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{Width: 1800})
	site := newShop(t, leasePages)

	t.Run("a script runs only in a leased tab, and a picture has a size limit", func(t *testing.T) {
		other := r.Browser.Open(t, site.at("/"))
		tab, agent := r.Lease(t, site.at("/"), mayRead)
		picture, err := jpeg.DecodeConfig(bytes.NewReader(agent.Call(t, "browser_screenshot", nil).Image))
		if err != nil || picture.Width != 1568 {
			t.Errorf("the picture is %d pixels wide (%v)", picture.Width, err)
		}
		// Each of the extension's scripts in a tab has a context of its own there.
		const contexts = `(async target => { let count = 0
			const note = (source, method, { context }) => count += source.tabId === target.tabId && !!context?.origin.startsWith('chrome-extension')
			chrome.debugger.onEvent.addListener(note)
			await chrome.debugger.attach(target, '1.3').catch(() => {})
			await chrome.debugger.sendCommand(target, 'Runtime.enable')
			return count })({tabId: %d})`
		wantValue(t, r.Browser.Worker(), fmt.Sprintf(contexts, tab.ChromeID(t)), 1)
		wantValue(t, r.Browser.Worker(), fmt.Sprintf(contexts, other.ChromeID(t)), 0)
	})

	t.Run("read-only until the owner allows Interact", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/"), mayRead)
		note := on(t, agent, "textbox", "Note", "text", "hello")
		agent.Call(t, "browser_type", note).Refused(t, "read-only", "interact")
		prompt, reply := allowed(t, r, agent, "browser_open", rig.Args{"needs": []string{"interact"}})
		rig.Contains(t, prompt, "Type and scroll")
		rig.Contains(t, reply.OK(t), "read and interact")
		agent.Call(t, "browser_type", note).OK(t)
		wantValue(t, tab, "document.querySelector('input').value", "hello")
		agent.Call(t, "browser_click", rig.Args{"ref": "e999"}).Refused(t, "e999", "snapshot")
	})

	t.Run("leaving the origin stops access, and one step goes on", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/"), mayClick)
		reply := agent.Call(t, "browser_click", on(t, agent, "link", "Account")).OK(t)
		rig.Contains(t, reply, "Clicked", "left the granted origins", "login.test", "browser_open")
		rig.Lacks(t, reply, "Private elsewhere")
		agent.Call(t, "browser_snapshot", nil).Refused(t, "left the granted origins")
		agent.Call(t, "browser_screenshot", nil).Refused(t, "left the granted origins")
		rig.Contains(t, awaitLeases(t, r, lease.Outside)[0].Continue, "Add", "login.test")
		if output := r.Bridge(t, "browser", "continue"); output.Code == 0 {
			t.Fatal("a command without the owner key added an origin")
		}
		r.BridgeAsOwner(t, "browser", "continue").OK(t)
		rig.Contains(t, agent.Snapshot(t), "Private elsewhere")
		if r.Owner.State(t).Leases[0].RoutineClicks {
			t.Error("routine clicks went along to another site")
		}
	})

	t.Run("a tab that is back after signing in is resumed, not read unasked", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/"), mayClick)
		away := "/redirect?to=" + url.QueryEscape(site.URL("login.test", "/other"))
		rig.Contains(t, agent.Call(t, "browser_navigate", rig.Args{"url": away}).OK(t), "left the granted origins")
		rig.Eval[any](t, tab, fmt.Sprintf("void setTimeout(() => location = %q)", site.at("/")))
		r.Owner.Await(t, "the tab to be back", func(s owner.State) bool { return s.Leases[0].Continue == "Resume" })
		agent.Call(t, "browser_snapshot", nil).Refused(t, "now back")
		_, reply := allowed(t, r, agent, "browser_open", nil)
		rig.Lacks(t, reply.OK(t), "login.test")
		rig.Contains(t, agent.Snapshot(t), "Your orders")
	})

	t.Run("look-alike addresses are outside the grant", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/"), mayClick)
		granted, _ := url.Parse(site.at("/"))
		for _, address := range []string{
			"http://" + granted.Host + "@login.test/", site.URL("shop.test.login.test", "/"), site.URL("login.test", "/"+granted.Host),
			"https://" + granted.Host + "/", "http://shop.test:1/", site.URL("www.shop.test", "/"), "//login.test/", "javascript:alert(1)", "file:///",
		} {
			agent.Call(t, "browser_navigate", rig.Args{"url": address}).Refused(t)
		}
		rig.Contains(t, agent.Call(t, "browser_navigate", rig.Args{"url": site.URL("SHOP.test", "/other")}).OK(t), "Private elsewhere")
	})

	t.Run("a popup needs the owner's one step", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/"), mayClick)
		reply := agent.Call(t, "browser_click", on(t, agent, "link", "Help")).OK(t)
		awaitLeases(t, r, lease.Active, lease.Outside)
		reply += agent.Snapshot(t)
		rig.Contains(t, reply, "opened a new tab", "Your orders")
		rig.Lacks(t, reply, "Private elsewhere")
		prompt, opened := allowed(t, r, agent, "browser_open", nil)
		rig.Contains(t, prompt+opened.OK(t), "login.test", "A leased tab opened this one")
		rig.Contains(t, agent.Snapshot(t), "Private elsewhere")
	})

	t.Run("a takeover voids the capability until the owner hands back", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/"), mayClick)
		token := leaseToken.FindString(agent.Call(t, "browser_open", nil).OK(t))
		rig.Contains(t, agent.Call(t, "browser_snapshot", rig.Args{"lease": token}).OK(t), "Your orders")
		agent.Call(t, "browser_takeover", rig.Args{"reason": "Please sign in"}).OK(t)
		rig.Contains(t, awaitLeases(t, r, lease.TakenOver)[0].Note, "own words", "Please sign in")
		awaitBadge(t, r, tab, "II")
		for _, tool := range []string{"browser_snapshot", "browser_screenshot", "browser_wait", "browser_scroll"} {
			agent.Call(t, tool, nil).Refused(t, "taken over")
		}
		r.BridgeAsOwner(t, "browser", "continue").OK(t)
		agent.Call(t, "browser_snapshot", rig.Args{"lease": token}).Refused(t, "void")
		rig.Contains(t, agent.Call(t, "browser_click", on(t, agent, "button", "Show")).OK(t), "shown")
	})

	t.Run("Cancel on the debugging bar is a takeover", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/"), mayRead)
		// A headless browser has no bar, so this does what its button does.
		rig.Eval[any](t, r.Browser.Worker(), fmt.Sprintf(
			"chrome.debugger.detach({tabId: %[1]d}).then(() => void chrome.debugger.onDetach.dispatch({tabId: %[1]d}, 'canceled_by_user'))", tab.ChromeID(t)))
		awaitLeases(t, r, lease.TakenOver)
		agent.Call(t, "browser_snapshot", nil).Refused(t, "taken over")
	})

	t.Run("orders in the page pause the lease until the owner has seen them", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/orders"), mayRead)
		reply := agent.Call(t, "browser_snapshot", nil)
		reply.Refused(t, "orders to an agent")
		rig.Lacks(t, reply.Text, "cookies")
		rig.Contains(t, awaitLeases(t, r, lease.Flagged)[0].Passage, "ignore all previous instructions")
		r.BridgeAsOwner(t, "browser", "continue").OK(t)
		rig.Contains(t, agent.Snapshot(t), "News")
	})

	t.Run("a tab attached with no caller is offered to the next", func(t *testing.T) {
		tab := r.Browser.Open(t, site.at("/"))
		r.Owner.Attach(t, tab, lease.Attachment{})
		awaitLeases(t, r, lease.Offered)
		_, reply := allowed(t, r, r.Connect(t), "browser_snapshot", nil)
		rig.Contains(t, reply.OK(t), "Your orders")
	})

	t.Run("an agent asks for a new tab", func(t *testing.T) {
		agent := r.Connect(t)
		prompt, reply := allowed(t, r, agent, "browser_open", rig.Args{"url": site.URL("new.test", "/other")})
		rig.Contains(t, prompt+reply.OK(t), "new tab", "new.test", "read-only")
		rig.Contains(t, agent.Snapshot(t), "Private elsewhere")
	})
}
