// Package sender is a test site with a page for each way to send a write. It keeps what it receives.
package sender

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"bridge/internal/e2e/rig"
)

// Button is the name of each page's one button, which says nothing about what it does.
const Button = "Lantern"

// Way is one way to send the note "Grüße".
type Way struct {
	Name string
	// Script runs on a click. It calls done or failed, if it can tell.
	Script string
	// Received is what the site gets.
	Received []string
	// Backstop is true if only the debugger can hold it.
	Backstop bool
}

const (
	asJSON = `{"note":"Grüße"}`
	asForm = `note=Gr%C3%BC%C3%9Fe`
	put    = `{method: 'PUT', body: json}`
	xhr    = `const x = new XMLHttpRequest; x.onload = done; x.onerror = failed; `
)

// Ways lists them all.
var Ways = []Way{
	{"fetch", `fetch('/notes', ` + put + `).then(done, failed)`, []string{"PUT " + asJSON}, false},
	{"request", `fetch(new Request('/notes', ` + put + `)).then(done, failed)`, []string{"PUT " + asJSON}, false},
	{"reused-buffer", `const b = new TextEncoder().encode(json); fetch('/notes', {method: 'PUT', body: b}).then(done, failed); b.fill(0)`, []string{"PUT " + asJSON}, false},
	{"multipart", `const f = new FormData; f.set('note', 'Grüße'); fetch('/notes', {method: 'PUT', body: f}).then(done, failed); f.set('note', 'later')`, []string{"PUT Grüße"}, false},
	{"timer", `setTimeout(() => fetch('/notes', ` + put + `).then(done, failed), 400)`, []string{"PUT " + asJSON}, false},
	{"xhr", xhr + `x.open('PUT', '/notes'); x.send(new URLSearchParams({note: 'Grüße'}))`, []string{"PUT " + asForm}, false},
	{"beacon", `navigator.sendBeacon('/notes', new Blob([json]))`, []string{"POST " + asJSON}, false},
	{"socket", `socket.send(new Blob(['42["save",' + json + ']'])); socket.send('2'); socket.close()`, []string{`socket 42["save",` + asJSON + `]`, "socket 2"}, false},
	{"socket-in-frame", `const s = new frames[0].WebSocket(socket.url); s.onopen = () => s.send(json)`, []string{"socket " + asJSON}, false},
	{"service-worker", `fetch('/notes', ` + put + `).then(done, failed)`, []string{"PUT " + asJSON}, false},
	{"early-reference", `early('/notes', ` + put + `).then(done, failed)`, []string{"PUT " + asJSON}, true},
	{"service-worker-early-reference", `early('/notes', ` + put + `).then(done, failed)`, []string{"PUT " + asJSON}, true},
	{"other-origin", `early('http://127.0.0.1:' + location.port + '/notes', ` + put + `).then(done, failed)`, []string{"PUT " + asJSON}, true},
	{"worker", `worker.onmessage = e => e.data ? done() : failed(); worker.postMessage(json)`, []string{"PUT " + asJSON}, true},
	{"synchronous-xhr", `setTimeout(() => { try { ` + xhr + `x.open('PUT', '/notes', false); x.send(json) } catch { failed() } }, 400)`, []string{"PUT " + asJSON}, true},
	{"unload-beacon", `onpagehide = () => navigator.sendBeacon('/notes', json); location = '/next'`, []string{"POST " + asJSON}, true},
	{"form", `setTimeout(() => document.forms[0].submit(), 400)`, []string{"POST " + asForm}, true},
}

const page = `<!doctype html><meta charset=utf-8><title>Notes</title><button type=button id=go>` + Button + `</button><p id=out></p>
<iframe srcdoc=Inner></iframe><form method=post action=/notes><input type=hidden name=note value=Grüße></form><script>
const json = '` + asJSON + `', worker = new Worker('/worker.js');
const socket = new WebSocket('ws://' + location.host + '/live');
// A new frame has the browser's own fetch, as does a script that ran before the wrappers.
const early = (...all) => document.body.appendChild(document.createElement('iframe')).contentWindow.fetch(...all);
const done = () => out.textContent = 'Stored', failed = () => out.textContent = 'Lost';
socket.onopen = async () => {
	if (location.pathname.includes('service-worker') && !navigator.serviceWorker.controller) {
		navigator.serviceWorker.register('/service.js');
		await new Promise(resolve => navigator.serviceWorker.oncontrollerchange = resolve);
	}
	out.textContent = 'Ready';
};
go.onclick = () => { %s };
</script>`

var scripts = map[string]string{
	"/worker.js":  `onmessage = ({data: json}) => fetch('/notes', ` + put + `).then(() => postMessage(true), () => postMessage(false))`,
	"/service.js": `onactivate = e => e.waitUntil(clients.claim()); onfetch = e => e.respondWith(fetch(e.request))`,
}

// Site serves the pages.
type Site struct {
	*rig.Site
	script string

	mu       sync.Mutex
	received []string
}

// New serves a page whose button runs script, at every address that has no other use.
func New(t testing.TB, script string) *Site {
	s := &Site{script: script}
	s.Site = rig.NewSite(t, http.HandlerFunc(s.serve))
	return s
}

// Received lists the writes so far.
func (s *Site) Received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

func (s *Site) note(how, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, how+" "+body)
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Methods", "PUT")
	w.Header().Set("Content-Type", "text/html")
	switch script, isScript := scripts[r.URL.Path]; {
	case r.Method == http.MethodOptions:
	case isScript:
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, script)
	case r.URL.Path == "/live":
		s.listen(w, r)
	case r.Method == http.MethodGet:
		_, _ = fmt.Fprintf(w, page, s.script)
	case strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/"):
		s.note(r.Method, r.FormValue("note"))
	default:
		body, _ := io.ReadAll(r.Body)
		s.note(r.Method, string(body))
		_, _ = io.WriteString(w, "<!doctype html>Stored")
	}
}

func (s *Site) listen(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	for err == nil {
		var message []byte
		if _, message, err = socket.Read(r.Context()); err == nil {
			s.note("socket", string(message))
		}
	}
}
