package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
)

const (
	longestName  = 120
	deepestFrame = 16
)

// means is how an action gets at its element.
type means string

const (
	byPointer means = "pointer"
	// asField needs the element in reach, but not under the pointer.
	asField  means = "field"
	directly means = "direct"
)

// facts is the page script's report on an element. A stamp stands for text that stays in the page.
type facts struct {
	effect.Control
	Key, Stamp, RowStamp                   string
	Origin, Row, Secret                    string
	Disabled, ReadOnly, Multiple, Selected bool
	// Frame is the id of the frame that the element holds, or -1 if that frame is withheld.
	Frame int
}

// spot is a point in a frame's viewport, and the box of the element there.
type spot struct {
	X   float64 `json:"x"`
	Y   float64 `json:"y"`
	Box struct {
		X      float64 `json:"x"`
		Y      float64 `json:"y"`
		Width  float64 `json:"width"`
		Height float64 `json:"height"`
	} `json:"box"`
}

func (s spot) outline() image.Rectangle {
	return image.Rect(int(s.Box.X), int(s.Box.Y), int(s.Box.X+s.Box.Width+1), int(s.Box.Y+s.Box.Height+1))
}

// aiming names an element for the page script: a ref, an option of a ref's list, or whatever has the focus.
type aiming struct {
	Ref    int     `json:"ref,omitempty"`
	Option *string `json:"option,omitempty"`
	Means  means   `json:"means"`
}

// target is an element that an action is meant for.
type target struct {
	// label is how the agent knows it: "e12".
	label  string
	frames []int
	aiming aiming
	facts  facts
	spot   *spot
	// armed is true if the page script began to watch over the action while aiming.
	armed bool
}

func (t *target) frame() int { return t.frames[len(t.frames)-1] }

// locate finds where a ref lives. With no ref, the target is whatever has the focus.
func (p *Page) locate(ref string, how means) (*target, error) {
	if ref == "" {
		return &target{label: "the focused element", frames: []int{driver.TopFrame}, aiming: aiming{Means: how}}, nil
	}
	found, err := p.view.Locate(ref)
	if err != nil {
		return nil, err
	}
	return &target{label: strings.Trim(ref, "[]@ "), frames: found.Frames, aiming: aiming{Ref: found.Ref, Means: how}}, nil
}

// look returns a copy of the target with fresh facts, got at by the given means.
func (p *Page) look(ctx context.Context, t target, how means) (*target, error) {
	return p.lookAndArm(ctx, t, how, early{})
}

// early has the page script get ready for a click, or for typing Text, as it aims.
type early struct {
	Arm  bool    `json:"arm,omitempty"`
	Text *string `json:"text,omitempty"`
	// FirstKey is as in typing.
	FirstKey string `json:"firstKey,omitempty"`
}

func (p *Page) lookAndArm(ctx context.Context, t target, how means, ready early) (*target, error) {
	for range deepestFrame {
		var seen struct {
			Facts facts
			Spot  *spot
			Armed bool
		}
		args := struct {
			aiming
			early
		}{t.aiming, ready}
		args.Means = how
		if err := p.tab.Page(ctx, t.frame(), "aim", args, &seen); err != nil {
			return nil, t.refuse(err)
		}
		t.facts, t.spot, t.armed = seen.Facts, seen.Spot, seen.Armed
		switch {
		case t.facts.Frame == 0:
			return &t, nil
		case t.facts.Frame < 0 || t.aiming.Ref != 0:
			return nil, t.refuse(errors.New("it is a frame that Bridge may not act in; use a ref from a granted frame, or call browser_takeover"))
		}
		t.frames = append(slices.Clone(t.frames), t.facts.Frame)
	}
	return nil, t.refuse(errors.New("it lies too deep in frames; use its ref"))
}

func (t *target) refuse(why error) error { return fmt.Errorf("cannot use %s: %w", t.label, why) }

// toTop moves a spot from the target's frame to the top viewport, checking that no frame on the way is covered.
func (p *Page) toTop(ctx context.Context, t *target, at spot) (spot, error) {
	for i := len(t.frames) - 1; i > 0; i-- {
		if err := p.tab.Page(ctx, t.frames[i-1], "frame.spot", map[string]any{"frame": t.frames[i], "spot": at}, &at); err != nil {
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
		return fmt.Sprintf("the %s %s", strconv.Quote(clip(name, longestName)), kind)
	}
	return "an unlabelled " + kind
}

var plainRoles = map[string]string{
	"textbox": "field", "searchbox": "search field", "spinbutton": "number field", "combobox": "list", "listbox": "list",
	"menuitem": "menu item", "radio": "option", "treeitem": "item", "generic": "control", "clickable": "control",
}

// clip shortens text to at most limit characters, and shows that it did.
func clip(text string, limit int) string {
	if short := fmt.Sprintf("%.*s", limit, text); short != text {
		return short + "…"
	}
	return text
}
