//go:build bench

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

// A second lease comes this long after the first, and so does each peer's second context.
const betweenLeases = time.Second

// TestRoutes puts the attached tab and the headless browser through the same tasks.
func TestRoutes(t *testing.T) {
	s := newStage(t)
	tool := bridge(t, s)
	c := tool.start()
	s.allowRoutine(t)
	attached := measureRoute(t, tool, c, func(page string) { s.load(t, page) })
	headless := measureRoute(t, tool, c, func(page string) {
		c.call("browser_release", rig.Args{})
		s.openHeadless(c, page)
		time.Sleep(betweenLeases)
	})
	tool.stop(c)
	table := [][]string{{"", "Attached", "Headless"}}
	for _, row := range attached.rows {
		table = append(table, []string{row, figure(attached.values[row]), figure(headless.values[row])})
	}
	printTable(table...)
}

// allowRoutine answers each request for a tab with its offer of routine clicks.
func (s *stage) allowRoutine(t *testing.T) {
	go func() {
		_ = s.Owner.API.Watch(t.Context(), func(state owner.State) {
			for _, prompt := range state.Approvals {
				go func() { _ = s.Owner.API.Approve(t.Context(), prompt.ID, "routine") }()
			}
		})
	}()
}

func (s *stage) openHeadless(c *client, page string) {
	c.call("browser_open", rig.Args{"url": s.site.URL("localhost", "/"+page), "needs": []string{"parallel", "interact"}})
}

func measureRoute(t *testing.T, tool contender, c *client, load func(page string)) *scores {
	got := &scores{values: map[string]float64{}}
	for _, task := range [][3]string{{"form", "Preview", "City"}, {"table", "Inspect 1500", "Quantity 1500"}} {
		page, snapshot := task[0], ""
		got.add("First snapshot, "+pageName(page)+", ms", medianOf(loads, func(int) float64 {
			load(page)
			return timed(func() { snapshot = tool.snapshot(c) })
		}))
		// Only the reply can show the effect in a tab that nothing else reaches.
		confirmed := func(effect string, act func() string) float64 {
			var reply string
			took := timed(func() { reply = act() })
			if !strings.Contains(reply, effect) {
				t.Fatalf("the reply does not show %q: %s", effect, reply)
			}
			return took
		}
		button, field := tool.find(t, snapshot, "button", task[1]), tool.find(t, snapshot, "textbox", task[2])
		got.add("Click, "+pageName(page)+", ms", medianOf(actions, func(i int) float64 {
			return confirmed(fmt.Sprint("Count ", i+1), func() string { return tool.click(c, button) })
		}))
		got.add("Type, "+pageName(page)+", ms", medianOf(actions, func(i int) float64 {
			text := fmt.Sprint("text ", i)
			return confirmed(text, func() string { return tool.fill(c, field, text) })
		}))
	}
	return got
}

// TestFreshContext times a page in a context that shares nothing, in a browser that already runs.
func TestFreshContext(t *testing.T) {
	s := newStage(t)
	s.allowRoutine(t)
	url, all := s.site.URL("localhost", "/form"), peers(t, s, "--isolated")
	named := func(name string) contender {
		return all[slices.IndexFunc(all, func(c contender) bool { return c.name == name })]
	}
	table := [][]string{{"Fresh context with a page, ms", "After a pause", "Back to back"}}
	measure := func(tool contender, before, open func(c *client, n int)) {
		c, n := tool.start(), 0
		defer tool.stop(c)
		open(c, n)
		row := []string{tool.name}
		for _, pause := range []time.Duration{betweenLeases, 0} {
			row = append(row, figure(medianOf(loads, func(int) float64 {
				n++
				before(c, n)
				time.Sleep(pause)
				return timed(func() { open(c, n) })
			})))
		}
		table = append(table, row)
	}
	nothing := func(*client, int) {}
	measure(bridge(t, s), nothing, func(c *client, _ int) { s.openHeadless(c, "form") })
	// This peer holds one context at a time. agent-browser makes none short of starting a browser.
	measure(named("Playwright MCP"), func(c *client, _ int) { c.call("browser_close", rig.Args{}) },
		func(c *client, _ int) { c.call("browser_navigate", rig.Args{"url": url}) })
	measure(named("DevTools MCP"), nothing, func(c *client, n int) {
		c.call("new_page", rig.Args{"url": url, "isolatedContext": fmt.Sprint("context", n)})
	})
	printTable(table...)
}
