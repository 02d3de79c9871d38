package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/clip"
)

const (
	longestName  = 120
	deepestFrame = 16
)

// target is an element that an action is meant for.
type target struct {
	// label is how the agent knows it: "e12".
	label   string
	frames  []int
	locator protocol.Locator
	via     protocol.Via
	facts   protocol.Facts
	spot    *protocol.Spot
	// armed is true if the page script started its guard during planning.
	armed bool
}

func (t *target) frame() int { return t.frames[len(t.frames)-1] }

// locate finds where a ref lives. With no ref, the target is whatever has the focus.
func (p *Page) locate(ref string, how protocol.Via) (*target, error) {
	if ref == "" {
		return &target{label: "the focused element", frames: []int{driver.TopFrame}, via: how}, nil
	}
	found, err := p.view.Locate(ref)
	if err != nil {
		return nil, err
	}
	return &target{label: strings.Trim(ref, "[]@ "), frames: found.Frames, locator: protocol.Locator{Ref: found.Ref}, via: how}, nil
}

// look returns a copy of the target with fresh facts.
func (p *Page) look(ctx context.Context, t target, how protocol.Via) (*target, error) {
	return p.lookAndArm(ctx, t, how, protocol.AimArgs{})
}

// lookAndArm is look with more arguments, whose Target it fills in.
func (p *Page) lookAndArm(ctx context.Context, t target, how protocol.Via, args protocol.AimArgs) (*target, error) {
	args.Target = protocol.Target{Locator: t.locator, Via: how}
	for range deepestFrame {
		seen, err := protocol.Aim.Call(ctx, p.tab, t.frame(), args)
		if err != nil {
			return nil, t.refuse(err)
		}
		t.facts, t.spot, t.armed = seen.Facts, seen.Spot, seen.Armed
		switch {
		case t.facts.Frame == 0:
			return &t, nil
		case t.facts.Frame < 0 || t.locator.Ref != 0:
			return nil, t.refuse(errors.New("it is a frame that Bridge may not act in; use a ref from a granted frame, or call browser_takeover"))
		}
		t.frames = append(slices.Clone(t.frames), t.facts.Frame)
	}
	return nil, t.refuse(errors.New("it lies too deep in frames; use its ref"))
}

func (t *target) refuse(why error) error { return fmt.Errorf("cannot use %s: %w", t.label, why) }

// toTop moves a spot from the target's frame to the top viewport, checking that no frame on the way is covered.
func (p *Page) toTop(ctx context.Context, t *target, at protocol.Spot) (protocol.Spot, error) {
	for i := len(t.frames) - 1; i > 0; i-- {
		if err := protocol.FrameSpot.Update(ctx, p.tab, t.frames[i-1], protocol.FrameSpotArgs{Frame: t.frames[i], Spot: at}, &at); err != nil {
			return at, t.refuse(err)
		}
	}
	return at, nil
}

// described names the target for the owner: `the "Pay" button`.
func (t *target) described() string {
	kind, renamed := plainRoles[t.facts.Role]
	if !renamed {
		kind = cmp.Or(t.facts.Role, "control")
	}
	if t.facts.Tag == "body" || t.facts.Tag == "html" {
		return "the page"
	}
	if name := cmp.Or(t.facts.Name, t.facts.InnerName); name != "" {
		return fmt.Sprintf("the %s %s", strconv.Quote(clip.Ellipsis(name, longestName)), kind)
	}
	return "an unlabelled " + kind
}

var plainRoles = map[string]string{
	"textbox": "field", "searchbox": "search field", "spinbutton": "number field", "combobox": "list", "listbox": "list",
	"menuitem": "menu item", "radio": "option", "treeitem": "item", "generic": "control", "clickable": "control",
}
