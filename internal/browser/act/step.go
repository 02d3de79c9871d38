package act

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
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

// action is a step that has been checked and classed.
type action struct {
	// summary is for the owner and the record, before it runs. result is for the agent, after.
	summary, result string
	// unloaded, if set, stands for result when the page load that it asked for was not let go.
	unloaded string
	effect   effect.Class
	// target is nil for an action that has no element.
	target *target
	// written is the agent's own text, which a prompt shows and the record does not.
	written string
	details []gate.Detail
	// quiet marks an action that often leaves the page as it was, so the reply does not warn of that.
	quiet bool
	// passive marks an action that only looks, and inert one of which the page learns nothing.
	passive, inert bool
	// approved is true if the owner was asked about it.
	approved bool
	// sendsAsIs marks an action that may send the form around its target without editing it.
	setsValue, pressesKey, sendsAsIs bool
	// editsValue marks a key that is meant to change the value of its field.
	editsValue bool
	// stillValid, if set, fails when what the action is about has changed.
	stillValid func() error
	do         func(context.Context, *run, *target) error
	// around is what surrounded the target when the owner was asked.
	around *protocol.Surroundings
}

// planner checks steps against the page.
type planner struct {
	page *Page
	// ahead is true for a step that follows another, whose target need not be ready yet.
	ahead bool
}

func (p planner) plan(ctx context.Context, step Step) ([]*action, error) {
	plan, known := map[string]func(context.Context, Step) (*action, error){
		"click": p.click, "type": p.typeText, "select": p.choose, "press": p.press, "hover": p.hover, "scroll": p.scroll, "wait": p.wait,
	}[strings.TrimPrefix(step.Action, "browser_")]
	if !known {
		return nil, errors.New("that action is not known; use click, type, select, press, hover, scroll or wait")
	}
	first, err := plan(ctx, step)
	if err != nil || !step.Submit {
		return []*action{first}, err
	}
	p.ahead = true
	enter, err := p.press(ctx, Step{Ref: step.Ref, Key: "Enter"})
	return []*action{first, enter}, err
}

// aim looks at a step's target.
func (p planner) aim(ctx context.Context, ref string, how protocol.Via) (*target, error) {
	return p.aimAndArm(ctx, ref, how, protocol.AimArgs{Arm: how == protocol.ViaPointer})
}

func (p planner) aimAndArm(ctx context.Context, ref string, how protocol.Via, args protocol.AimArgs) (*target, error) {
	if ref == "" && (how != protocol.ViaScript || p.ahead) {
		return nil, errors.New("a ref is needed; take one from browser_snapshot")
	}
	t, err := p.page.locate(ref, how)
	if err != nil {
		return nil, err
	}
	if p.ahead {
		return p.page.look(ctx, *t, protocol.ViaScript)
	}
	args.Arm = args.Arm && t.frame() == driver.TopFrame
	if t, err = p.page.lookAndArm(ctx, *t, how, args); err == nil && t.facts.Disabled {
		return nil, t.refuse(errors.New("it is disabled; fill in what it needs, or wait"))
	}
	return t, err
}

func (t *target) refuseSecret() error {
	return t.refuse(fmt.Errorf("it is a secret field (%s), which only the owner may fill; call browser_takeover", t.facts.Secret))
}
