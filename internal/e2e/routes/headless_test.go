package routes

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

var leaseToken = regexp.MustCompile(`lease_\w+`)

// Each secret field is bright red, and the rest of the page green.
const colours = `<body style="margin:0;background:#0f0"><style>input{background:red;border:0}</style><input type=password value=` + password + `>
	<div><template shadowrootmode=closed><input style="background:red;border:0" autocomplete=cc-number value="` + card + `"></template></div>`

func wantPaintedOut(t *testing.T, picture image.Image) {
	t.Helper()
	var red, green int
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			switch r, g, _, _ := picture.At(x, y).RGBA(); {
			case r > 0xc000 && g < 0x4000:
				red++
			case g > 0xc000 && r < 0x4000:
				green++
			}
		}
	}
	if red > 0 || green < picture.Bounds().Dx()*picture.Bounds().Dy()/2 {
		t.Errorf("the picture of %v has %d pixels of secret fields and %d of the page", picture.Bounds().Size(), red, green)
	}
}

func (v *visit) openAt(t *testing.T, url string, needs ...string) string {
	t.Helper()
	return leaseToken.FindString(v.allowed(t, "browser_open", rig.Args{"url": url, "route": v.route, "needs": needs}))
}

func TestThrowAwayTabs(t *testing.T) {
	p := newProvider(t)
	for name, check := range map[string]func(*testing.T, *visit){
		"parallel leases share nothing":   shareNothing,
		"the local network must be asked": guardTheNetwork,
		"dialogs, logs, frames, popups":   followThePage,
		"an unasked deletion is stopped":  stopTheRequest,
	} {
		t.Run(name, func(t *testing.T) { check(t, newVisit(t, p.Rig, "headless")) })
	}
	for _, route := range []string{"headless", "remote"} {
		t.Run(route+" pictures", func(t *testing.T) { paintOut(t, newVisit(t, p.Rig, route), p) })
	}
	t.Run("the provider's rules", func(t *testing.T) { keepTheKey(t, newVisit(t, p.Rig, "remote"), p) })
}

func paintOut(t *testing.T, v *visit, p *provider) {
	v.openAt(t, rig.NewSite(t, rig.Pages{"/": colours}).URL("localhost", "/"))
	reply := v.agent.Call(t, "browser_screenshot", nil)
	reply.OK(t)
	picture, err := jpeg.Decode(bytes.NewReader(reply.Image))
	must(t, err)
	wantPaintedOut(t, picture)

	ctx, stop := context.WithTimeout(t.Context(), rig.Patience)
	defer stop()
	painted := false
	err = p.service.Mirror(ctx, "", func(frame *image.RGBA) {
		wantPaintedOut(t, frame)
		painted = true
		stop()
	})
	if !painted {
		t.Fatalf("the mirror showed nothing: %v", err)
	}
}

func shareNothing(t *testing.T, v *visit) {
	url := rig.NewSite(t, rig.Pages{"/": `<body><script>document.write('Found [' + document.cookie + (localStorage.seen ?? '') + ']');
		document.cookie = 'seen=1'; localStorage.seen = 1</script>`}).URL("localhost", "/")
	first, second := v.openAt(t, url, "interact"), v.openAt(t, url, "parallel")
	for _, token := range []string{first, second} {
		rig.Contains(t, v.agent.Call(t, "browser_snapshot", rig.Args{"lease": token}).OK(t), "Found []")
	}
	v.agent.Call(t, "browser_release", rig.Args{"lease": second}).OK(t)
	rig.Contains(t, v.allowed(t, "browser_navigate", rig.Args{"url": "/?again", "lease": first}), "Found [seen=11]")
	v.agent.Call(t, "browser_takeover", nil).Refused(t, `route "attached"`)
	for _, command := range []string{"takeover", "open"} {
		rig.Contains(t, v.BridgeAsOwner(t, "browser", command).Stderr, "headless browser", "detach")
	}
	if held := v.Owner.State(t).Leases[0]; !held.OutOfReach || held.State != lease.Active {
		t.Errorf("the lease is %+v; want it active and out of reach", held)
	}
}

func guardTheNetwork(t *testing.T, v *visit) {
	var hits atomic.Int32
	router := rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		hits.Add(1)
		_, _ = fmt.Fprint(w, "<!doctype html>Router")
	})).Origin("127.0.0.1")
	mux := http.NewServeMux()
	mux.Handle("/away", http.RedirectHandler(router, http.StatusFound))
	mux.Handle("/", rig.Pages{"/": strings.ReplaceAll(`<body><script>
		const tried = (thing) => new Promise((done) => thing.onerror = thing.onload = thing.onopen = done);
		const add = (tag) => document.body.appendChild(Object.assign(document.createElement(tag), {src: 'ROUTER'}));
		Promise.allSettled([fetch('ROUTER', {mode: 'no-cors'}), tried(add('img')), tried(add('iframe')), tried(new WebSocket('ROUTER'))])
			.then(() => document.body.append('All ' + 'tried'))</script>`, "ROUTER", router)})
	prompt, reply := v.ask(t, v.Owner.Approve, "browser_open",
		rig.Args{"url": rig.NewSite(t, mux).URL("localhost", "/"), "needs": []string{"untrusted", "interact"}})
	rig.Contains(t, prompt.Warning+reply.OK(t), "private network", "route: headless", `you need "untrusted"`)
	v.awaitText(t, "All tried")
	v.ask(t, v.Owner.Approve, "browser_navigate", rig.Args{"url": "/away"})
	v.agent.Call(t, "browser_snapshot", nil).Refused(t, "left the granted origins")
	if hits.Load() != 0 {
		t.Fatalf("a server that was not granted got %d requests", hits.Load())
	}
	v.openAt(t, router)
	rig.Contains(t, v.allowed(t, "browser_navigate", rig.Args{"url": router}), "Router")
}

func followThePage(t *testing.T, v *visit) {
	site := rig.NewSite(t, rig.Pages{
		"/": `<script>console.log('Card ` + card + `'); alert('Welcome')</script><a href=/popup target=_blank>Help</a>
			<a href=/popup download>Brochure</a> <a href="http://127.0.0.1:{{port}}/outer">Partner</a>`,
		"/popup": "Help text",
		"/outer": `Outer <iframe src="http://localhost:{{port}}/inner"></iframe>`,
		"/inner": `<button type=button onclick="this.textContent = 'Shown'">Show more</button>`,
	})
	v.openAt(t, site.URL("localhost", "/"), "interact", "logs")
	rig.Contains(t, v.agent.Call(t, "browser_snapshot", nil).Text, "Welcome")
	v.agent.Call(t, "browser_dialog", rig.Args{"accept": false}).OK(t)
	logs := v.agent.Call(t, "browser_logs", nil).OK(t)
	rig.Contains(t, logs, "Card")
	rig.Lacks(t, logs, card)

	said := v.allowed(t, "browser_click", v.control(t, "link", "Brochure"))
	rig.Eventually(t, "word of the refused download", func() bool {
		said += v.agent.Snapshot(t)
		return strings.Contains(said, "A download failed")
	})

	opener := v.Owner.State(t).Leases[0].ID
	v.allowed(t, "browser_click", v.control(t, "link", "Help"))
	rig.Eventually(t, "the popup", func() bool { return len(v.Owner.State(t).Leases) == 2 })
	v.allowed(t, "browser_open", nil)
	v.awaitText(t, "Help text")
	v.agent.Call(t, "browser_release", nil).OK(t)

	// With a second site granted, its frames run in a process of their own.
	v.ask(t, v.Owner.Approve, "browser_click", v.control(t, "link", "Partner"))
	rig.Eventually(t, "the lease to stop", func() bool { return v.Owner.State(t).Leases[0].State == lease.Outside })
	v.BridgeAsOwner(t, "browser", "continue", opener).OK(t)
	v.allowed(t, "browser_navigate", rig.Args{"url": site.URL("127.0.0.1", "/outer")})
	v.awaitText(t, "Show more")
	v.allowed(t, "browser_click", v.control(t, "button", "Show more"))
	v.awaitText(t, "Shown")
}

func stopTheRequest(t *testing.T, v *visit) {
	var deletions atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("DELETE /", func(http.ResponseWriter, *http.Request) { deletions.Add(1) })
	mux.Handle("/", rig.Pages{
		"/":      `<a href="http://127.0.0.1:{{port}}/outer">Partner</a>`,
		"/outer": `<iframe src="http://localhost:{{port}}/inner"></iframe>`,
		"/inner": `<input aria-label=Note oninput="fetch('/', {method: 'DELETE'}).then(() => this.after('Gone'), () => this.after('Refused'))">`,
	})
	site := rig.NewSite(t, mux)
	v.openAt(t, site.URL("localhost", "/"), "interact")
	v.ask(t, v.Owner.Approve, "browser_click", v.control(t, "link", "Partner"))
	rig.Eventually(t, "the lease to stop", func() bool { return v.Owner.State(t).Leases[0].State == lease.Outside })
	v.allowed(t, "browser_open", nil)
	v.allowed(t, "browser_navigate", rig.Args{"url": site.URL("127.0.0.1", "/outer")})
	v.awaitText(t, "Note")
	v.ask(t, v.Owner.Deny, "browser_type", rig.Args{"ref": v.agent.Ref(t, "textbox", "Note"), "text": "a"})
	v.awaitText(t, "Refused")
	v.allowed(t, "browser_type", rig.Args{"ref": v.agent.Ref(t, "textbox", "Note"), "text": "b"})
	v.awaitText(t, "Gone")
	if deletions.Load() != 1 {
		t.Fatalf("the site got %d deletions; want only the allowed one", deletions.Load())
	}
}

func TestNoBrowserOutlivesAKilledService(t *testing.T) {
	r := withoutBrowser(t)
	running := func() bool {
		all, err := process.Processes()
		must(t, err)
		return slices.ContainsFunc(all, func(p *process.Process) bool {
			command, _ := p.Cmdline()
			return strings.Contains(command, r.Dir)
		})
	}
	v := newVisit(t, r, "auto")
	rig.Contains(t, v.allowed(t, "browser_open", rig.Args{"url": v.site.URL("localhost", "/form")}), "route: headless", "attached is unavailable")
	if !running() {
		t.Fatal("the headless browser was not found among the processes")
	}
	r.Service.Kill()
	rig.Eventually(t, "the browser to end", func() bool { return !running() })
}
