package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
)

// Budgets of an account of changes, in bytes.
const (
	newPageBudget = 6000
	changedBudget = 1500
	addedBudget   = 3000
	removedBudget = 400
	removedLine   = 100
)

// Changes tells what changed since the last Read or Changes. Of a new page, it gives the start.
func (v *View) Changes(ctx context.Context, tab driver.Tab) (Reading, error) {
	if err := v.refresh(ctx, tab, protocol.ReadArgs{}); err != nil {
		return Reading{}, err
	}
	laid := layOut(v.page, style{})
	if v.shown == nil || v.shown.Document != v.page.Document {
		text, err := v.page.present(laid, Options{}, newPageBudget)
		return v.deliver(text, laid.lines), err
	}
	if v.shownLines == nil {
		v.shownLines = layOut(v.shown, style{}).lines
	}
	var out strings.Builder
	if v.page.Title != v.shown.Title {
		out.WriteString("title " + quote(cut(v.page.Title, maxTitle)) + "\n")
	}
	if v.page.URL != v.shown.URL {
		out.WriteString("url " + quote(cut(v.page.URL, 2*maxTitle)) + "\n")
	}
	omitted := compare(v.shownLines, laid.lines).writeTo(&out)
	var text string
	if out.Len() > 0 {
		text = Untrusted(out.String())
	}
	if omitted > 0 {
		text += fmt.Sprintf("\nLeft out: %d more new or changed lines; take a snapshot to see them.", omitted)
	}
	return v.deliver(text, laid.lines), nil
}

// difference holds the indexes of the lines that differ between two layouts.
type difference struct {
	before, after           []line
	changed, added, removed []int
}

func compare(before, after []line) difference {
	d := difference{before: before, after: after}
	same := func(a, b int) bool { return before[a].text == after[b].text }
	head, endA, endB := 0, len(before), len(after)
	for head < min(endA, endB) && same(head, head) {
		head++
	}
	for head < min(endA, endB) && same(endA-1, endB-1) {
		endA, endB = endA-1, endB-1
	}
	for _, edit := range lcs.DiffLines(textsOf(before[head:endA]), textsOf(after[head:endB])) {
		d.note(head+edit.Start, head+edit.End, head+edit.ReplStart, head+edit.ReplEnd)
	}
	d.pair()
	return d
}

func textsOf(lines []line) []string {
	texts := make([]string, len(lines))
	for at, l := range lines {
		texts[at] = l.text
	}
	return texts
}

// note records one edit. With many edits the library gives up and returns a wide one, so what both sides
// of it have in the same order is taken out here.
func (d *difference) note(a, endA, b, endB int) {
	places := map[string][]int{}
	for at := a; at < endA; at++ {
		places[d.before[at].text] = append(places[d.before[at].text], at)
	}
	left := map[string]int{}
	for at := b; at < endB; at++ {
		left[d.after[at].text]++
	}
	for ; b < endB; b++ {
		text := d.after[b].text
		for a < endA && len(places[d.before[a].text]) > left[d.before[a].text] && d.before[a].text != text {
			d.remove(a, places)
			a++
		}
		left[text]--
		if a < endA && d.before[a].text == text {
			places[text] = places[text][1:]
			a++
		} else if !d.after[b].inert {
			d.added = append(d.added, b)
		}
	}
	for ; a < endA; a++ {
		d.remove(a, places)
	}
}

func (d *difference) remove(at int, places map[string][]int) {
	text := d.before[at].text
	places[text] = places[text][1:]
	if !d.before[at].inert && strings.Trim(text, "-|#") != "" {
		d.removed = append(d.removed, at)
	}
}

// pair turns the removal and addition of one ref into a change.
func (d *difference) pair() {
	was := map[int]string{}
	for _, at := range d.removed {
		was[refOf(d.before[at])] = d.before[at].text
	}
	stays := map[int]bool{}
	d.added = slices.DeleteFunc(d.added, func(at int) bool {
		ref := refOf(d.after[at])
		text, known := was[ref]
		if !known || ref == 0 {
			return false
		}
		stays[ref] = true
		if text == d.after[at].text {
			return false // It moved.
		}
		d.changed = append(d.changed, at)
		return true
	})
	d.removed = slices.DeleteFunc(d.removed, func(at int) bool { return stays[refOf(d.before[at])] })
}

func refOf(l line) int {
	if l.entry == nil {
		return 0
	}
	return l.entry.ref
}

// writeTo returns how many new or changed lines did not fit.
func (d difference) writeTo(out *strings.Builder) int {
	omitted := section(out, "changed:", pick(d.after, d.changed), changedBudget)
	omitted += section(out, "added:", pick(d.after, d.withItems()), addedBudget)
	removed := pick(d.before, d.removed)
	for at, l := range removed {
		// Its ref is of no use any more.
		text, _, _ := strings.Cut(l.text, fmt.Sprintf(" [e%d]", refOf(l)))
		removed[at].text = cut(text, removedLine)
	}
	if more := section(out, "removed:", removed, removedBudget); more > 0 {
		fmt.Fprintf(out, " … and %d more lines\n", more)
	}
	return omitted
}

// withItems adds to each new line the head of its list item or row, which says which one it is in.
func (d difference) withItems() []int {
	indexes := slices.Clone(d.added)
	for _, at := range d.added {
		if from, to := itemAround(d.after, at); from != at {
			indexes = append(indexes, from)
			if words := slices.IndexFunc(d.after[from:to], func(l line) bool { return l.entry != nil && l.entry.text != "" }); words > 0 {
				indexes = append(indexes, from+words)
			}
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// pick returns some of the lines, each indented under those of them that it was under.
func pick(lines []line, indexes []int) []line {
	picked := make([]line, len(indexes))
	for i, at := range indexes {
		picked[i] = lines[at]
		picked[i].depth = 1
		if parent, found := slices.BinarySearch(indexes[:i], int(lines[at].parent)); found {
			picked[i].depth = picked[parent].depth + 1
		}
	}
	return picked
}

// section writes lines under a title, and returns how many did not fit.
func section(out *strings.Builder, title string, lines []line, room int) int {
	for count, l := range lines {
		if count == 0 {
			out.WriteString(title + "\n")
		} else if room < l.size() {
			return len(lines) - count
		}
		l.writeTo(out)
		room -= l.size()
	}
	return 0
}
