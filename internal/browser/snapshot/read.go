package snapshot

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/wire"
)

const (
	// Budget is the most bytes in a reply that is not asked for in full.
	Budget = 16_000
	// reserve is the room kept for the delimiter and the notes.
	reserve  = 1100
	maxTitle = 200
	topOf    = "top"
)

var cutNotes = map[string]string{
	"nodes": "Cut: a document has over 1,000,000 nodes, and the rest of it was not read.",
	"depth": "Cut: content nested over 1,000 elements deep was not read.",
	"text":  "Cut: a document has over 8,000,000 characters of text, and the rest of it was not read.",
}

// Options narrow a Read, or with Full lift its budget. They are the arguments of browser_snapshot.
type Options struct {
	Full   bool   `json:"full,omitempty" jsonschema:"whole page"`
	Query  string `json:"query,omitempty" jsonschema:"text to search for"`
	Ref    string `json:"ref,omitempty" jsonschema:"only this part"`
	Cursor string `json:"cursor,omitempty" jsonschema:"from the last reply"`
	URLs   bool   `json:"urls,omitempty" jsonschema:"add link addresses"`
}

// Read takes a snapshot.
func (v *View) Read(ctx context.Context, tab driver.Tab, options Options) (Reading, error) {
	options.Query = strings.TrimSpace(options.Query)
	narrowed := options.Query != "" || options.Ref != ""
	// Paging through a large page must not walk all of it for each part.
	whole := options.Cursor == "" || options.URLs
	locate := !options.Full && !narrowed && options.Cursor == ""
	if err := v.refresh(ctx, tab, protocol.ReadArgs{Whole: whole, URLs: options.URLs, Locate: locate}); err != nil {
		return Reading{}, err
	}
	how := style{complete: options.Full || narrowed, urls: options.URLs}
	laid, err := v.scoped(options.Ref, how)
	if err != nil {
		return Reading{}, err
	}
	budget := Budget
	if options.Full {
		budget = math.MaxInt
	}
	text, err := v.page.present(laid, options, budget)
	if err != nil {
		return Reading{}, err
	}
	if how != (style{}) {
		return v.deliver(text, nil), nil
	}
	return v.deliver(text, laid.lines), nil
}

func (v *View) scoped(ref string, how style) (*layout, error) {
	if ref == "" {
		return layOut(v.page, how), nil
	}
	number, err := v.refs.parse(ref)
	if err != nil {
		return nil, err
	}
	holder, at := v.page.find(number)
	if holder == nil {
		return nil, &wire.Error{Code: "stale", Message: fmt.Sprintf("e%d is gone, hidden or changed; take a snapshot without a ref", number)}
	}
	laid := &layout{style: how}
	laid.entry(holder, at, &level{parent: noLine}, false)
	return laid, nil
}

// present writes the part of a layout that options ask for and budget allows.
func (d *document) present(laid *layout, options Options, budget int) (string, error) {
	chosen, notes := choose(laid.lines, options.Query)
	heading := d.heading()
	room := budget - len(heading) - reserve
	first := 0
	if options.Cursor != "" {
		var err error
		if first, err = seek(laid.lines, chosen, options.Cursor); err != nil {
			return "", err
		}
	} else if fit(laid.lines, chosen, room) < len(chosen) {
		first, _ = slices.BinarySearch(chosen, startOf(laid))
		first = min(first, len(chosen)-1)
	}
	last := first + fit(laid.lines, chosen[first:], room)

	var out strings.Builder
	out.WriteString(heading)
	for _, at := range chosen[first:last] {
		laid.lines[at].writeTo(&out)
	}
	if first > 0 {
		notes = append(notes, fmt.Sprintf("Left out: %d lines above (cursor: %q).", first, topOf))
	}
	if last < len(chosen) {
		notes = append(notes, fmt.Sprintf("Left out: %d lines below (cursor: %q, with the same other arguments). Or use query, ref or full.",
			len(chosen)-last, cursorAt(laid.lines, chosen, last)))
	}
	notes = append(notes, dialogNotes(laid.lines, chosen[:first], chosen[last:])...)
	return strings.Join(append([]string{Untrusted(out.String())}, append(notes, d.notes()...)...), "\n"), nil
}

// startOf returns the line to begin at: that of a modal dialog, or else the first in view.
func startOf(laid *layout) int {
	modal := slices.IndexFunc(laid.lines, func(l line) bool {
		return !l.inert && l.entry != nil && strings.HasSuffix(l.entry.states, " modal")
	})
	if modal >= 0 {
		return modal
	}
	return laid.startLine
}

func (d *document) heading() string {
	view := d.Viewport
	return fmt.Sprintf("title %s\nurl %s\nviewport %dx%d, at %d of %d px\n",
		quote(cut(d.Title, maxTitle)), quote(cut(d.URL, 2*maxTitle)), view.Width, view.Height, view.Top, max(view.Page, view.Height))
}

// notes says what the reading lacks.
func (d *document) notes() []string {
	var notes []string
	if d.Loading {
		notes = append(notes, "The page is still loading.")
	}
	for _, limit := range d.Cuts {
		notes = append(notes, cutNotes[limit])
	}
	for _, child := range d.frames {
		if child.document != nil {
			notes = append(notes, child.document.notes()...)
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// dialogNotes points to the first few dialogs and alerts that were left out, since they may lie over the viewport.
func dialogNotes(lines []line, omitted ...[]int) []string {
	var refs []string
	for _, at := range slices.Concat(omitted...) {
		if e := lines[at].entry; e != nil && strings.HasSuffix(e.role, "dialog") && len(refs) < 3 {
			refs = append(refs, "e"+strconv.Itoa(e.ref))
		}
	}
	if refs == nil {
		return nil
	}
	return []string{"An open dialog was left out; read it by ref: " + strings.Join(refs, ", ") + "."}
}

// fit counts how many of the chosen lines fit in room.
func fit(lines []line, chosen []int, room int) int {
	for count, at := range chosen {
		if room -= lines[at].size(); room < 0 {
			return count
		}
	}
	return len(chosen)
}

// cursorAt names a place by its position and its text, so that it is found again after the page has shifted.
func cursorAt(lines []line, chosen []int, position int) string {
	return fmt.Sprintf("%d-%x", position, checksum(lines, chosen, position))
}

func checksum(lines []line, chosen []int, position int) uint32 {
	var sum uint32
	for _, at := range chosen[position:min(position+2, len(chosen))] {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(lines[at].text))
	}
	return sum
}

func seek(lines []line, chosen []int, cursor string) (int, error) {
	if cursor == topOf {
		return 0, nil
	}
	var position int
	var sum uint32
	if _, err := fmt.Sscanf(cursor, "%d-%x", &position, &sum); err != nil || position < 0 {
		return 0, fmt.Errorf("%q is not a cursor; give one from the end of a snapshot, or %q", cut(cursor, 40), topOf)
	}
	near := min(position, len(chosen))
	for distance := range len(chosen) + 1 {
		for _, at := range [...]int{near + distance, near - distance} {
			if at >= 0 && at < len(chosen) && checksum(lines, chosen, at) == sum {
				return at, nil
			}
		}
	}
	if position >= len(chosen) {
		return 0, &wire.Error{Code: "stale", Message: "the page no longer reaches that cursor; take a new snapshot"}
	}
	return position, nil
}
