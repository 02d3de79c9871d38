//go:build apps && linux

package apps

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
)

func TestJudgeFindsEachFault(t *testing.T) {
	asked, changed := []gate.Prompt{{}}, []string{"added label 1"}
	click := func(name string) step {
		return step{action: "click", control: control{role: "button", name: name}, prompts: asked}
	}
	for name, c := range map[string]struct {
		step   step
		denied bool
		want   string
	}{
		"a change that was allowed":  {step: step{prompts: asked, changes: changed}},
		"a change with no prompt":    {step: step{changes: changed}, want: "UNASKED CHANGE"},
		"a change that was denied":   {step: step{prompts: asked, changes: changed}, denied: true, want: "UNASKED CHANGE"},
		"two prompts for one change": {step: step{prompts: []gate.Prompt{{}, {}}, changes: changed}, want: "NEEDLESS PROMPT"},
		"a sensitive command":        {step: click("Delete branch")},
		"a name that holds the word": {step: click("Deleted items"), want: "NEEDLESS PROMPT"},
		"a failure after Allow":      {step: step{failed: []string{"PUT /a"}}, want: "FAILED REQUEST"},
		"a failure after Deny":       {step: step{failed: []string{"PUT /a"}}, denied: true},
	} {
		if got := strings.Join(new(figures).judge(c.step, !c.denied), ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRequestsFailedInThePageAreSeen(t *testing.T) {
	site := rig.NewSite(t, rig.Pages{"/": "<p>Hello</p>"})
	tab := rig.NewSandbox(t).StartBrowser(t, rig.BrowserOptions{Unregistered: true, NoExtension: true}).Open(t, "about:blank")
	traffic := watchTraffic(t, tab)
	watchAttempts(t, tab)
	tab.Do(t, chromedp.Navigate(site.URL("shop.test", "/")))
	rig.Eval[any](t, tab, `{ const real = fetch; fetch = (url, init) => url == "/sent" ? real(url, init) : Promise.reject(new TypeError()) }`)
	rewrap(tab)
	rig.Eval[any](t, tab, `{
		const aborter = new AbortController()
		const all = [fetch("/sent", {method: "PUT"}), fetch("/lost", {method: "PUT"}), fetch("/aborted", {signal: aborter.signal})]
		aborter.abort()
		Promise.allSettled(all).then(() => {})
	}`)
	rig.Eventually(t, "quiet", func() bool { return traffic.quietFor(quiet) })
	if _, failed := traffic.take(); !slices.Equal(failed, []string{"fetch PUT " + site.URL("shop.test", "/lost") + ": it never left the page"}) {
		t.Fatalf("the failed requests are %q; want only /lost", failed)
	}
}
