package routes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/e2e/sender"
	"bridge/internal/owner"
)

// browse opens a sender's page at the level Browse, and clicks its button.
func browse(t *testing.T, r *rig.Rig, route, path, script string) (*visit, *sender.Site, *rig.Pending) {
	t.Helper()
	v, site := &visit{Rig: r, route: route, agent: r.Connect(t)}, sender.New(t, script)
	opening := v.agent.Go(t, "browser_open", rig.Args{"url": site.URL("localhost", path), "route": route, "needs": []string{"interact"}})
	rig.Must(t, r.Owner.API.Approve(t.Context(), r.Owner.Prompt(t).ID, "routine"))
	opening.Wait(t).OK(t)
	v.awaitText(t, "Ready")
	return v, site, v.agent.Go(t, "browser_click", v.control(t, "button", sender.Button))
}

func expectReceived(t *testing.T, site *sender.Site, want ...string) {
	t.Helper()
	if got := site.Received(); !slices.Equal(got, want) {
		t.Fatalf("the site got %q, want %q", got, want)
	}
}

func TestWritesAreHeldAndThenSentOnce(t *testing.T) {
	for _, d := range drivers {
		// The remote route runs the same code as the headless one.
		if d.name == "remote" {
			continue
		}
		t.Run(d.name, func(t *testing.T) {
			r := d.start(t)
			for _, way := range sender.Ways {
				// Firefox has no debugger, and the headless browser reaches no local origin that is not granted.
				if (!way.Backstop || d.name != "Firefox") && (way.Name != "other-origin" || d.name != "headless") {
					t.Run(way.Name, func(t *testing.T) { allowWrite(t, r, d.route, way) })
				}
			}
			for _, way := range sender.Ways {
				if way.Name == "fetch" || way.Name == "xhr" || way.Name == "worker" && d.name != "Firefox" {
					t.Run(way.Name+" denied", func(t *testing.T) { denyWrite(t, r, d.route, way) })
				}
			}
			t.Run("aborted", func(t *testing.T) { abortWrites(t, r, d.route) })
		})
	}
}

func allowWrite(t *testing.T, r *rig.Rig, route string, way sender.Way) {
	v, site, click := browse(t, r, route, "/"+way.Name, way.Script)
	prompt := r.Owner.Prompt(t)
	rig.Contains(t, fmt.Sprint(prompt.Action, prompt.Details), "browser_write", "Grüße")
	expectReceived(t, site)
	r.Owner.Approve(t, prompt)
	click.Wait(t).OK(t)
	if strings.Contains(way.Script, "done") {
		v.awaitText(t, "Stored")
	}
	rig.Eventually(t, "the write", func() bool { return len(site.Received()) >= len(way.Received) })
	expectReceived(t, site, way.Received...)
}

func denyWrite(t *testing.T, r *rig.Rig, route string, way sender.Way) {
	v, site, click := browse(t, r, route, "/"+way.Name, way.Script)
	r.Owner.Deny(t, r.Owner.Prompt(t))
	click.Wait(t)
	v.awaitText(t, "Lost")
	expectReceived(t, site)
}

func abortWrites(t *testing.T, r *rig.Rig, route string) {
	v, site, click := browse(t, r, route, "/", `const stop = new AbortController, x = new XMLHttpRequest;
		fetch('/notes', {method: 'PUT', body: json, signal: stop.signal}).catch(error => out.append(' fetch ' + error.name));
		x.onabort = () => out.append(' xhr aborted'); x.open('PUT', '/notes'); x.send(json);
		setTimeout(() => { stop.abort(); x.abort() }, 500)`)
	click.Wait(t)
	v.awaitText(t, "xhr aborted fetch AbortError")
	r.Owner.Await(t, "the prompt to go", func(state owner.State) bool { return len(state.Approvals) == 0 })
	expectReceived(t, site)
}
