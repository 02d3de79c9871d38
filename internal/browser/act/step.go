package act

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/gate"
)

// Step is one thing that an agent asks to do. Each action reads only its own fields.
type Step struct {
	Action    string   `json:"action" jsonschema:"click, type, select, press, hover, scroll or wait"`
	Ref       string   `json:"ref,omitempty"`
	Text      string   `json:"text,omitempty"`
	Submit    bool     `json:"submit,omitempty"`
	Double    bool     `json:"double,omitempty"`
	Values    []string `json:"values,omitempty"`
	Key       string   `json:"key,omitempty"`
	Direction string   `json:"direction,omitempty"`
	Amount    float64  `json:"amount,omitempty"`
}

// move is a step that has been checked and classed.
type move struct {
	// will says what it is to do, for the owner and the record; did says that it was done, for the agent.
	will, did string
	effect    effect.Class
	// target is nil for a move that has no element.
	target *target
	// written is the agent's own text, which a prompt shows and the record does not.
	written string
	details []gate.Detail
	// quiet marks a move that often leaves the page as it was, so that no change is no news.
	quiet bool
	// passive marks a move that commands nothing, so that no request is put down to it.
	passive bool
	// gives marks a move that gives its target a value, presses one that presses a key,
	// and sends one that may send the form around its target as it stands.
	gives, presses, sends bool
	// stands, if set, fails when what the move is about has changed.
	stands func() error
	do     func(context.Context, *run, *target) error
	// around is what surrounded the target when the owner was asked.
	around *surroundings
}

// planner checks steps against the page.
type planner struct {
	page *Page
	// ahead is true for a step that follows another, whose target need not be ready yet.
	ahead bool
}

func (p planner) plan(ctx context.Context, step Step) ([]*move, error) {
	plan, known := map[string]func(context.Context, Step) (*move, error){
		"click": p.click, "type": p.typeText, "select": p.choose, "press": p.press, "hover": p.hover, "scroll": p.scroll, "wait": p.wait,
	}[strings.TrimPrefix(step.Action, "browser_")]
	if !known {
		return nil, errors.New("that action is not known; use click, type, select, press, hover, scroll or wait")
	}
	first, err := plan(ctx, step)
	if err != nil || !step.Submit {
		return []*move{first}, err
	}
	p.ahead = true
	enter, err := p.press(ctx, Step{Ref: step.Ref, Key: "Enter"})
	return []*move{first, enter}, err
}

// aim looks at a step's target.
func (p planner) aim(ctx context.Context, ref string, how means) (*target, error) {
	return p.aimAndArm(ctx, ref, how, early{Arm: how == byPointer})
}

func (p planner) aimAndArm(ctx context.Context, ref string, how means, ready early) (*target, error) {
	if ref == "" && (how != directly || p.ahead) {
		return nil, errors.New("a ref is needed; take one from browser_snapshot")
	}
	t, err := p.page.locate(ref, how)
	if err != nil {
		return nil, err
	}
	if p.ahead {
		return p.page.look(ctx, *t, directly)
	}
	ready.Arm = ready.Arm && t.frame() == driver.TopFrame
	if t, err = p.page.lookAndArm(ctx, *t, how, ready); err == nil && t.facts.Disabled {
		return nil, t.refuse(errors.New("it is disabled; fill in what it needs, or wait"))
	}
	return t, err
}

func (t *target) refuseSecret() error {
	return t.refuse(fmt.Errorf("it is a secret field (%s), which only the owner may fill; call browser_takeover", t.facts.Secret))
}
