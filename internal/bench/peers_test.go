//go:build bench

package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

const (
	loads   = 5
	actions = 9
)

// scores holds one tool's figures, in the order in which they were taken. Less is better.
type scores struct {
	rows   []string
	values map[string]float64
}

func (s *scores) add(row string, value float64) {
	s.rows, s.values[row] = append(s.rows, row), value
}

// compare sets Bridge's figures, which come first, beside the peers'. An infinite one is a tool's that is missing.
func compare(tools []contender, all []*scores) (table [][]string, ratios map[string]float64) {
	head := []string{""}
	for _, tool := range tools {
		head = append(head, tool.name)
	}
	table, ratios = [][]string{append(head, "Best peer / Bridge")}, map[string]float64{}
	for _, row := range all[0].rows {
		cells, best := []string{row}, math.Inf(1)
		for i, tool := range all {
			if cells = append(cells, figure(tool.values[row])); i > 0 {
				best = min(best, tool.values[row])
			}
		}
		ratios[row] = best / all[0].values[row]
		table = append(table, append(cells, fmt.Sprintf("%.1fx", ratios[row])))
	}
	return table, ratios
}

// TestPeers puts each tool through the same tasks in the same tab, one tool at a time.
func TestPeers(t *testing.T) {
	s := newStage(t)
	s.Owner.ApproveAll(t)
	tools := contenders(t, s)
	var all []*scores
	for _, tool := range tools {
		fmt.Printf("Measuring %s…\n", tool.name)
		all = append(all, s.measure(t, tool))
	}
	table, ratios := compare(tools, all)
	var logs []float64
	for row, ratio := range ratios {
		if strings.HasPrefix(row, "First snapshot") {
			logs = append(logs, math.Log(ratio))
		}
	}
	var sum float64
	for _, value := range logs {
		sum += value
	}
	mean := slices.Concat([]string{"First snapshot, geometric mean"}, make([]string, len(all)), []string{fmt.Sprintf("%.1fx", math.Exp(sum/float64(len(logs))))})
	printTable(slices.Insert(table, len(logs)+1, mean)...)
}

func (s *stage) measure(t *testing.T, tool contender) *scores {
	s.load(t, "form")
	start := medianOf(loads, func(int) float64 {
		var c *client
		defer func() { tool.stop(c) }()
		return timed(func() { c = tool.start(); tool.find(t, tool.snapshot(c), "button", "Preview") })
	})
	got := &scores{values: map[string]float64{}}
	pages, sizes := append(slices.Clone(s.saved), "table"), map[string]int{}
	var memory float64
	// Each task gets a session of its own, already connected to the tab, so that none inherits long refs or a heap.
	session := func(task func(*client)) {
		s.load(t, "")
		c := tool.start()
		defer tool.stop(c)
		tool.snapshot(c)
		task(c)
		memory = max(memory, tool.peakMemory(t))
	}
	for _, page := range pages {
		session(func(c *client) {
			got.add("First snapshot, "+pageName(page)+", ms", medianOf(loads, func(int) float64 {
				s.load(t, page)
				return timed(func() { sizes[page] = cmp.Or(sizes[page], len(tool.snapshot(c))) })
			}))
		})
	}
	for _, page := range pages {
		got.add("Snapshot size, "+pageName(page)+", kB", float64(sizes[page])/1000)
	}
	got.add("Start to first snapshot, ms", start)
	session(func(c *client) {
		s.measureActions(t, tool, c, got, "form", "Preview", "City", "f3")
		s.measureActions(t, tool, c, got, "table", "Inspect 1500", "Quantity 1500", "q1500")
	})
	session(func(c *client) {
		s.measureForm(t, tool, c, got)
		got.add("Browser tools' schemas, kB", schemaSize(c)/1000)
	})
	got.add("Peak memory, MiB", memory)
	return got
}

func pageName(page string) string {
	if page == "table" {
		return "2,000-row table"
	}
	return strings.TrimSuffix(path.Base(page), ".html")
}

func (s *stage) measureActions(t *testing.T, tool contender, c *client, got *scores, page, button, field, fieldID string) {
	s.load(t, page)
	snapshot := tool.snapshot(c)
	button, field = tool.find(t, snapshot, "button", button), tool.find(t, snapshot, "textbox", field)
	got.add("Click, "+pageName(page)+", ms", medianOf(actions, func(i int) float64 {
		return s.confirmed(t, fmt.Sprintf("clicks === %d", i+1), func() { tool.click(c, button) })
	}))
	got.add("Type, "+pageName(page)+", ms", medianOf(actions, func(i int) float64 {
		text := fmt.Sprint("text ", i)
		return s.confirmed(t, fmt.Sprintf("%s.value === %q", fieldID, text), func() { tool.fill(c, field, text) })
	}))
}

// measureForm times reading a form, filling in five fields, submitting it and learning the result.
// Bridge's submit raises a prompt, which the benchmark allows at once.
func (s *stage) measureForm(t *testing.T, tool contender, c *client, got *scores) {
	var replies string
	got.add("Five-field form, ms", medianOf(loads, func(int) float64 {
		s.load(t, "form")
		return s.confirmed(t, "window.sent === 'value0,value1,value2,value3,value4'", func() {
			replies = tool.snapshot(c)
			var fields []string
			for _, name := range formFields {
				fields = append(fields, tool.find(t, replies, "textbox", name))
			}
			if replies += tool.form(c, fields, tool.find(t, replies, "button", "Submit")); !strings.Contains(replies, "Thanks") {
				replies += tool.snapshot(c)
			}
		})
	}))
	got.add("Five-field form, kB of replies", float64(len(replies))/1000)
}

// schemaSize counts every tool of a peer, since they all serve the browser, and Bridge's that do.
func schemaSize(c *client) (size float64) {
	for _, tool := range c.tools() {
		var named rig.Args
		_ = json.Unmarshal(tool, &named)
		name := fmt.Sprint(named["name"])
		if other := strings.HasPrefix(name, "machine_") || strings.HasPrefix(name, "agent_") && !strings.HasPrefix(name, "agent_browser"); !other {
			size += float64(len(tool))
		}
	}
	return size
}
