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
	"bridge/internal/browser/protocol"
)

const mostScreens = 100

func (p planner) click(ctx context.Context, step Step) (*action, error) {
	t, err := p.aim(ctx, step.Ref, protocol.ViaPointer)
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
	return &action{
		summary: verb + " " + t.described(), result: verb + "ed " + t.label + ".", target: t,
		effect: effect.OfClick(t.facts.Control), quiet: t.facts.Edit != "", sendsAsIs: true,
		do: func(ctx context.Context, r *run, t *target) error { return r.point(ctx, t, clicks) },
	}, nil
}

func (p planner) hover(ctx context.Context, step Step) (*action, error) {
	t, err := p.aim(ctx, step.Ref, protocol.ViaPointer)
	if err != nil {
		return nil, err
	}
	return &action{
		summary: "Hover over " + t.described(), result: "Hovering over " + t.label + ".", target: t, quiet: true, passive: true,
		do: func(ctx context.Context, r *run, t *target) error { return r.point(ctx, t, 0) },
	}, nil
}

var directions = []string{"up", "down", "left", "right", "top", "bottom"}

func (p planner) scroll(_ context.Context, step Step) (*action, error) {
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
		if area, err = p.page.locate(step.Ref, protocol.ViaScript); err != nil {
			return nil, err
		}
	}
	act := &action{summary: "Scroll " + cmp.Or(direction, "to a control"), quiet: true, passive: true}
	act.do = func(ctx context.Context, r *run, _ *target) error {
		var at protocol.Scrolled
		args := protocol.ScrollArgs{Locator: area.locator, Direction: direction, Screens: cmp.Or(step.Amount, 1)}
		err := runOp(ctx, r, area, protocol.Scroll, args, &at)
		act.result = fmt.Sprintf("Scrolled to %d of %d px.", at.Position, at.End)
		if !at.Moved {
			act.result = fmt.Sprintf("Nothing scrolled: it is at %d of %d px.", at.Position, at.End)
		}
		return err
	}
	return act, nil
}
