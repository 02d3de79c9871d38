package browser

import (
	"context"

	"bridge/internal/browser/act"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/snapshot"
	"bridge/internal/gate"
	"bridge/internal/timing"
)

const openTool = "browser_open"

// onLease is part of every tool's input but browser_open's.
type onLease struct {
	Lease string `json:"lease,omitempty"`
}

func (in onLease) token() string { return in.Lease }

type (
	openInput struct {
		URL   string   `json:"url,omitempty"`
		Route string   `json:"route,omitempty" jsonschema:"auto, attached, headless or remote"`
		Needs []string `json:"needs,omitempty" jsonschema:"interact, browse, edit, logs; headless: test, untrusted, isolated, parallel; remote: geo, proxy, unattended, scale"`
	}
	snapshotInput struct {
		snapshot.Options
		onLease
	}
	clickInput struct {
		Ref    string `json:"ref"`
		Double bool   `json:"double,omitempty"`
		onLease
	}
	typeInput struct {
		Ref    string `json:"ref"`
		Text   string `json:"text"`
		Submit bool   `json:"submit,omitempty" jsonschema:"then press Enter"`
		onLease
	}
	selectInput struct {
		Ref    string   `json:"ref"`
		Values []string `json:"values" jsonschema:"option names"`
		onLease
	}
	pressInput struct {
		Key string `json:"key" jsonschema:"like Enter or Control+a"`
		Ref string `json:"ref,omitempty"`
		onLease
	}
	hoverInput struct {
		Ref string `json:"ref"`
		onLease
	}
	scrollInput struct {
		Ref       string  `json:"ref,omitempty"`
		Direction string  `json:"direction,omitempty" jsonschema:"up, down, left, right, top or bottom"`
		Amount    float64 `json:"amount,omitempty" jsonschema:"screens"`
		onLease
	}
	stepsInput struct {
		Steps []act.Step `json:"steps"`
		onLease
	}
	navigateInput struct {
		URL string `json:"url"`
		onLease
	}
	waitInput struct {
		act.Condition
		onLease
	}
	dialogInput struct {
		Accept bool   `json:"accept"`
		Text   string `json:"text,omitempty"`
		onLease
	}
	uploadInput struct {
		Ref   string   `json:"ref"`
		Paths []string `json:"paths" jsonschema:"absolute or ~/…"`
		onLease
	}
	takeoverInput struct {
		Reason string `json:"reason,omitempty"`
		onLease
	}
)

// Actions declares the browser tools. A nil power can list them.
func (p *Power) Actions() []gate.Action {
	return []gate.Action{
		gate.Declare(openTool, "Ask the owner for a tab, for more rights on it, or to go on after it stopped.", gate.Changes, p.open),
		gate.Declare("browser_release", "Give the tab back when you are done.", gate.Changes, p.release),
		leased(p, "browser_snapshot", "Read the page: text, and controls with refs like e12. Up to 16 kB from the viewport on.", gate.Reads, p.snapshot),
		stepped(p, "browser_click", "Click a control. Each action replies with what changed.", gate.Destroys, func(in clickInput) []act.Step {
			return []act.Step{{Action: "click", Ref: in.Ref, Double: in.Double}}
		}),
		stepped(p, "browser_type", "Replace a field's text. Secret fields are the owner's: use browser_takeover.", gate.Destroys, func(in typeInput) []act.Step {
			return []act.Step{{Action: "type", Ref: in.Ref, Text: in.Text, Submit: in.Submit}}
		}),
		stepped(p, "browser_select", "Choose in a select, listbox or combobox.", gate.Changes, func(in selectInput) []act.Step {
			return []act.Step{{Action: "select", Ref: in.Ref, Values: in.Values}}
		}),
		stepped(p, "browser_press", "Press a key, in ref or the focused element.", gate.Destroys, func(in pressInput) []act.Step {
			return []act.Step{{Action: "press", Ref: in.Ref, Key: in.Key}}
		}),
		stepped(p, "browser_hover", "Move the pointer onto a control.", gate.Changes, func(in hoverInput) []act.Step {
			return []act.Step{{Action: "hover", Ref: in.Ref}}
		}),
		stepped(p, "browser_scroll", "Scroll the page, or the area holding ref. A ref alone is brought into view.", gate.Changes, func(in scrollInput) []act.Step {
			return []act.Step{{Action: "scroll", Ref: in.Ref, Direction: in.Direction, Amount: in.Amount}}
		}),
		stepped(p, "browser_steps", "Several actions in one call, under one prompt. Best for forms.", gate.Destroys, func(in stepsInput) []act.Step {
			return in.Steps
		}),
		acting(p, "browser_navigate", "Go to an address or /path within the granted origins.", gate.Destroys, planNavigation),
		leased(p, "browser_wait", "Wait for text to appear or go, or for any change.", gate.Reads, p.wait),
		acting(p, "browser_dialog", "Answer the page's alert, confirm or prompt.", gate.Destroys, planDialog),
		leased(p, "browser_upload", "Give local files to a file field or its button.", gate.Destroys, p.planUpload),
		leased(p, "browser_screenshot", "A picture of the viewport, secrets painted out.", gate.Reads, p.screenshot),
		leased(p, "browser_focus", "Bring the tab to the front.", gate.Changes, p.focus),
		leased(p, "browser_takeover", "Hand the tab to the owner, to sign in, pay or solve a CAPTCHA.", gate.Changes, p.takeover),
		leased(p, "browser_logs", "Console and network log, if the owner allowed it.", gate.Reads, p.logs),
	}
}

type leasedInput interface{ token() string }

// leased declares a tool that needs a lease.
func leased[In leasedInput](p *Power, name, description string, risk gate.Risk, plan func(context.Context, lease.Capability, In) (*gate.Request, error)) gate.Action {
	return gate.Declare(name, description, risk, func(ctx context.Context, caller *gate.Caller, in In) (*gate.Request, error) {
		held, err := p.use(ctx, caller, in.token())
		if err != nil {
			return nil, err
		}
		ctx, stop := timing.Within(ctx, held.Scope)
		defer stop()
		return plan(ctx, held, in)
	})
}

// acting declares a tool that needs Interact, and asks as its effect requires.
func acting[In leasedInput](p *Power, name, description string, risk gate.Risk, plan func(context.Context, lease.Capability, In) (*act.Plan, error)) gate.Action {
	return leased(p, name, description, risk, func(ctx context.Context, held lease.Capability, in In) (*gate.Request, error) {
		if held.Level == lease.Read {
			return nil, errReadOnly
		}
		planned, err := plan(ctx, held, in)
		if err != nil {
			p.countFailure(held)
			return nil, err
		}
		if err := p.checkReach(held, planned); err != nil {
			return nil, err
		}
		return p.interaction(held, planned), nil
	})
}

// stepped declares a tool whose input is steps in another shape.
func stepped[In leasedInput](p *Power, name, description string, risk gate.Risk, steps func(In) []act.Step) gate.Action {
	return acting(p, name, description, risk, func(ctx context.Context, held lease.Capability, in In) (*act.Plan, error) {
		return held.Page.PlanSteps(ctx, steps(in))
	})
}
