package faults

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/e2e/sender"
	"bridge/internal/owner"
)

// The page holds the first write, and the debugger the second. The page tries its own again when it fails.
const twoWrites = `window.lost = 0;
	window.save = () => fetch('/notes', {method: 'PUT', body: json});
	save().catch(save).catch(() => lost++);
	worker.onmessage = ({data: stored}) => stored || lost++;
	worker.postMessage(json);
	socket.send(json)`

func TestKillsWhileWritesAreHeld(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.BrowserOptions{})
	for _, blow := range []struct {
		victim victim
		strike func(*testing.T, *rig.Tab)
	}{
		{"debugger", func(t *testing.T, tab *rig.Tab) {
			// As on Cancel in the debugging bar, the worker hears of it only afterwards.
			rig.Eval[any](t, r.Browser.Worker(), fmt.Sprintf(`chrome.debugger.detach({tabId: %d})
				.then(() => chrome.debugger.onDetach.dispatch({tabId: %[1]d}, "canceled_by_user"))`, tab.ChromeID(t)))
		}},
		{worker, func(t *testing.T, _ *rig.Tab) { r.Browser.StopWorker(t) }},
		{host, func(t *testing.T, _ *rig.Tab) {
			if hosts := running(r.Sandbox, rig.Host); len(hosts) != 1 || !hosts[0].kill() {
				t.Fatalf("could not kill the one native host among %v", hosts)
			}
		}},
		{service, func(t *testing.T, _ *rig.Tab) {
			r.Service.Kill()
			r.Service.Wait(t)
			r.Restart(t)
		}},
	} {
		t.Run(string(blow.victim), func(t *testing.T) {
			r.Owner.AwaitBrowser(t)
			site := sender.New(t, twoWrites)
			tab, agent := r.Lease(t, site.URL("localhost", "/"), lease.Rights{Level: lease.Browse})
			tab.Await(t, `out.textContent === "Ready"`)
			click := agent.Go(t, "browser_click", rig.Args{"ref": agent.Ref(t, "button", sender.Button)})
			r.Owner.Prompt(t)

			blow.strike(t, tab)
			tab.Await(t, "lost === 2")
			_, _ = click.Result()
			r.Owner.Await(t, "the prompt to go", func(state owner.State) bool { return len(state.Approvals) == 0 })
			if got := site.Received(); len(got) > 0 {
				t.Fatalf("the site got %q", got)
			}

			tab.Do(t, chromedp.KeyEvent("a"))
			rig.Eval[any](t, tab, "save().then(done)")
			if got := site.Received(); !slices.Equal(got, sender.Ways[0].Received) {
				t.Fatalf("after the person's key and one write, the site has %q", got)
			}
		})
	}
}
