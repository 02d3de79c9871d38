//go:build apps && linux

package apps

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
)

// A request that Bridge fails inside the page never reaches the network's events. So the page reports each request
// that it asks for, and one that neither leaves nor is aborted by the page has been failed.
// Bridge may wrap the same functions at any time, so the script wraps them again, and only its outermost layer reports.
const attemptsScript = `{
	const report = (url, what) => reportAttempt(JSON.stringify({url: new URL(url, document.baseURI).href.split("#")[0], what}))
	const outermost = new Map(), opened = new WeakMap()
	const wrap = (owner, name, before) => {
		if (outermost.get(owner)?.[name] == owner[name]) return
		const layer = new Proxy(owner[name], {apply(inner, self, args) {
			if (outermost.get(owner)[name] == layer) before(self, ...args)
			return Reflect.apply(inner, self, args)
		}})
		outermost.set(owner, {...outermost.get(owner), [name]: layer})
		owner[name] = layer
	}
	const begin = (url, what, aborter) => {
		if (!/^(http|ws)/.test(new URL(url, document.baseURI).protocol) || aborter?.aborted) return
		report(url, what)
		aborter?.addEventListener("abort", () => report(url, ""), {once: true})
	}
	window.wrapAttempts = () => {
		wrap(window, "fetch", (_, input, init) => begin(input.url ?? input, "fetch " + (init?.method ?? input.method ?? "GET"), init?.signal ?? input.signal))
		wrap(XMLHttpRequest.prototype, "open", (xhr, method, url) => opened.set(xhr, [url, "xhr " + method]))
		wrap(XMLHttpRequest.prototype, "send", xhr => opened.has(xhr) && begin(...opened.get(xhr), xhr))
		wrap(Navigator.prototype, "sendBeacon", (_, url) => begin(url, "beacon"))
		wrap(WebSocket.prototype, "send", socket => socket.readyState == WebSocket.OPEN && begin(socket.url, "socket message"))
	}
	// This runs before each of the page's scripts, which may keep its own reference to fetch.
	const parsing = new MutationObserver(wrapAttempts)
	if (window == top) parsing.observe(document, {childList: true, subtree: true})
	addEventListener("DOMContentLoaded", () => parsing.disconnect())
}`

// attempt is a request that a page asked for. An empty What takes an earlier one back.
type attempt struct {
	URL, What string
	at        time.Time
}

func (a attempt) recent() bool { return time.Since(a.at) < 8*time.Second }

// watchAttempts applies to the pages that the tab loads from now on.
func watchAttempts(t *testing.T, tab *rig.Tab) {
	_, err := chromedp.Call(tab.Context, runtime.AddBinding, runtime.AddBindingParams{Name: "reportAttempt"})
	rig.Must(t, err)
	_, err = chromedp.Call(tab.Context, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: attemptsScript})
	rig.Must(t, err)
}

func rewrap(tab *rig.Tab) { holds(tab, "window.wrapAttempts?.()") }

// holds is false if the page cannot answer, as while it is being left.
func holds(tab *rig.Tab, expression string) bool {
	ctx, cancel := context.WithTimeout(tab.Context, 10*time.Second)
	defer cancel()
	value, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
	return value
}

func (tr *traffic) noteAttempt(call *runtime.EventBindingCalled) {
	a := attempt{at: time.Now()}
	if json.Unmarshal([]byte(call.Payload), &a) == nil && a.What != "" {
		tr.begun = append(tr.begun, a)
	} else {
		tr.forget(a.URL)
	}
}

func (tr *traffic) forget(url string) {
	if i := slices.IndexFunc(tr.begun, func(a attempt) bool { return a.URL == url }); i >= 0 {
		tr.begun = slices.Delete(tr.begun, i, i+1)
	}
}

func (tr *traffic) failLostAttempts() {
	for len(tr.begun) > 0 && !tr.begun[0].recent() {
		tr.failed = append(tr.failed, tr.begun[0].What+" "+tr.begun[0].URL+": it never left the page")
		tr.begun = tr.begun[1:]
	}
}
