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

// Plan is one or more moves, frozen: what its prompt lists is what Run does.
type Plan struct {
	page  *Page
	moves []*move
	// origin is where a plan with no element takes effect, if that is not the page's own.
	origin string
	// armedIn is the turn in which planning readied the first move's input, if it did.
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
	return inTurn(ctx, p, func() (*Plan, error) {
		p.awaitParsed(ctx)
		plan, err := p.planSteps(ctx, steps)
		if err == nil && plan.Effect().Sensitive() && p.commitBefore(ctx, plan.moves[0]) {
			// What the field's handlers did may have changed the target.
			return p.planSteps(ctx, steps)
		}
		return plan, err
	})
}

func (p *Page) planSteps(ctx context.Context, steps []Step) (*Plan, error) {
	plan := &Plan{page: p}
	moves := make([][]*move, len(steps))
	err := together(len(steps), func(i int) (err error) {
		if moves[i], err = (planner{page: p, ahead: i > 0}).plan(ctx, steps[i]); err != nil && len(steps) > 1 {
			err = fmt.Errorf("nothing was done, since step %d cannot be: %w", i+1, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	plan.moves = p.activity.recall(slices.Concat(moves...)...)
	if first := plan.moves[0].target; first != nil && first.armed {
		plan.armedIn = p.turns
	}
	return plan, nil
}

// together makes several calls that change nothing at once, so that their round trips overlap.
// It returns the error of the first that failed.
func together(count int, call func(i int) error) error {
	errs := make([]error, count)
	var calls sync.WaitGroup
	for i := range count {
		calls.Go(func() { errs[i] = call(i) })
	}
	calls.Wait()
	return cmp.Or(errs...)
}

// Effect is the gravest effect among the plan's moves.
func (p *Plan) Effect() effect.Class { return p.gravest().effect }

func (p *Plan) gravest() *move {
	gravest := p.moves[0]
	for _, m := range p.moves {
		if m.effect >= gravest.effect {
			gravest = m
		}
	}
	return gravest
}

// Origin is the origin of the frame that the plan acts in, or fallback if it has no element.
func (p *Plan) Origin(fallback string) string {
	if t := p.gravest().target; t != nil {
		return t.facts.Origin
	}
	return cmp.Or(p.origin, fallback)
}

// Summary says in plain words what the plan will do on a site.
func (p *Plan) Summary(origin string) string {
	var summary strings.Builder
	for i, m := range p.moves {
		if i == 0 {
			summary.WriteString(m.will)
		} else {
			summary.WriteString(", then " + strings.ToLower(m.will[:1]) + m.will[1:])
		}
	}
	return summary.String() + " on " + driver.Site(origin)
}
