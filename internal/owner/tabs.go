package owner

import (
	"context"
	"strconv"

	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

// Tabs lists the tabs that can be attached.
var Tabs = query("tabs", widens, func(ctx context.Context, s Surface) ([]lease.Candidate, error) {
	tabs := []lease.Candidate{}
	err := s.Widen(ctx, gate.Widening{Action: "tabs", Summary: "List the titles and addresses of your open tabs", Run: func(ctx context.Context) error {
		open, err := s.Browser.Tabs(ctx)
		for _, tab := range open {
			tabs = append(tabs, lease.Candidate{ID: strconv.Itoa(tab.ID), Title: tab.Title, URL: tab.URL})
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
	change, err := s.Browser.PlanAttach(ctx, attachment, &attached)
	if err == nil {
		err = s.changeLease(ctx, "attach", change)
	}
	return attached, err
})

// Steering is a step for one lease.
type Steering struct {
	// ID is that of a lease or of its tab. Empty means the only lease, or with Detach all of them.
	ID      string
	Command lease.Command
}

// Steer changes a lease. Only some steps widen access.
var Steer = command("steer", widens, func(ctx context.Context, s Surface, steering Steering) error {
	if steering == (Steering{Command: lease.Detach}) {
		s.Browser.DetachAll(lease.ErrDetached)
		s.record(string(lease.Detach), "", "Detach every tab")
		return nil
	}
	steered, err := s.Browser.Leases.Named(steering.ID)
	if err != nil {
		return err
	}
	change, err := steered.Plan(steering.Command)
	if err != nil {
		return err
	}
	return s.changeLease(ctx, string(steering.Command), change)
})

// SiteLevel is a level for one site of the lease with this ID.
type SiteLevel struct {
	ID, Origin string
	Level      lease.Level
}

// SetLevel changes the level of a lease's site. Only raising it widens access.
var SetLevel = command("set-level", widens, func(ctx context.Context, s Surface, to SiteLevel) error {
	tab, err := s.Browser.Leases.Named(to.ID)
	if err != nil {
		return err
	}
	return s.changeLease(ctx, "set-level", tab.PlanLevel(to.Origin, to.Level))
})

func (s Surface) changeLease(ctx context.Context, action string, change lease.Change) error {
	if change.Widens {
		widening := gate.Widening{Action: action, Target: change.Origin, Summary: change.Summary, Run: change.Run}
		return s.widenAsking(ctx, widening, gate.Question{Details: change.Details, Until: change.Scope})
	}
	defer s.record(action, change.Origin, change.Summary)
	return change.Run(ctx)
}
