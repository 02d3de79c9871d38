package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
)

var errReadOnly = errors.New(`this lease is read-only; call browser_open with needs ["interact"] to ask the owner for Interact`)

// interaction turns a plan into a request, with the question that its effect calls for.
func (p *Power) interaction(held lease.Capability, plan *act.Plan) *gate.Request {
	origin := plan.Origin(held.Origin)
	request := p.request(held, plan.Summary(origin), origin, func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		report, err := plan.Run(ctx, consent.Asked)
		if err != nil {
			return gate.Result{}, err
		}
		p.Metrics.Count(origin, func(site *metrics.Site) { site.DuplicateEffects += count(report.Repeat) })
		// The action is done whatever became of the lease since, and the reply must say so.
		content, err := p.pageText(held, report)
		if err != nil {
			content = fmt.Sprintf("The page cannot be read now: %v.", err)
		}
		return gate.Result{Text: joinLines(report.Account, content)}, nil
	})
	class := plan.Effect()
	if class == effect.None {
		return request
	}
	request.Ask = &gate.Question{Describe: plan.Describe, Picture: plan.Picture, Recheck: plan.Recheck}
	if plan.Sensitive() {
		request.Ask.Warning = class.Warning()
	} else {
		request.Ask.CoveredBy = held.Lease.Browses(origin)
		request.Ask.Offers = held.Lease.BrowseOffers(origin)
	}
	return request
}

func (p *Power) countFailure(held lease.Capability) {
	p.Metrics.Count(held.Origin, func(site *metrics.Site) { site.Failures++ })
}

func planNavigation(ctx context.Context, held lease.Capability, in navigateInput) (*act.Plan, error) {
	address := strings.TrimSpace(in.URL)
	if strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") {
		address = held.Origin + address
	}
	origin, err := driver.Origin(address)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(held.Origins, origin) {
		return nil, fmt.Errorf("%s is outside the granted origins (%s); call browser_open with that url to ask the owner", origin, strings.Join(held.Origins, ", "))
	}
	return held.Page.PlanNavigation(ctx, address, origin)
}

func planDialog(_ context.Context, held lease.Capability, in dialogInput) (*act.Plan, error) {
	return held.Page.PlanDialog(in.Accept, in.Text)
}
