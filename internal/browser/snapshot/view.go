// Package snapshot turns what the page script reads into text for an agent: whole, paged, searched or as changes.
package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/wire"
)

// View is what an agent has read of one tab. The zero value has read nothing. Its calls must not overlap.
type View struct {
	// page is the newest reading, and shown the one that the agent last heard of.
	page, shown *document
	// shownLines is the layout of shown, once it has been needed.
	shownLines []line
	refs       refTable
	// instructions were found since the agent last heard of the page.
	instructions []string
}

// Reading is a reply about the page.
type Reading struct {
	// Text is ready for the agent.
	Text string
	// Instructions are passages, visible or not, that seem meant to direct an agent.
	Instructions []string
}

// Target is where a ref's element is.
type Target struct {
	// Frames leads from the top frame to the one that holds the element.
	Frames []int
	// Ref is the element's number for the page script in that frame.
	Ref int
}

// Locate finds the element of a ref such as "e12".
func (v *View) Locate(ref string) (Target, error) {
	number, err := v.refs.parse(ref)
	if err != nil {
		return Target{}, err
	}
	target := v.refs.targets[number-v.refs.retired-1]
	return Target{Frames: slices.Clone(target.Frames), Ref: target.Ref}, nil
}

// Contains reports whether the page shows text, in any letter case and spacing. It sees only redacted text.
func (v *View) Contains(ctx context.Context, tab driver.Tab, text string) (bool, error) {
	if err := v.refresh(ctx, tab, protocol.ReadArgs{}); err != nil {
		return false, err
	}
	return strings.Contains(v.page.text(), compact(clean(text))), nil
}

// deliver makes the newest reading the one that later changes are measured from.
func (v *View) deliver(text string, lines []line) Reading {
	reading := Reading{Text: text, Instructions: v.instructions}
	v.shown, v.shownLines, v.instructions = v.page, lines, nil
	return reading
}

// refTable numbers the elements of all frames in one series, which never starts again.
type refTable struct {
	// retired refs belong to earlier pages; targets holds those after them.
	retired int
	targets []Target
	numbers map[int]int
}

func (t *refTable) number(target Target) int {
	number, known := t.numbers[target.Ref]
	if !known {
		t.targets = append(t.targets, target)
		number = t.retired + len(t.targets)
		t.numbers[target.Ref] = number
	}
	return number
}

func (t *refTable) newPage() {
	*t = refTable{retired: t.retired + len(t.targets), numbers: map[int]int{}}
}

func (t *refTable) parse(ref string) (int, error) {
	digits, _ := strings.CutPrefix(strings.ToLower(strings.Trim(ref, "[]@ ")), "e")
	number, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case err != nil || number == 0:
		return 0, fmt.Errorf("%q is not a ref; give one such as e12 from a snapshot", cut(ref, 40))
	case int(number) > t.retired+len(t.targets):
		return 0, fmt.Errorf("unknown ref e%d; take a snapshot and use a ref from it", number)
	case int(number) <= t.retired:
		return 0, &wire.Error{Code: "stale", Message: fmt.Sprintf("e%d is from an earlier page; take a new snapshot", number)}
	}
	return int(number), nil
}
