package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

const shopHome = `{"url": "https://shop.test/"}`

// remember has the owner take an offer to remember the shop, and the caller then give the tab back.
func (f *fixture) remember(offer string) {
	f.Helper()
	f.connectExtension(shop)
	f.ask(&gate.Answer{Allow: true, Offer: offer}, openTool, shopHome)
	f.call("browser_release", `{}`)
}

func (f *fixture) block(site string) {
	f.Helper()
	_, err := f.power.Block(site)
	f.must(err)
	synctest.Wait()
}

func TestNeedsAskForALevel(t *testing.T) {
	for need, level := range levelNeeds {
		run(t, need, func(f *fixture) {
			f.connectExtension("")
			prompt, reply := f.ask(allow, openTool, fmt.Sprintf(`{"needs": [%q]}`, need))
			f.contains(prompt.Details, level.String())
			f.contains(reply, "level: "+level.String())
			f.wantRights(lease.Rights{Level: level})
		})
	}
	run(t, "the owner can give less", func(f *fixture) {
		f.connectExtension("")
		f.ask(&gate.Answer{Allow: true, Offer: "read"}, openTool, `{"needs": ["edit"]}`)
		f.wantRights(lease.Rights{})
	})
	run(t, "for the site that the url names", func(f *fixture) {
		page := f.lend(f.caller, driver.Attached, lease.Read)
		_, err := f.power.Leases.Grant(page.Info(), f.caller, lease.Rights{}, []string{shop, login})
		f.must(err)
		_, reply := f.ask(allow, openTool, `{"url": "https://login.test/", "needs": ["edit"]}`)
		f.contains(reply, "level: Read", "On https://login.test: Edit")
	})
}

func TestARememberedSite(t *testing.T) {
	run(t, "opens a new tab unasked, and never the owner's", func(f *fixture) {
		f.remember("remember-routine")
		f.contains(f.call(openTool, shopHome), "level: Browse")
		if tab := f.power.Leases.Tabs()[0].TabInfo().ID; tab != 2 {
			f.Fatalf("the lease is on tab %d; want the new one", tab)
		}
	})
	for name, input := range map[string]string{
		"the owner's tab": `{}`, "another origin": `{"url": "http://shop.test/"}`, "a subdomain": `{"url": "https://a.shop.test/"}`,
		"a higher level": `{"url": "https://shop.test/", "needs": ["edit"]}`, "logs": `{"url": "https://shop.test/", "needs": ["logs"]}`,
		"another route": `{"url": "https://shop.test/", "route": "headless"}`, "an address that deletes": `{"url": "https://shop.test/orders/7/delete"}`,
		"an address with an action": `{"url": "https://shop.test/plugins/7/activate"}`, "an address with a token": `{"url": "https://shop.test/go?csrf_token=abc"}`,
	} {
		run(t, "still asks for "+name, func(f *fixture) {
			f.installChromium()
			f.remember("remember-routine")
			f.ask(deny, openTool, input)
		})
	}
	run(t, "is one caller's", func(f *fixture) {
		f.remember("remember-read")
		f.caller = f.gate.Admit(gate.Identity{Name: "Other"})
		prompt, _ := f.ask(deny, openTool, shopHome)
		f.contains(prompt.Summary, "Use your tab")
	})
	run(t, "has one level, and takes its lease along when revoked", func(f *fixture) {
		f.remember("remember-read")
		f.call(openTool, shopHome)
		f.ask(&gate.Answer{Allow: true, Offer: "remember-interact"}, openTool, `{"needs": ["interact"]}`)
		grants := f.gate.Grants()
		if len(grants) != 1 {
			f.Fatalf("the grants are %+v", grants)
		}
		f.contains(grants[0].Label, "shop.test", "Ask each step")
		_, err := f.gate.Revoke(grants[0].ID)
		f.must(err)
		synctest.Wait()
		f.contains(f.call("browser_focus", `{}`), "refused", "lease has ended")
		f.ask(deny, openTool, shopHome)
	})
}

func TestABlockedSite(t *testing.T) {
	run(t, "is refused on every route, under each of its names", func(f *fixture) {
		f.installChromium()
		f.remember("remember-edits")
		f.block(" Shop.test/orders ")
		for _, route := range []string{"auto", "attached", "headless", "remote"} {
			for _, address := range []string{shop, "http://shop.test:8080/", "https://WWW.shop.test./a"} {
				f.contains(f.call(openTool, fmt.Sprintf(`{"url": %q, "route": %q}`, address, route)), "refused", "blocked shop.test")
			}
		}
		f.contains(f.call(openTool, `{}`), "refused", "no web page")
		_, err := f.power.PlanAttach(f.Context(), lease.Attachment{Tab: "1"}, new(lease.Info))
		f.contains(err, "blocked")
		f.ask(deny, openTool, `{"url": "https://myshop.test/"}`)
	})
	run(t, "with a port leaves the other ports alone", func(f *fixture) {
		f.connectExtension("")
		f.block("shop.test:8080")
		f.contains(f.call(openTool, `{"url": "http://shop.test:8080/"}`), "refused", "blocked")
		f.ask(deny, openTool, shopHome)
	})
	run(t, "ends a lease that is there", func(f *fixture) {
		page := f.lend(f.caller, driver.Headless, lease.Edit)
		f.block(login)
		f.wantRights(lease.Rights{Level: lease.Edit})
		f.block(shop)
		if _, held := page.Policy(); held {
			f.Fatal("the tab is still held")
		}
		f.contains(f.call("browser_snapshot", `{}`), "refused", "blocked shop.test")
	})
	run(t, "is not offered when a tab or its popup goes there", func(f *fixture) {
		f.block(login)
		page := f.lend(f.caller, driver.Attached, lease.Read)
		page.Popup(login)
		f.contains(f.call(openTool, `{}`), "origins: "+shop+"\n")
		page.Go(login)
		f.contains(f.call("browser_snapshot", `{}`), "refused", "blocked login.test")
		if tabs := f.power.Leases.Tabs(); len(tabs) > 0 {
			f.Fatalf("%d tabs are still listed", len(tabs))
		}
	})
	run(t, "denies the request that waits for it", func(f *fixture) {
		f.connectExtension("")
		ctx := gate.OnWaiting(f.Context(), func(prompt gate.Prompt) { _, _ = f.power.Block(prompt.Site) })
		if _, err := f.gate.Call(ctx, f.caller, openTool, json.RawMessage(`{}`)); !errors.Is(err, gate.ErrBlocked) {
			f.Fatalf("the call gave %v", err)
		}
	})
	run(t, "is lifted only by Unblock", func(f *fixture) {
		f.block(shop)
		f.block("http://shop.test")
		blocks := f.gate.Grants()
		_, _ = f.gate.Revoke(blocks[0].ID)
		_, _ = f.gate.Revoke(blocks[0].Holder)
		f.must(errors.Join(f.gate.Stop(), f.gate.Resume()))
		f.contains(f.power.Leases.Leasable(shop), "blocked")
		f.must(f.gate.Unblock(blocks[0].ID))
		f.must(f.power.Leases.Leasable(shop))
	})
	run(t, "needs a web site's name", func(f *fixture) {
		for _, site := range []string{"", "two words", "file:///etc"} {
			_, err := f.power.Block(site)
			f.contains(err, "the address")
		}
	})
}
