package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

// No button's name or markup says what it sends.
const quietButtons = `<p id=out></p><form method=post action=/late></form><label>Note <input id=note></label><script>
	const send = (method, url, body) => fetch(url, {method, body}).then(() => out.append('Stored. '), () => out.append('Failed. '))
	const form = new FormData(); form.set('intent', 'refund')
	for (const [name, act] of Object.entries({
		Tidy: () => send('DELETE', '/items/71?why=stale'),
		Star: () => send('PATCH', '/items/7', '{"title":"<b>Blue kettle</b>"}'),
		Ping: () => { const request = new XMLHttpRequest(); request.open('POST', '/invoices/7/send'); request.send() },
		Sweep: () => send('POST', '/graphql', JSON.stringify([{query: 'mutation ($id: ID!) { gone: deleteItem(id: $id) }'}])),
		Settle: () => send('POST', '/orders', form),
		Flush: () => navigator.sendBeacon('/items/7/delete'),
		Shelve: () => location = '/items/7/delete',
		Tags: () => send('POST', '/cards/tags', new URLSearchParams({action: 'unpin', tag: 4})),
		Another: () => send('POST', '/accounts/3/app-passwords'),
		Check: () => window.later = () => document.forms[0].submit(),
		Snooze: () => { out.append('Soon. '); window.later = () => send('DELETE', '/items/8') },
		Dust: () => { out.append('Undo? '); const wait = () => window.due ? send('DELETE', '/items/9') : setTimeout(wait, 50); wait() },
		Kernel: async () => { await fetch('/rooms', {method: 'POST'}); setTimeout(() => send('PATCH', '/rooms/2'), 1000) },
		Panel: () => { out.append('The panel is open. '); send('PUT', '/me/preferences', '{"panel":true}') },
		Rows: () => send('POST', '/graphql', '{"operationName":"DeleteOptions","query":"query DeleteOptions { a }"}').then(() => navigator.sendBeacon('/collect?en=purchase')),
	})) document.body.append(Object.assign(document.createElement('button'), {id: name, textContent: name, onclick: act}))
	note.oninput = () => send('PUT', '/notes/1', note.value)</script>
	<button onclick="send('DELETE', '/drafts/1')">Delete draft</button>`

var writingPages = rig.Pages{
	"/":       quietButtons,
	"/framed": `<iframe src="http://analytics.test:{{port}}/"></iframe>`,
	"/addons": `<a href="/addons?action=enable&addon=maps&csrf_token=91c2e07a55">Maps</a><script>if (location.search) document.write('Maps is on')</script>`,
	"/editor": `<p>Chapter one</p><script>addEventListener('beforeunload', () => navigator.sendBeacon('/rpc', new URLSearchParams({action: 'remove-document-lock'})))</script>`,
}

// writing is an agent on a site whose pages write.
type writing struct {
	*testing.T
	*rig.Rig
	site  *shop
	tab   *rig.Tab
	agent *rig.Agent
}

func (w writing) click(name string) *rig.Pending {
	return w.agent.Go(w.T, "browser_click", on(w.T, w.agent, "button", name))
}

func (w writing) reply(call *rig.Pending) string { return call.Wait(w.T).OK(w.T) }

// held waits for the prompt of a write, which the server must not have had yet.
func (w writing) held(phrases ...string) gate.Prompt {
	w.Helper()
	prompt := w.Owner.Prompt(w.T)
	rig.Contains(w.T, fmt.Sprint(prompt.Action, prompt.Summary, prompt.Warning, prompt.Details), append(phrases, "browser_write")...)
	w.site.wantPosts(w.T)
	return prompt
}

// told waits for news of a write. It comes in the reply, or on a slow computer in a later one.
func (w writing) told(reply, news string) string {
	w.Helper()
	rig.Eventually(w.T, "news that the write "+news, func() bool {
		if strings.Contains(reply, news) {
			return true
		}
		reply += w.agent.Snapshot(w.T)
		return false
	})
	return reply
}

func (w writing) awaitPosts(want ...string) {
	w.Helper()
	var got []string
	rig.Eventually(w.T, "the requests", func() bool { got = append(got, w.site.received()...); return len(got) >= len(want) })
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		w.Fatalf("the server received %q; want %q", got, want)
	}
}

func TestHeldWrites(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	story := func(name, path string, level lease.Level, test func(writing)) {
		t.Run(name, func(t *testing.T) {
			site := newShop(t, writingPages)
			tab, agent := r.Lease(t, site.at(path), lease.Rights{Level: level}, site.Origin("analytics.test"))
			test(writing{t, r, site, tab, agent})
		})
	}

	story("reading and bookkeeping go unasked", "/", lease.Browse, func(w writing) {
		w.reply(w.click("Rows"))
		w.awaitPosts("/graphql", "/collect")
		rig.Contains(w.T, w.reply(w.click("Panel")), "Clicked", "The panel is open")
		w.awaitPosts("PUT /me/preferences")
	})

	story("each way to write waits for the owner", "/", lease.Browse, func(w writing) {
		for _, c := range []struct{ name, says, post string }{
			{"Tidy", "may delete", "DELETE /items/71"}, {"Star", "<b>Blue kettle</b>", "PATCH /items/7"}, {"Ping", "may send", "/invoices/7/send"},
			{"Sweep", "deleteItem", "/graphql"}, {"Settle", "refund", "/orders"}, {"Flush", "may delete", "/items/7/delete"},
			{"Tags", "unpin", "/cards/tags action=unpin"}, {"Another", "password", "/accounts/3/app-passwords"}, {"Shelve", "/items/7/delete", ""},
		} {
			call := w.click(c.name)
			w.Owner.Deny(w.T, w.held(c.name, c.says))
			rig.Lacks(w.T, w.told(w.reply(call), "denied by the owner"), "/items")
			if w.site.wantPosts(w.T); c.post != "" {
				call = w.click(c.name)
				w.Owner.Approve(w.T, w.held(c.name))
				w.told(w.reply(call), "was sent")
				w.awaitPosts(c.post)
			}
		}
		wantValue(w.T, w.tab, "location.pathname", "/")
		record := w.Bridge(w.T, "logs", "--json").OK(w.T)
		rig.Contains(w.T, record, "browser_write")
		rig.Lacks(w.T, record, "kettle", "why=stale")
	})

	story("the reply shows what the allowed write led to", "/", lease.Browse, func(w writing) {
		call := w.click("Star")
		w.Owner.Approve(w.T, w.held("change /items/7"))
		rig.Contains(w.T, w.reply(call), "Clicked", "was sent", "Stored.")
	})

	story("a write that comes after the reply", "/", lease.Browse, func(w writing) {
		for name, says := range map[string]string{"Snooze": "delete /items/8", "Check": "/late"} {
			w.reply(w.click(name))
			rig.Eval[any](w.T, w.tab, "void later()")
			w.Owner.Deny(w.T, w.held(says))
			w.told("", "denied by the owner")
		}
		w.site.wantPosts(w.T)
	})

	story("a later approval does not cover an earlier click's write", "/", lease.Browse, func(w writing) {
		w.reply(w.click("Dust"))
		_, reply := allowed(w.T, w.Rig, w.agent, "browser_click", on(w.T, w.agent, "button", "Delete draft"))
		rig.Contains(w.T, reply.OK(w.T), "was sent")
		w.awaitPosts("DELETE /drafts/1")
		rig.Eval[any](w.T, w.tab, "due = true")
		w.Owner.Approve(w.T, w.held("delete /items/9", "Dust"))
		w.awaitPosts("DELETE /items/9")
	})

	story("a write still asks once the agent has released the tab and gone", "/", lease.Browse, func(w writing) {
		w.reply(w.click("Dust"))
		w.agent.Call(w.T, "browser_release", nil).OK(w.T)
		w.agent.Close()
		rig.Eval[any](w.T, w.tab, "due = true")
		w.Owner.Approve(w.T, w.held("delete /items/9"))
		w.awaitPosts("DELETE /items/9")
	})

	story("a page that starts up in stages is not broken", "/", lease.Browse, func(w writing) {
		w.Owner.ApproveAll(w.T)
		w.reply(w.click("Kernel"))
		w.awaitPosts("/rooms", "PATCH /rooms/2")
		w.tab.Await(w.T, "out.textContent == 'Stored. '")
	})

	story("a link that carries a token asks", "/addons", lease.Browse, func(w writing) {
		call := w.agent.Go(w.T, "browser_click", on(w.T, w.agent, "link", "Maps"))
		w.Owner.Deny(w.T, w.Owner.Prompt(w.T))
		rig.Contains(w.T, call.Wait(w.T).Text, "denied")
		wantValue(w.T, w.tab, "location.search", "")
		_, reply := allowed(w.T, w.Rig, w.agent, "browser_click", on(w.T, w.agent, "link", "Maps"))
		rig.Contains(w.T, reply.OK(w.T), "Maps is on")
	})

	story("leaving a page gives up its edit lock", "/editor", lease.Browse, func(w writing) {
		rig.Contains(w.T, w.agent.Call(w.T, "browser_navigate", rig.Args{"url": "/"}).OK(w.T), "Navigated.")
		w.awaitPosts("/rpc action=remove-document-lock")
	})

	story("a rule allows a kind, and a denial blocks one", "/", lease.Browse, func(w writing) {
		typeNote := func(text string) *rig.Pending {
			return w.agent.Go(w.T, "browser_type", on(w.T, w.agent, "textbox", "Note", "text", text))
		}
		call := typeNote("a")
		rig.Must(w.T, w.Owner.API.Approve(w.Context(), w.held("change /notes/1").ID, "rule"))
		w.reply(call)
		w.awaitPosts("PUT /notes/1 a")
		w.reply(typeNote("b"))
		w.awaitPosts("PUT /notes/1 b")

		call = w.click("Star")
		rig.Must(w.T, owner.Deny(w.Context(), w.Owner.API, owner.Denial{ID: w.held().ID, Reason: "leave the kettle"}))
		w.told(w.reply(call), "leave the kettle")
		w.told(w.reply(w.click("Star")), "denied that kind")
		w.site.wantPosts(w.T)
	})

	story("at Edit only a sensitive write asks", "/", lease.Edit, func(w writing) {
		w.agent.Call(w.T, "browser_type", on(w.T, w.agent, "textbox", "Note", "text", "saved as typed")).OK(w.T)
		w.awaitPosts("PUT /notes/1 saved as typed")
		call := w.click("Tidy")
		w.Owner.Deny(w.T, w.held("may delete"))
		w.reply(call)
	})

	story("the person's own click is not held", "/", lease.Browse, func(w writing) {
		w.reply(w.click("Snooze"))
		w.tab.Do(w.T, chromedp.Click(chromedp.ID("Tidy")))
		w.awaitPosts("DELETE /items/71")
	})

	story("in a frame of another granted site", "/framed", lease.Browse, func(w writing) {
		w.agent.Call(w.T, "browser_wait", rig.Args{"text": "Tidy"}).OK(w.T)
		w.reply(w.click("Rows"))
		w.awaitPosts("/graphql", "/collect")
		call := w.click("Ping")
		w.Owner.Deny(w.T, w.held("analytics.test"))
		w.told(w.reply(call), "denied by the owner")
		w.site.wantPosts(w.T)
	})
}
