package dashboard

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

func named(name string) chromedp.CSS { return chromedp.CSS(`[name="` + name + `"]`) }

// submit clicks a button, and waits for a new page that says something.
func submit(t *testing.T, tab *rig.Tab, button, says string) {
	t.Helper()
	rig.Eval[bool](t, tab, "window.old = true")
	tab.Do(t, chromedp.Click(chromedp.ID(button)))
	tab.Await(t, fmt.Sprintf(`!window.old && document.readyState == "complete" && document.body.innerText.includes(%q)`, says))
}

func set(t *testing.T, tab *rig.Tab, key, value string) {
	t.Helper()
	rig.Eval[string](t, tab, fmt.Sprintf(`document.getElementsByName("value.%s")[0].value = %q`, key, value))
}

func TestInChromium(t *testing.T) {
	r := serve(t)
	// The flag keeps the offer to save a password from taking the focus.
	r.Browser = r.StartBrowser(t, rig.BrowserOptions{Extra: []chromedp.ExecAllocatorOption{chromedp.Flag("enable-automation", true)}})
	r.Owner.AwaitBrowser(t)
	link := strings.TrimSpace(r.BridgeAsOwner(t, "dashboard").OK(t))
	tab := r.Browser.Open(t, link)
	tab.Do(t, chromedp.Click(chromedp.CSS(`a[href$="/scout"]`)))
	tab.Await(t, `document.title.startsWith("Scout") && document.readyState == "complete"`)
	origin, address := rig.Eval[string](t, tab, "location.origin"), rig.Eval[string](t, tab, "location.href")
	holds := func(t *testing.T, tab *rig.Tab, claims ...string) {
		t.Helper()
		for _, claim := range claims {
			if !rig.Eval[bool](t, tab, "Boolean("+claim+")") {
				t.Errorf("untrue: %s", claim)
			}
		}
	}
	lastChange := func(t *testing.T, want string) {
		t.Helper()
		if got := changes(t, r)[0]; !strings.HasSuffix(got, want) {
			t.Errorf("the record says %q, not %q", got, want)
		}
	}

	t.Run("the form comes from the schema, as text", func(t *testing.T) {
		holds(t, tab,
			`document.querySelector("h1").textContent == "Scout <b>beta</b>" && document.body.innerText.includes("<img src=x")`,
			`!document.querySelector("main img, script, [name='value.tags']")`,
			`document.querySelector("a[href$='/telegram'] .badge").textContent == "off" && !document.querySelector("a[href$='/chat'] .badge")`,
			`document.querySelector("[name='value.region']:disabled").closest("fieldset").innerText.includes("set by env")`,
			`document.querySelector("[name='value.region']").value == "eu" && document.querySelector("[name='value.depth']").placeholder == "3"`,
			`getComputedStyle(document.body).display == "flex"`,
			`(document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), !window.ran)`)
	})

	t.Run("only what changed is saved", func(t *testing.T) {
		stale := r.Browser.Open(t, address)
		set(t, stale, "team", "Not A Team")
		submit(t, stale, "save", "correct the marked fields")
		holds(t, stale, `document.querySelector(".faulty [name='value.team']").value == "Not A Team"`)

		fresh := r.Browser.Open(t, address)
		fresh.Do(t, chromedp.SendKeys(named("value.depth"), "7"), chromedp.SendKeys(named("value.verbose"), " "))
		set(t, fresh, "apiKey", secret)
		set(t, fresh, "pace", "2.5")
		submit(t, fresh, "save", "Saved.")
		lastChange(t, ": apiKey set, depth = 7, pace = 2.5, verbose = false")
		holds(t, fresh, `!document.documentElement.outerHTML.includes(`+strconv.Quote(secret)+`)`)
		submit(t, fresh, "save", "Nothing was changed")
		fresh.Close()

		set(t, stale, "team", "red")
		submit(t, stale, "save", "Saved.")
		lastChange(t, ": team = red")
		set(t, stale, "depth", "")
		stale.Do(t, chromedp.SendKeys(named("remove.apiKey"), " "), chromedp.SendKeys(named("value.verbose"), " "))
		submit(t, stale, "save", "Saved.")
		lastChange(t, ": apiKey unset, depth unset, verbose unset")
		submit(t, stale, "use", "This is the default agent")
		lastChange(t, "Make Scout <b>beta</b> the default agent")
	})

	t.Run("a link works once", func(t *testing.T) {
		holds(t, r.Browser.Open(t, link), `document.body.innerText.includes("used up")`)
	})

	t.Run("another port gets no cookie, and cannot save", func(t *testing.T) {
		site := rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if len(r.Cookies()) > 0 {
				t.Errorf("another port got %v", r.Cookies())
			}
			w.Header().Set("Content-Type", "text/html")
			_, _ = fmt.Fprintf(w, `<form method="post" action="%s"><input name="was.team"><input name="value.team" value="blue"><button id="go">Go</button></form>`, address)
		}))
		submit(t, r.Browser.Open(t, site.URL("127.0.0.1", "/")), "go", "Another site sent this")
		lastChange(t, "the default agent")
	})

	t.Run("no agent gets the dashboard", func(t *testing.T) {
		const refusal = "Bridge's own dashboard"
		refused := func(err error) {
			t.Helper()
			if !strings.Contains(fmt.Sprint(err), refusal) {
				t.Errorf("got %v", err)
			}
		}
		leased, agent := r.Lease(t, rig.NewSite(t, rig.Pages{"/": "<h1>Shop</h1>"}).URL("127.0.0.1", "/"), lease.Rights{Level: lease.AskEachStep})
		agent.Snapshot(t)
		agent.Call(t, "browser_open", rig.Args{"url": address}).Refused(t, refusal)
		agent.Call(t, "browser_navigate", rig.Args{"url": address}).Refused(t, "outside the granted origins")
		_, err := r.Owner.API.Attach(t.Context(), lease.Attachment{Tab: strconv.Itoa(tab.ChromeID(t))})
		refused(err)
		_, err = r.Owner.API.Attach(t.Context(), lease.Attachment{Tab: r.Owner.TabID(t, leased), Origins: []string{origin}})
		refused(err)
		if listed := r.BridgeAsOwner(t, "tabs").OK(t); strings.Contains(listed, origin+"/") {
			t.Errorf("the secret path is listed:\n%s", listed)
		}
		leased.Do(t, chromedp.Navigate(address))
		rig.Eventually(t, "the lease to stop", func() bool { return r.Owner.State(t).Leases[0].Origin == origin })
		refused(r.Owner.API.Steer(t.Context(), "", lease.Continue))
		agent.Call(t, "browser_open", nil).Refused(t, refusal)
		agent.Call(t, "browser_snapshot", nil).Refused(t)
	})

	t.Run("signing out closes the port", func(t *testing.T) {
		submit(t, r.Browser.Open(t, address), "sign-out", "Signed out")
		if listens(origin) {
			t.Error("it still listens")
		}
	})
}
