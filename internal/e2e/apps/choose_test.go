//go:build apps && linux

package apps

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// control is a line of a snapshot that has a ref.
type control struct {
	role, name, ref string
	options         []string
}

func (c control) String() string { return strings.TrimSpace(c.role + " " + strconv.Quote(c.name)) }

func (c control) takesText() bool { return c.role == "textbox" || c.role == "searchbox" }

var (
	controlLine = regexp.MustCompile(`(?m)^[ #|-]*([a-z]+)(?: ("(?:[^"\\\n]|\\.)*"))? \[(e\d+)\](.*)(?:\n *options (.*))?$`)
	quoted      = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	containers  = []string{
		"banner", "complementary", "contentinfo", "group", "article", "tree", "treegrid", "listbox", "radiogroup",
		"form", "table", "dialog", "alertdialog", "iframe", "scrollable", "navigation", "main", "region", "search", "list", "grid", "menu", "menubar", "tablist", "toolbar", "tabpanel",
	}
)

func controlsOf(snapshot string) []control {
	var controls []control
	for _, match := range controlLine.FindAllStringSubmatch(snapshot, -1) {
		if states, _, _ := strings.Cut(match[4], "="); !slices.Contains(containers, match[1]) && !strings.Contains(states, "disabled") {
			c := control{role: match[1], name: unquote(match[2]), ref: match[3]}
			for _, option := range quoted.FindAllString(match[5], -1) {
				c.options = append(c.options, unquote(option))
			}
			controls = append(controls, c)
		}
	}
	return controls
}

func unquote(text string) string {
	plain, _ := strconv.Unquote(text)
	return plain
}

// chooser picks controls as a curious person would: it follows a menu or dialog that has just opened,
// prefers buttons and fields to links, and tires of what it has tried.
type chooser struct {
	*rand.Rand
	shown     map[string]bool
	tried     map[string]int
	unvisited []string
}

func (ch *chooser) control(controls []control) control {
	weights, total, shown := make([]float64, len(controls)), 0.0, map[string]bool{}
	// Fields are few among a page's controls, but are where much of its data comes from.
	typing := ch.IntN(5) == 0
	for i, c := range controls {
		weight := 4.0
		if c.role == "link" {
			weight = 1
		} else if c.role == "textbox" && typing {
			weight = 1000
		}
		if !ch.shown[c.String()] {
			weight *= 10
		}
		total += weight / float64(1+3*ch.tried[c.String()])
		weights[i], shown[c.String()] = total, true
	}
	i, _ := slices.BinarySearch(weights, ch.Float64()*total)
	ch.shown = shown
	ch.tried[controls[i].String()]++
	return controls[i]
}

// page goes through all the pages, in a shuffled order, before it repeats one.
func (ch *chooser) page(pages []string) string {
	if len(ch.unvisited) == 0 {
		ch.unvisited = slices.Clone(pages)
	}
	i := ch.IntN(len(ch.unvisited))
	page := ch.unvisited[i]
	ch.unvisited = slices.Delete(ch.unvisited, i, i+1)
	return page
}

func (ch *chooser) oneOf(choices ...string) string { return choices[ch.IntN(len(choices))] }
