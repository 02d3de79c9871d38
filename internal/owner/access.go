package owner

import (
	"context"
	"errors"
	"fmt"

	"bridge/internal/agent/jobs"
	"bridge/internal/browser/driver"
	"bridge/internal/gate"
)

var errApproveInDialog = errors.New("while the tray app runs, a request can be allowed only in Bridge's own dialog; answer it there")

// Approval allows the waiting request with this ID.
type Approval struct {
	ID string
	// Offer is the id of one of the request's offers, or empty.
	Offer string
	// Values answer the request's fields, by their ids.
	Values map[string]any
}

// Approve allows a waiting request.
var Approve = command("allow", widens, func(ctx context.Context, s Surface, approval Approval) error {
	if s.confirms {
		s.refusal = errApproveInDialog
	}
	if s.refusal != nil {
		return s.Widen(ctx, gate.Widening{Action: "approve", Summary: fmt.Sprintf("Allow request %.20q", approval.ID)})
	}
	return s.Gate.Answer(approval.ID, gate.Answer{Allow: true, Offer: approval.Offer, Values: approval.Values, Surface: s.place})
})

// Denial refuses the waiting request with this ID.
type Denial struct {
	ID string
	// Reason, if any, goes to the caller.
	Reason string
	// Once lets the caller ask again at once.
	Once bool
}

// Deny refuses a waiting request. Any surface may, but only one that proves the owner speaks in their name.
var Deny = command("deny-with-reason", 0, func(_ context.Context, s Surface, denial Denial) error {
	return s.Gate.Answer(denial.ID, gate.Answer{Surface: s.place, Reason: denial.Reason, Once: denial.Once, Unproven: s.unproven})
})

// Block keeps every agent from a site, given by its name or an address.
var Block = command("block-site", startsService, func(_ context.Context, s Surface, site string) error {
	origin, err := s.Browser.Block(site)
	if origin != "" {
		s.record("block", origin, "Block "+driver.Site(origin)+" for every agent")
	}
	return err
})

// Revoke takes the id of a grant, a caller, a denial or a block. To take a denial back allows nothing: its request
// prompts again. Only lifting a block widens access.
var Revoke = command("revoke-access", widens|startsService, func(ctx context.Context, s Surface, id string) error {
	for _, grant := range s.Gate.Grants() {
		if grant.Blocks() && grant.ID == id {
			unblock := func(context.Context) error { return s.Gate.Unblock(id) }
			return s.Widen(ctx, gate.Widening{Action: "unblock", Target: grant.Scope, Summary: "Unblock " + grant.Scope + ", so that agents can ask for it again", Run: unblock})
		}
	}
	if summary, found := s.Gate.TakeBack(id); found {
		s.record("revoke", "", summary)
		return nil
	}
	summary, err := s.Gate.Revoke(id)
	if summary != "" {
		s.record("revoke", "", summary)
	}
	return err
})

// Jobs lists the jobs under way, and then the latest that have ended. Their progress counts as a change of state.
var Jobs = query("jobs", quick, func(_ context.Context, s Surface) ([]jobs.Job, error) { return s.Jobs.Recent() })

// CancelJob ends the job with this id.
var CancelJob = command("end-job", 0, func(_ context.Context, s Surface, id string) error {
	job, err := s.Jobs.Cancel(id)
	if err == nil {
		s.record("agent_cancel", job.Folder, "Cancel job "+job.Short())
	}
	return err
})
