package browser

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

func offerIDs(prompt gate.Prompt) (ids []string) {
	for _, offer := range prompt.Offers {
		ids = append(ids, offer.ID)
	}
	return ids
}

func TestEachOfferGivesItsOwnLevel(t *testing.T) {
	ways := map[string]func(*fixture) string{
		"an open tab":    func(f *fixture) string { f.connectExtension(""); return "" },
		"a new tab":      func(f *fixture) string { f.connectExtension(login); return login },
		"an offered tab": func(f *fixture) string { f.lend(nil, driver.Attached, lease.Read); return "" },
		"more rights":    func(f *fixture) string { f.lend(f.caller, driver.Attached, lease.Read); return "" },
		"a popup":        func(f *fixture) string { f.lend(f.caller, driver.Attached, lease.Read).Popup(login); return "" },
	}
	for way, prepare := range ways {
		for offer, level := range map[string]lease.Level{"": lease.Read, "interact": lease.AskEachStep, "routine": lease.Browse, "edits": lease.Edit, "remember-routine": lease.Browse} {
			run(t, way+"/"+offer, func(f *fixture) {
				prompt, _ := f.ask(&gate.Answer{Allow: true, Offer: offer}, openTool, fmt.Sprintf(`{"url": %q, "needs": ["logs"]}`, prepare(f)))
				if ids := offerIDs(prompt); !slices.Equal(ids, []string{"interact", "routine", "edits", "remember-read", "remember-interact", "remember-routine", "remember-edits"}) {
					f.Errorf("the offers are %q", ids)
				}
				f.wantRights(lease.Rights{Level: level, Logs: true})
			})
		}
	}
	if rights := (openCall{}).allowed(place{}, gate.Consent{Asked: true, Offer: "remember"}); rights != (lease.Rights{}) {
		t.Errorf("an offer that names no level gave %+v", rights)
	}
}

func TestOpenWithALease(t *testing.T) {
	run(t, "asks only for more than it has", func(f *fixture) {
		f.lend(f.caller, driver.Attached, lease.Read)
		f.contains(f.call(openTool, `{}`), "lease: lease_", "read-only", "ends in: 30 min")
		f.contains(f.call("browser_scroll", `{}`), "refused", "read-only", "interact")
		f.contains(f.call("browser_logs", `{}`), "refused", "not allowed logs")
		f.ask(deny, openTool, `{"needs": ["interact"]}`)
		f.wantRights(lease.Rights{})
		prompt, reply := f.ask(allow, openTool, `{"needs": [" Interact "]}`)
		f.contains(fmt.Sprint(prompt.Details, offerIDs(prompt), reply), "Type and scroll", "[read routine edits ", "read and interact")
		f.contains(f.call(openTool, `{"needs": ["interact"]}`), "read and interact")
		f.wantRights(lease.Rights{Level: lease.AskEachStep})
	})
	run(t, "the prompt for a new site does not promise Browse", func(f *fixture) {
		f.lend(f.caller, driver.Attached, lease.Browse).Go(login)
		prompt, reply := f.ask(allow, openTool, `{}`)
		f.contains(fmt.Sprint(prompt.Details, offerIDs(prompt), reply), "Each click asks you", "[routine edits ", shop+", "+login)
		f.wantRights(lease.Rights{Level: lease.AskEachStep})
	})
	run(t, "a denied popup leaves the agent in its opener", func(f *fixture) {
		f.lend(f.caller, driver.Attached, lease.Read).Popup(login)
		prompt, reply := f.ask(deny, openTool, `{}`)
		f.contains(fmt.Sprint(prompt.Summary, prompt.Details, reply), "login.test", "A leased tab opened this one", "denied")
		f.contains(f.call(openTool, `{}`), "origins: "+shop+"\n")
	})
	run(t, "a stolen token is refused", func(f *fixture) {
		f.connectExtension("")
		_, reply := f.ask(allow, openTool, `{}`)
		stolen := fmt.Sprintf(`{"lease": %q}`, regexp.MustCompile(`lease_\w+`).FindString(reply))
		holder := f.caller
		f.caller = f.gate.Admit(gate.Identity{Name: "Thief"})
		f.contains(f.call("browser_snapshot", stolen), "refused", "not yours")
		f.contains(f.call("browser_release", stolen), "refused", "not yours")
		f.contains(f.call("browser_snapshot", `{}`), "refused", "no lease", "browser_open")
		f.contains(f.call(openTool, `{"url": "https://shop.test/"}`), "refused", "is leased to", holder.ID)
		f.caller = holder
		f.contains(f.call("browser_focus", stolen), "in front")
		f.contains(f.call("browser_release", stolen), "Released")
	})
	run(t, "a tab with no window cannot be handed over", func(f *fixture) {
		f.lend(f.caller, driver.Headless, lease.Read)
		f.contains(f.call("browser_takeover", `{}`), "refused", `route "attached"`)
		f.contains(f.call("browser_focus", `{}`), "refused", `route "attached"`)
	})
}

func TestOpenWithoutALease(t *testing.T) {
	run(t, "any tool asks for an offered tab, with the rights that it was offered with", func(f *fixture) {
		page := f.lend(nil, driver.Attached, lease.Browse)
		_, reply := f.ask(deny, openTool, `{}`)
		f.contains(reply, "refused", "denied")
		f.ask(allow, "browser_focus", `{}`)
		f.wantRights(lease.Rights{Level: lease.Browse})
		synctest.Wait()
		if _, held := page.Policy(); !held || len(page.Calls("show")) != 1 || len(f.power.Leases.All()) != 1 {
			f.Errorf("held is %v, after the calls %v", held, page.Calls(""))
		}
	})
	run(t, "a redirect does not widen a new tab's lease", func(f *fixture) {
		f.connectExtension("https://evil.test")
		_, reply := f.ask(allow, openTool, `{"url": "https://login.test/"}`)
		f.contains(reply, "refused", "left the granted origins", "evil.test")
	})
	run(t, "bad input names its cause", func(f *fixture) {
		f.power.Leases.Reserve(login)
		for input, cause := range map[string]string{
			`{"needs": ["root"]}`: "needs may hold", `{"route": "fast"}`: "route must be", `{"url": "file:///etc"}`: "not an HTTP(S) address",
			`{"route": "attached", "needs": ["geo"]}`: "cannot give", `{"route": "headless"}`: "give a url", `{}`: "no browser is connected",
			`{"url": "https://login.test/"}`: "dashboard",
		} {
			f.contains(f.call(openTool, input), "refused", cause)
		}
	})
}
