//go:build bench

package bench

import (
	"fmt"
	"math"
	"testing"

	"bridge/internal/e2e/rig"
)

// call is one tool call. A contender that has no tool for a step gives none.
type call struct {
	tool string
	args rig.Args
}

// step is a small task. calls lists it for Bridge and then for each peer, and effect shows in the page that it is done.
type step struct {
	name, effect string
	calls        [4]call
}

// stepsOf gives the steps of round i, which differ from those of the round before.
func stepsOf(i int, size, greet, address string) []step {
	option, hovered, direction := "Large", greet, "down"
	if i%2 == 1 {
		option, hovered, direction = "Small", size, "up"
	}
	return []step{
		{"Select", fmt.Sprintf("document.querySelector('select').value === %q", option), [4]call{
			{"browser_select", rig.Args{"ref": size, "values": []string{option}}},
			{"agent_browser_select", rig.Args{"selector": "@" + size, "values": []string{option}}},
			{"fill", rig.Args{"pageId": 1, "uid": size, "value": option}},
			{"browser_select_option", rig.Args{"target": size, "values": []string{option}}},
		}},
		{"Press Tab", fmt.Sprintf("tabs === %d", i+1), [4]call{
			{"browser_press", rig.Args{"key": "Tab"}}, {"agent_browser_press", rig.Args{"key": "Tab"}},
			{"press_key", rig.Args{"pageId": 1, "key": "Tab"}}, {"browser_press_key", rig.Args{"key": "Tab"}},
		}},
		{"Hover", fmt.Sprintf("!!document.querySelector('select:hover') === %t", hovered == size), [4]call{
			{"browser_hover", rig.Args{"ref": hovered}}, {}, {"hover", rig.Args{"pageId": 1, "uid": hovered}}, {"browser_hover", rig.Args{"target": hovered}},
		}},
		{"Scroll", fmt.Sprintf("scrollY > 0 === %t", direction == "down"), [4]call{
			{"browser_scroll", rig.Args{"direction": direction}}, {"agent_browser_scroll", rig.Args{"direction": direction, "amount": 600}},
		}},
		{"Wait for text that is there", "true", [4]call{
			{"browser_wait", rig.Args{"text": "Greet"}}, {"agent_browser_wait_for_text", rig.Args{"text": "Greet"}},
			{"wait_for", rig.Args{"pageId": 1, "text": []string{"Greet"}}}, {"browser_wait_for", rig.Args{"text": "Greet"}},
		}},
		{"Screenshot", "true", [4]call{
			{"browser_screenshot", rig.Args{}}, {"agent_browser_screenshot", rig.Args{"format": "jpeg"}},
			{"take_screenshot", rig.Args{"pageId": 1, "format": "jpeg"}}, {"browser_take_screenshot", rig.Args{"type": "jpeg", "scale": "css"}},
		}},
		{"Navigate", fmt.Sprintf("location.search === '?%d' && document.readyState === 'complete'", i), [4]call{
			{"browser_navigate", rig.Args{"url": fmt.Sprint(address, "?", i)}}, {"agent_browser_open", rig.Args{"url": fmt.Sprint(address, "?", i)}},
			{"navigate_page", rig.Args{"pageId": 1, "url": fmt.Sprint(address, "?", i)}}, {"browser_navigate", rig.Args{"url": fmt.Sprint(address, "?", i)}},
		}},
	}
}

// TestSteps compares the smaller tools with those of the peers.
func TestSteps(t *testing.T) {
	s := newStage(t)
	s.Owner.ApproveAll(t)
	tools := contenders(t, s)
	all := make([]*scores, len(tools))
	for place, tool := range tools {
		fmt.Printf("Measuring %s…\n", tool.name)
		all[place] = &scores{values: map[string]float64{}}
		s.load(t, "")
		c := tool.start()
		tool.snapshot(c)
		for _, page := range []string{"form", "table"} {
			s.load(t, page)
			rig.Eval[any](t, s.tab, `tabs = 0; document.body.style.minHeight = "300vh"; addEventListener("keyup", e => tabs += e.key === "Tab")`)
			snapshot, address := tool.snapshot(c), s.site.URL("bench.test", "/"+page)
			size, greet := tool.find(t, snapshot, "(?:combobox|select)", "Size"), tool.find(t, snapshot, "button", "Greet")
			for row, first := range stepsOf(0, size, greet, address) {
				took := math.Inf(1)
				if first.calls[place].tool != "" {
					// An even count leaves the page scrolled as it was.
					took = medianOf(6, func(i int) float64 {
						step := stepsOf(i, size, greet, address)[row]
						return s.confirmed(t, step.effect, func() { c.call(step.calls[place].tool, step.calls[place].args) })
					})
				}
				all[place].add(first.name+", "+pageName(page)+", ms", took)
			}
		}
		tool.stop(c)
	}
	table, _ := compare(tools, all)
	printTable(table...)
}
