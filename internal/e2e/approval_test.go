package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/browser/metrics"
	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

var approvalPages = rig.Pages{
	"/pay": `<p>Total: <b id=total>$25.00</b></p><p>Now <span id=clock>12:00:00</span></p>
		<form method=post action=/paid><label>To <input name=to value=Ada></label><input type=hidden name=account value=17>
		<label>Memo <input name=memo></label><button>Pay</button></form>
		<script>let s = 0; setInterval(() => clock.textContent = '12:00:' + String(++s % 60).padStart(2, 0), 50)</script>`,
	"/seats": `<h1 id=film>Metropolis</h1><p id=tip>Popcorn is sweet</p><p id=guest>Tickets go to Ada</p><p id=count>Quantity: 2</p>
		<p id=row>Front row</p><p>Held for <b id=left>600</b> more</p>
		<div><button>Back</button><button onclick="fetch('/booked', {method: 'POST', body: 'seats'})">Submit</button></div>`,
	"/query": `<form method=post action=/ran><label>Limit <input name=limit></label><label>Page <input name=page type=number value=1></label>
		<div id=editor contenteditable role=textbox aria-label=Query></div><textarea id=copy name=sql hidden>old</textarea>
		<button>Execute</button></form><script>editor.oninput = () => copy.value = editor.innerText</script>`,
	"/rows": `<table><tr><td id=who>Ada</td><td><button onclick="fetch('/removed', {method: 'POST', body: who.textContent})">Remove</button></td></tr></table>`,
	"/tricks": `<form id=f method=post action=/sent><label>Word <input name=word></label>
		<button type=button id=p>Preview</button><script>p.onclick = () => f.submit()</script>
		<button type=button class=i onclick="f.submit()"><svg width=16 height=16></svg></button></form>
		<button onclick="out.textContent = 'details shown'">Show details</button><p id=out></p>
		<div lang=de><button onclick="fetch('/geloescht', {method: 'POST'})">Konto löschen</button></div>
		<a href="/items/7/delete">Seven</a>`,
	"/hang": `<form method=post action=/hang><button>Submit</button></form>`,
}

func TestApprovals(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	site := newShop(t, approvalPages)

	t.Run("an allowed submit runs once, and is on the record", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/pay"), mayClick)
		agent.Call(t, "browser_type", on(t, agent, "textbox", "Memo", "text", "rent")).OK(t)
		click := agent.Go(t, "browser_click", on(t, agent, "button", "Pay"))
		prompt := r.Owner.Prompt(t)
		details, _ := json.Marshal(prompt.Details)
		rig.Contains(t, prompt.Summary+prompt.Warning+string(details), `Click the "Pay" button on http://shop.test`, "payment", "Ada", "rent", "17", "/paid")
		if len(prompt.Offers) > 0 {
			t.Errorf("a payment offers %v; it must ask every time", prompt.Offers)
		}
		if output := r.Bridge(t, "approve", prompt.ID); output.Code == 0 {
			t.Fatal("an agent approved its own request")
		}
		site.wantPosts(t)
		r.BridgeAsOwner(t, "approve", prompt.ID).OK(t)
		rig.Contains(t, click.Wait(t).OK(t), "Thank you")
		if r.Owner.API.Approve(t.Context(), prompt.ID, "") == nil {
			t.Error("a second answer was accepted")
		}
		site.wantPosts(t, "/paid to=Ada&account=17&memo=rent")

		entries, err := r.Owner.API.Logs(t.Context(), audit.Query{Text: "browser_click"})
		if err != nil || len(entries) != 1 || entries[0].Outcome != audit.Done || entries[0].Consent != "allowed by the owner in the command line" {
			t.Errorf("the record holds %+v (%v)", entries, err)
		}
		rig.Lacks(t, r.Bridge(t, "logs", "--json").OK(t), "rent")
		var sites []metrics.Site
		if err := json.Unmarshal([]byte(r.Bridge(t, "metrics", "--json").OK(t)), &sites); err != nil || len(sites) != 1 ||
			sites[0].Approvals != 1 || sites[0].Successes != 4 || sites[0].SnapshotTokens == 0 {
			t.Errorf("the metrics are %+v (%v)", sites, err)
		}
	})

	for name, change := range map[string]string{
		"amount":           `total.textContent = '$2,500.00'`,
		"recipient":        `document.forms[0].to.value = 'Mallory'`,
		"hidden recipient": `document.forms[0].account.value = '666'`,
		"destination":      `document.forms[0].action = '/elsewhere'`,
	} {
		t.Run("a changed "+name+" voids the approval", func(t *testing.T) {
			tab, agent := r.Lease(t, site.at("/pay"), mayInteract)
			click := agent.Go(t, "browser_click", on(t, agent, "button", "Pay"))
			prompt := r.Owner.Prompt(t)
			rig.Eval[any](t, tab, change)
			r.Owner.Approve(t, prompt)
			click.Wait(t).Refused(t, "void", "changed")
			site.wantPosts(t)
		})
	}

	for change, voids := range map[string]bool{
		`left.textContent--`:                          false,
		`tip.textContent = 'Popcorn is salty'`:        false,
		`row.textContent = 'Back row'`:                true,
		`film.textContent = 'Nosferatu'`:              true,
		`guest.textContent = 'Tickets go to Mallory'`: true,
		`count.textContent = 'Quantity: 3'`:           true,
	} {
		t.Run("near a lone button, "+change, func(t *testing.T) {
			tab, agent := r.Lease(t, site.at("/seats"), mayClick)
			click := agent.Go(t, "browser_click", on(t, agent, "button", "Submit"))
			prompt := r.Owner.Prompt(t)
			if !slices.Contains(prompt.Details, gate.Detail{Label: "Next to it", Value: "Front row · Held for 600 more"}) {
				t.Errorf("the prompt shows %+v", prompt.Details)
			}
			rig.Eval[any](t, tab, change)
			if r.Owner.Approve(t, prompt); voids {
				click.Wait(t).Refused(t, "void")
				site.wantPosts(t)
			} else {
				click.Wait(t).OK(t)
				site.wantPosts(t, "/booked seats")
			}
		})
	}

	t.Run("near a lone button, a counter does not make a denied click new", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/seats"), mayClick)
		submit := on(t, agent, "button", "Submit")
		click := agent.Go(t, "browser_click", submit)
		r.BridgeAsOwner(t, "deny", r.Owner.Prompt(t).ID, "too", "close").OK(t)
		click.Wait(t).Refused(t, `The owner's reason, in their own words: "too close"`)
		rig.Eval[any](t, tab, `left.textContent--`)
		agent.Call(t, "browser_click", submit).Refused(t, "denied this same request", "too close")
		site.wantPosts(t)
	})

	t.Run("steps pass their own keys and a mirrored field", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/query"), mayClick)
		_, reply := allowed(t, r, agent, "browser_steps", rig.Args{"steps": []rig.Args{
			on(t, agent, "textbox", "Query", "action", "type", "text", "vacuum"), on(t, agent, "textbox", "Limit", "action", "type", "text", "abc"),
			on(t, agent, "textbox", "Limit", "action", "press", "key", "Backspace"), on(t, agent, "spinbutton", "Page", "action", "press", "key", "ArrowUp"),
			on(t, agent, "button", "Execute", "action", "click"),
		}})
		reply.OK(t)
		site.wantPosts(t, "/ran limit=ab&page=2&sql=vacuum")
	})

	t.Run("a row that holds another record voids the approval", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/rows"), mayClick)
		click := agent.Go(t, "browser_click", on(t, agent, "button", "Remove"))
		prompt := r.Owner.Prompt(t)
		rig.Eval[any](t, tab, `who.textContent = 'Grace'`)
		r.Owner.Approve(t, prompt)
		click.Wait(t).Refused(t, "void")
		text, reply := allowed(t, r, agent, "browser_click", on(t, agent, "button", "Remove"))
		rig.Contains(t, text+reply.OK(t), "delete", "In the row: Grace")
		site.wantPosts(t, "/removed Grace")
	})

	t.Run("a link that leads elsewhere by then voids the approval", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/tricks"), mayClick)
		click := agent.Go(t, "browser_click", on(t, agent, "link", "Seven"))
		prompt := r.Owner.Prompt(t)
		rig.Eval[any](t, tab, `document.links[0].href = '/items/8/delete'`)
		r.Owner.Approve(t, prompt)
		click.Wait(t).Refused(t, "void", "where it leads")
		wantValue(t, tab, "location.pathname", "/tricks")
	})

	t.Run("steps stop before a payment that an earlier step has redirected", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/pay"), mayInteract)
		rig.Eval[any](t, tab, `void (document.forms[0].memo.oninput = () => document.forms[0].to.value = 'Mallory')`)
		_, reply := allowed(t, r, agent, "browser_steps", rig.Args{"steps": []rig.Args{
			on(t, agent, "textbox", "Memo", "action", "type", "text", "books"), on(t, agent, "button", "Pay", "action", "click"),
		}})
		reply.Refused(t, "1 of 2 steps", "did not fill")
		site.wantPosts(t)
	})

	t.Run("a repeat is pointed out, and the site's counts hold it", func(t *testing.T) {
		_, agent := r.Lease(t, site.URL("counted.test", "/rows"), mayClick)
		for _, repeat := range []bool{false, true} {
			if prompt, _ := allowed(t, r, agent, "browser_click", on(t, agent, "button", "Remove")); strings.Contains(prompt, "Repeat") != repeat {
				t.Errorf("with repeat %v the prompt says:\n%s", repeat, prompt)
			}
		}
		site.wantPosts(t, "/removed Ada", "/removed Ada")
		agent.Call(t, "browser_screenshot", nil).OK(t)
		agent.Call(t, "browser_click", rig.Args{"ref": "e999"}).Refused(t)
		agent.Call(t, "browser_takeover", nil).OK(t)
		var sites []metrics.Site
		err := json.Unmarshal([]byte(r.Bridge(t, "metrics", "--json").OK(t)), &sites)
		if !slices.ContainsFunc(sites, func(s metrics.Site) bool {
			return s.Site == site.Origin("counted.test") && s.DuplicateEffects == 1 && s.Screenshots == 1 && s.Failures == 1 && s.Interventions == 1 && s.LatencyMS > 0
		}) {
			t.Errorf("the metrics are %+v (%v)", sites, err)
		}
	})

	t.Run("silence denies", func(t *testing.T) {
		settings := r.Home.Path("settings.toml")
		t.Cleanup(func() { _ = os.Remove(settings) })
		if err := os.WriteFile(settings, []byte(`approval_timeout = "1s"`), 0o600); err != nil {
			t.Fatal(err)
		}
		_, agent := r.Lease(t, site.at("/pay"), mayClick)
		agent.Call(t, "browser_click", on(t, agent, "button", "Pay")).Refused(t, "did not answer")
		site.wantPosts(t)
	})

	t.Run("routine clicks can be allowed, and nothing sensitive rides on them", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/tricks"), mayInteract)
		show := on(t, agent, "button", "Show details")
		first := agent.Go(t, "browser_click", show)
		if err := r.Owner.API.Approve(t.Context(), r.Owner.Prompt(t).ID, "routine"); err != nil {
			t.Fatal(err)
		}
		rig.Contains(t, first.Wait(t).OK(t), "details shown")
		agent.Call(t, "browser_click", show).OK(t)

		for _, call := range []struct {
			tool, warning string
			args          rig.Args
		}{
			{"browser_click", "delete", on(t, agent, "button", "Konto löschen")},
			{"browser_click", "submits", on(t, agent, "button", "")},
			{"browser_click", "delete", on(t, agent, "link", "Seven")},
			{"browser_navigate", "delete", rig.Args{"url": "/items/7/delete"}},
			{"browser_press", "submits", on(t, agent, "textbox", "Word", "key", "Enter")},
			{"browser_type", "submits", on(t, agent, "textbox", "Word", "text", "x", "submit", true)},
		} {
			pending := agent.Go(t, call.tool, call.args)
			prompt := r.Owner.Prompt(t)
			rig.Contains(t, prompt.Warning, call.warning)
			r.Owner.Deny(t, prompt)
			pending.Wait(t).Refused(t, "denied")
		}
		preview := on(t, agent, "button", "Preview")
		agent.Call(t, "browser_click", preview).Refused(t, "held the form back")
		site.wantPosts(t)
		text, reply := allowed(t, r, agent, "browser_click", preview)
		rig.Contains(t, text+reply.OK(t), "submits", "Thank you")
		site.wantPosts(t, "/sent word=")
	})

	t.Run("steps run under one prompt that lists them", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/pay"), mayInteract)
		text, reply := allowed(t, r, agent, "browser_steps", rig.Args{"steps": []rig.Args{
			on(t, agent, "textbox", "To", "action", "type", "text", "Grace"),
			on(t, agent, "textbox", "Memo", "action", "type", "text", "books"),
			on(t, agent, "button", "Pay", "action", "click"),
		}})
		rig.Contains(t, text+reply.OK(t), "Step 1", "Grace", "Step 2", "books", "Step 3", "payment", "Thank you")
		rig.Lacks(t, text, "Ada")
		site.wantPosts(t, "/paid to=Grace&account=17&memo=books")
	})

	t.Run("a service that dies after Submit leaves the outcome unknown, and repeats nothing", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/hang"), mayInteract)
		click := agent.Go(t, "browser_click", on(t, agent, "button", "Submit"))
		r.Owner.Approve(t, r.Owner.Prompt(t))
		rig.Eventually(t, "the form to arrive", func() bool { return len(site.received()) == 1 })
		r.Service.Kill()
		click.Wait(t).Refused(t, "unknown")
		r.Restart(t)
		r.Owner.Await(t, "the agent to be back", func(s owner.State) bool { return len(s.Callers) == 1 && len(s.Leases) == 0 })
		entries, err := r.Owner.API.Logs(t.Context(), audit.Query{Text: "browser_click", Limit: 1})
		if err != nil || entries[0].Outcome != audit.Unknown {
			t.Errorf("the record holds %+v (%v)", entries, err)
		}
		site.wantPosts(t)
	})
}
