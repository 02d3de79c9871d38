package act

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/clip"
	"bridge/internal/gate"
)

func (p *Page) surroundingsOf(ctx context.Context, t *target) (*protocol.Surroundings, error) {
	around, err := protocol.Context.Call(ctx, p.tab, t.frame(), t.locator)
	if err != nil {
		return nil, t.refuse(err)
	}
	return &around, nil
}

// Describe gathers what the owner needs to decide: each step, and the form's values.
func (p *Plan) Describe(ctx context.Context) ([]gate.Detail, error) {
	return withLock(ctx, p.page, func() ([]gate.Detail, error) {
		steps, err := p.describeSteps(ctx)
		if err != nil {
			return nil, err
		}
		for _, act := range p.actions {
			if act.target != nil && act.effect > effect.None {
				if act.around, err = p.page.surroundingsOf(ctx, act.target); err != nil {
					return nil, err
				}
				steps = appendNew(steps, act.describeTarget(p.written(len(p.actions)))...)
			}
		}
		return append(steps, p.noteRepeat()...), nil
	})
}

// appendNew leaves out what an earlier step of the same form has already listed.
func appendNew(details []gate.Detail, more ...gate.Detail) []gate.Detail {
	earlier := map[gate.Detail]bool{}
	for _, detail := range details {
		earlier[detail] = true
	}
	return append(details, slices.DeleteFunc(more, func(detail gate.Detail) bool { return earlier[detail] })...)
}

func (p *Plan) describeSteps(ctx context.Context) ([]gate.Detail, error) {
	written := make([]string, len(p.actions))
	err := concurrently(len(p.actions), func(i int) (err error) {
		if p.actions[i].written != "" {
			written[i], err = p.page.Redact(ctx, p.actions[i].written)
		}
		return err
	})
	var details []gate.Detail
	for i, act := range p.actions {
		label := "Text"
		if len(p.actions) > 1 {
			details = append(details, gate.Detail{Label: fmt.Sprintf("Step %d", i+1), Value: act.summary})
			label = fmt.Sprintf("Step %d text", i+1)
		}
		if written[i] != "" {
			details = append(details, gate.Detail{Label: label, Value: written[i], FromCaller: true})
		}
		details = append(details, act.details...)
	}
	return details, err
}

// written returns the keys of the elements that the first count actions act on.
func (p *Plan) written(count int) map[string]bool {
	keys := map[string]bool{}
	for _, act := range p.actions[:count] {
		if act.target != nil && (act.effect == effect.None || act.target.facts.Edit == "") {
			keys[act.target.facts.Key] = true
		}
	}
	return keys
}

func (act *action) describeTarget(written map[string]bool) []gate.Detail {
	var details []gate.Detail
	add := func(label, value string) {
		if value != "" {
			details = append(details, gate.Detail{Label: label, Value: value})
		}
	}
	facts := act.target.facts
	if facts.Name != clip.Ellipsis(facts.Name, longestName) {
		add("Its whole name", facts.Name)
	}
	add("Link", facts.Href)
	add("In the row", facts.Row)
	add("In the dialog", facts.Dialog)
	if !act.showsForm() {
		return details
	}
	if facts.Form != nil {
		add("Form goes to", strings.ToUpper(facts.Form.Method)+" "+facts.Form.Action)
	} else if facts.Row == "" && facts.Dialog == "" && act.around.Text != "" {
		details = append(details, gate.Detail{Label: "Next to it", Value: act.around.Text, Steady: act.around.SteadyText})
	}
	// Labels come from the page, so they are quoted to keep them apart from Bridge's own.
	for _, f := range act.around.Fields {
		label := fmt.Sprintf("Field %q", clip.Ellipsis(f.Label, longestName))
		if f.Hidden {
			label = "Hidden f" + label[1:]
		}
		if !written[f.Key] {
			add(label, f.Value)
		}
	}
	return details
}

func (p *Plan) noteRepeat() []gate.Detail {
	act := p.riskiest()
	if !act.effect.Sensitive() || act.around == nil {
		return nil
	}
	p.signature = fmt.Sprint(p.Summary(""), act.target.facts.Row)
	for _, f := range act.around.Fields {
		p.signature += "\n" + f.Value
	}
	for _, other := range p.actions {
		p.signature += "\n" + other.written
	}
	if p.signature != p.page.lastSensitive {
		return nil
	}
	return []gate.Detail{{Label: "Repeat", Value: "You have just allowed the same action with the same values."}}
}
