// Package reading tests what an agent reads of a page, through MCP and a real browser.
package reading

import (
	"regexp"
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// painted resolves once the browser has laid the page out, which takes it seconds for a huge one.
// A busy browser may never call itself idle, hence the timeout.
const painted = "new Promise((done) => requestAnimationFrame(() => requestIdleCallback(() => done(), {timeout: 5000})))"

var anyRef = regexp.MustCompile(`\[e\d+\]`)

// open leases a page of its own, on which the agent may act.
func open(t testing.TB, r *rig.Rig, html string) (*rig.Tab, *rig.Agent) {
	t.Helper()
	site := rig.NewSite(t, rig.Pages{"/": "<!doctype html>" + html})
	return r.Lease(t, site.URL("shop.test", "/"), lease.Rights{Level: lease.Browse})
}

func snapshot(t testing.TB, agent *rig.Agent, args rig.Args) string {
	t.Helper()
	return agent.Call(t, "browser_snapshot", args).OK(t)
}

// changes returns what has changed since the agent last read the page, without waiting for more.
func changes(t testing.TB, agent *rig.Agent) string {
	t.Helper()
	return agent.Call(t, "browser_wait", rig.Args{"timeout": 0.001}).OK(t)
}

func run(t testing.TB, tab *rig.Tab, script string) {
	t.Helper()
	rig.Eval[any](t, tab, "{"+script+"}; undefined")
}

// body returns a snapshot's lines without its delimiter, heading and notes.
func body(snapshot string) string {
	_, rest, _ := strings.Cut(snapshot, " px\n")
	lines, _, _ := strings.Cut(rest, "</untrusted_web_content")
	return lines
}

// has fails the test unless text holds each phrase, in which every ref is written [e].
func has(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(anyRef.ReplaceAllString(text, "[e]"), phrase) {
			t.Errorf("%q is missing from:\n%.3000s", phrase, text)
		}
	}
}

func lacks(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(anyRef.ReplaceAllString(text, "[e]"), phrase) {
			t.Errorf("%q should not be in:\n%.3000s", phrase, text)
		}
	}
}
