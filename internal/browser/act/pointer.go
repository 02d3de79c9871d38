package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
)

const mostScreens = 100

func (p planner) click(ctx context.Context, step Step) (*move, error) {
	t, err := p.aim(ctx, step.Ref, byPointer)
	if err != nil {
		return nil, err
	}
	switch {
	case t.facts.Type == "file":
		return nil, t.refuse(errors.New("it would open the system's file picker; use browser_upload"))
	case t.facts.Tag == "select" || t.facts.Tag == "option":
		return nil, t.refuse(errors.New("it is the browser's own list; use browser_select"))
	}
	clicks, verb := 1, "Click"
	if step.Double {
		clicks, verb = 2, "Double-click"
	}
	return &move{
		will: verb + " " + t.described(), did: verb + "ed " + t.label + ".", target: t,
		effect: effect.OfClick(t.facts.Control), quiet: t.facts.Edit != "", sends: true,
		do: func(ctx context.Context, r *run, t *target) error { return r.point(ctx, t, clicks) },
	}, nil
}

func (p planner) hover(ctx context.Context, step Step) (*move, error) {
	t, err := p.aim(ctx, step.Ref, byPointer)
	if err != nil {
		return nil, err
	}
	return &move{
		will: "Hover over " + t.described(), did: "Hovering over " + t.label + ".", target: t, quiet: true, passive: true,
		do: func(ctx context.Context, r *run, t *target) error { return r.point(ctx, t, 0) },
	}, nil
}

var directions = []string{"up", "down", "left", "right", "top", "bottom"}

func (p planner) scroll(_ context.Context, step Step) (*move, error) {
	direction := strings.ToLower(step.Direction)
	if step.Ref == "" {
		direction = cmp.Or(direction, "down")
	}
	if direction != "" && !slices.Contains(directions, direction) {
		return nil, errors.New("direction must be one of " + strings.Join(directions, ", "))
	}
	if step.Amount < 0 || step.Amount > mostScreens {
		return nil, fmt.Errorf("amount counts screens, from 0 to %d; use direction top or bottom to go all the way", mostScreens)
	}
	area := &target{label: "the page", frames: []int{driver.TopFrame}}
	if step.Ref != "" {
		var err error
		if area, err = p.page.locate(step.Ref, directly); err != nil {
			return nil, err
		}
	}
	m := &move{will: "Scroll " + cmp.Or(direction, "to a control"), quiet: true, passive: true}
	m.do = func(ctx context.Context, r *run, _ *target) error {
		var at struct {
			Moved         bool
			Position, End int
		}
		err := r.direct(ctx, area, "do.scroll", map[string]any{"direction": direction, "screens": cmp.Or(step.Amount, 1)}, &at)
		m.did = fmt.Sprintf("Scrolled to %d of %d px.", at.Position, at.End)
		if !at.Moved {
			m.did = fmt.Sprintf("Nothing scrolled: it is at %d of %d px.", at.Position, at.End)
		}
		return err
	}
	return m, nil
}
