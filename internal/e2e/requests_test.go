package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
)

// No button's name or markup says what it sends.
const quietButtons = `<p id=out></p><form method=post action=/late></form><label>Note <input id=note></label><script>
	const send = (method, url, body) => fetch(url, {method, body}).then(() => out.append('Sent. '), () => out.append('Failed. '))
	const form = new FormData(); form.set('intent', 'refund')
	for (const [name, act] of Object.entries({
		Tidy: () => send('DELETE', '/items/71'),
		Star: () => send('PATCH', '/items/7'),
		Ping: () => { const request = new XMLHttpRequest(); request.open('POST', '/invoices/7/send'); request.send() },
		Sweep: () => send('POST', '/graphql', JSON.stringify([{query: 'mutation ($id: ID!) { gone: deleteItem(id: $id) }'}])),
		Settle: () => send('POST', '/orders', form),
		Flush: () => navigator.sendBeacon('/items/7/delete'),
		Shelve: () => location = '/items/7/delete',
		Check: () => window.later = () => document.forms[0].submit(),
		Snooze: () => { out.append('Soon. '); window.later = () => send('DELETE', '/items/8') },
		Rows: () => send('POST', '/graphql', '{"operationName":"DeleteOptions","query":"query DeleteOptions { a }"}').then(() => navigator.sendBeacon('/collect?en=purchase')),
	})) document.body.append(Object.assign(document.createElement('button'), {id: name, textContent: name, onclick: act}))
	note.oninput = () => send('PUT', '/notes/1', note.value)</script>`

func testBackgroundRequests(t *testing.T, r *rig.Rig) {
	site := newShop(t, rig.Pages{"/": quietButtons, "/framed": `<iframe src="http://analytics.test:{{port}}/"></iframe>`})
	tab, agent := r.Lease(t, site.at("/"), mayClick, site.Origin("analytics.test"))
	click := func(name string) rig.Reply { return agent.Call(t, "browser_click", on(t, agent, "button", name)) }
	// The reply to the action tells of a stopped request, or on a slow computer the one after it.
	wantStopped := func(reply rig.Reply, method string) {
		t.Helper()
		text := reply.Text
		rig.Eventually(t, "word of the stopped request", func() bool {
			site.wantPosts(t)
			text += agent.Snapshot(t)
			return strings.Contains(text, "Bridge stopped")
		})
		rig.Contains(t, text, method, "ask the owner")
		rig.Lacks(t, text, "/items")
	}
	awaitPosts := func(want ...string) {
		t.Helper()
		var got []string
		rig.Eventually(t, "the requests", func() bool { got = append(got, site.received()...); return len(got) >= len(want) })
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Fatalf("the server received %q; want %q", got, want)
		}
	}

	click("Rows").OK(t)
	awaitPosts("/graphql", "/collect")
	agent.Call(t, "browser_type", on(t, agent, "textbox", "Note", "text", "saved as typed")).OK(t)
	awaitPosts("PUT /notes/1 saved as typed")

	for name, method := range map[string]string{"Tidy": "DELETE", "Star": "PATCH", "Ping": "POST", "Sweep": "POST", "Settle": "POST", "Flush": "POST", "Shelve": "GET"} {
		wantStopped(click(name), method)
	}
	for name, method := range map[string]string{"Snooze": "DELETE", "Check": "POST"} {
		click(name).OK(t)
		rig.Eval[any](t, tab, "void later()")
		wantStopped(rig.Reply{}, method)
	}
	site.wantPosts(t)

	tab.Do(t, chromedp.Click(chromedp.ID("Tidy")))
	awaitPosts("DELETE /items/71")

	agent.Call(t, "browser_navigate", rig.Args{"url": "/"}).OK(t)
	prompt, reply := allowed(t, r, agent, "browser_click", on(t, agent, "button", "Tidy"))
	rig.Contains(t, prompt+reply.OK(t), "may delete", "tried to send: DELETE "+site.at("/items/71"))
	awaitPosts("DELETE /items/71")
	rig.Lacks(t, r.Bridge(t, "logs", "--json").OK(t), "/items/71")

	agent.Call(t, "browser_navigate", rig.Args{"url": "/framed"}).OK(t)
	agent.Call(t, "browser_wait", rig.Args{"text": "Tidy"}).OK(t)
	click("Rows").OK(t)
	awaitPosts("/graphql", "/collect")
	wantStopped(click("Ping"), "POST")
	site.wantPosts(t)
}
