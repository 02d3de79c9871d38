package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
)

const mostSteps = 50

// Plan is one or more actions, frozen: what its prompt lists is what Run does.
type Plan struct {
	page    *Page
	actions []*action
	// origin is where a plan with no element takes effect, if that is not the page's own.
	origin string
	// holding is true if a plan with no element needed to know whether writes can be held, and they can.
	holding bool
	// armedIn is the value of Page.calls when planning armed the first action's input, if it did.
	armedIn int
	// signature identifies a sensitive action with its values, once the owner has been shown it.
	signature string
}

// PlanSteps checks and classes steps. It scrolls the first target into view and, before a sensitive
// step, lets the field that the agent last typed in commit. It changes nothing else.
func (p *Page) PlanSteps(ctx context.Context, steps []Step) (*Plan, error) {
	if len(steps) == 0 || len(steps) > mostSteps {
		return nil, fmt.Errorf("steps must hold from 1 to %d actions", mostSteps)
	}
	return withLock(ctx, p, func() (*Plan, error) {
		p.awaitParsed(ctx)
		plan, err := p.planSteps(ctx, steps)
		if err == nil && plan.riskiest().showsForm() && p.commitBefore(ctx, plan.actions[0]) {
			// What the field's handlers did may have changed the target.
			return p.planSteps(ctx, steps)
		}
		return plan, err
	})
}

func (p *Page) planSteps(ctx context.Context, steps []Step) (*Plan, error) {
	plan := &Plan{page: p}
	actions := make([][]*action, len(steps))
	err := concurrently(len(steps), func(i int) (err error) {
		if actions[i], err = (planner{page: p, ahead: i > 0}).plan(ctx, steps[i]); err != nil && len(steps) > 1 {
			err = fmt.Errorf("nothing was done, since step %d cannot be: %w", i+1, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	plan.actions = slices.Concat(actions...)
	// A search is armed anew, since the early guard would hold its form back.
	if first := plan.actions[0]; first.target != nil && first.target.armed && first.effect != effect.Search {
		plan.armedIn = p.calls
	}
	return plan, nil
}

// concurrently makes several calls that change nothing at once, so that their round trips overlap.
// It returns the error of the first that failed.
func concurrently(count int, call func(i int) error) error {
	errs := make([]error, count)
	var calls sync.WaitGroup
	for i := range count {
		calls.Go(func() { errs[i] = call(i) })
	}
	calls.Wait()
	return cmp.Or(errs...)
}

// Effect is the riskiest effect among the plan's actions.
func (p *Plan) Effect() effect.Class { return p.riskiest().effect }

// Sensitive reports whether the owner must be asked at every level. Where writes cannot be held,
// that goes for any control that is not known to be harmless.
func (p *Plan) Sensitive() bool {
	return slices.ContainsFunc(p.actions, func(act *action) bool {
		return act.effect.Sensitive() || act.effect == effect.Unclassed && !p.holding && (act.target == nil || !act.target.facts.Holding)
	})
}

func (p *Plan) riskiest() *action {
	riskiest := p.actions[0]
	for _, act := range p.actions {
		if act.effect >= riskiest.effect {
			riskiest = act
		}
	}
	return riskiest
}

// Origin is the origin of the frame that the plan acts in, or fallback if it has no element.
func (p *Plan) Origin(fallback string) string {
	if t := p.riskiest().target; t != nil {
		return t.facts.Origin
	}
	return cmp.Or(p.origin, fallback)
}

// Reach returns the origin of each element that the plan acts on, and the address of each link that it follows.
func (p *Plan) Reach() (origins, links []string) {
	for _, act := range p.actions {
		if act.target == nil {
			continue
		}
		origins = append(origins, act.target.facts.Origin)
		if act.effect != effect.None && act.target.facts.IsLink() {
			links = append(links, act.target.facts.Href)
		}
	}
	return origins, links
}

// Summary says in plain words what the plan will do on a site.
func (p *Plan) Summary(origin string) string {
	var summary strings.Builder
	for i, act := range p.actions {
		if i == 0 {
			summary.WriteString(act.summary)
		} else {
			summary.WriteString(", then " + strings.ToLower(act.summary[:1]) + act.summary[1:])
		}
	}
	return summary.String() + " on " + driver.Site(origin)
}
