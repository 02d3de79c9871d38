package owner

import (
	"context"
	"strconv"

	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

// Tabs lists the tabs that can be attached.
var Tabs = query("tabs", widens, func(ctx context.Context, s Surface) ([]lease.Tab, error) {
	tabs := []lease.Tab{}
	err := s.Widen(ctx, gate.Widening{Action: "tabs", Summary: "List the titles and addresses of your open tabs", Run: func(ctx context.Context) error {
		open, err := s.Browser.Tabs(ctx)
		for _, tab := range open {
			tabs = append(tabs, lease.Tab{ID: strconv.Itoa(tab.ID), Title: tab.Title, URL: tab.URL})
		}
		return err
	}})
	return tabs, err
})

// Attach leases a tab.
var Attach = request("attach-tab", widens, func(ctx context.Context, s Surface, attachment lease.Attachment) (lease.Info, error) {
	var attached lease.Info
	// The refusal comes first, since planning would tell whether the tab exists.
	if s.refusal != nil {
		return attached, s.Widen(ctx, gate.Widening{Action: "attach", Summary: "Attach a tab"})
	}
	order, err := s.Browser.PlanAttach(ctx, attachment, &attached)
	if err == nil {
		err = s.changeLease(ctx, "attach", order)
	}
	return attached, err
})

// Steering is a step for one lease.
type Steering struct {
	// ID is that of a lease or of its tab. Empty means the only lease, or with Detach all of them.
	ID   string
	Step lease.Step
}

// Steer changes a lease. Only some steps widen access.
var Steer = command("steer", widens, func(ctx context.Context, s Surface, steering Steering) error {
	if steering == (Steering{Step: lease.Detach}) {
		s.Browser.DetachAll(lease.ErrDetached)
		s.record(string(lease.Detach), "", "Detach every tab")
		return nil
	}
	steered, err := s.Browser.Leases.Named(steering.ID)
	if err != nil {
		return err
	}
	order, err := steered.Order(steering.Step)
	if err != nil {
		return err
	}
	return s.changeLease(ctx, string(steering.Step), order)
})

func (s Surface) changeLease(ctx context.Context, action string, order lease.Order) error {
	if order.Widens {
		change := gate.Widening{Action: action, Target: order.Origin, Summary: order.Summary, Run: order.Run}
		return s.widenAsking(ctx, change, gate.Question{Details: order.Details, Until: order.Scope})
	}
	defer s.record(action, order.Origin, order.Summary)
	return order.Run(ctx)
}
