package act

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/gate"
)

// field is one value of the form around a target. Value is redacted; Stamp changes when the real value does.
type field struct {
	Key, Label, Value, Stamp string
	Hidden, Radio, Empty     bool
	// Backing is true if only scripts fill it; Loose, if they may at any time, as with a token;
	// and Copy, if it repeats a visible field.
	Backing, Loose, Copy bool
	// Kept is as outcome.Value, for the last value that the agent gave it.
	Kept string
}

// surroundings is what the owner sees around a target, and what must not change while they decide.
type surroundings struct {
	Fields                                      []field
	Text                                        string
	TextStamp, NearbyAmountsStamp, AmountsStamp string
}

func (p *Page) surroundingsOf(ctx context.Context, t *target) (*surroundings, error) {
	around := &surroundings{}
	if err := p.tab.Page(ctx, t.frame(), "context", t.aiming, around); err != nil {
		return nil, t.refuse(err)
	}
	return around, nil
}

// Describe gathers what the owner needs to decide: each step, and the form's values.
func (p *Plan) Describe(ctx context.Context) ([]gate.Detail, error) {
	return inTurn(ctx, p.page, func() ([]gate.Detail, error) {
		steps, err := p.describeSteps(ctx)
		if err != nil {
			return nil, err
		}
		for _, m := range p.moves {
			if m.target != nil && m.effect > effect.None {
				if m.around, err = p.page.surroundingsOf(ctx, m.target); err != nil {
					return nil, err
				}
				steps = appendNew(steps, m.describeTarget(p.written(len(p.moves)))...)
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
	written := make([]string, len(p.moves))
	err := together(len(p.moves), func(i int) (err error) {
		if p.moves[i].written != "" {
			written[i], err = p.page.Redact(ctx, p.moves[i].written)
		}
		return err
	})
	var details []gate.Detail
	for i, m := range p.moves {
		label := "Text"
		if len(p.moves) > 1 {
			details = append(details, gate.Detail{Label: fmt.Sprintf("Step %d", i+1), Value: m.will})
			label = fmt.Sprintf("Step %d text", i+1)
		}
		if written[i] != "" {
			details = append(details, gate.Detail{Label: label, Value: written[i], FromCaller: true})
		}
		details = append(details, m.details...)
	}
	return details, err
}

// written returns the keys of the elements that the first count moves act on.
func (p *Plan) written(count int) map[string]bool {
	keys := map[string]bool{}
	for _, m := range p.moves[:count] {
		if m.target != nil && (m.effect == effect.None || m.target.facts.Edit == "") {
			keys[m.target.facts.Key] = true
		}
	}
	return keys
}

func (m *move) describeTarget(written map[string]bool) []gate.Detail {
	var details []gate.Detail
	add := func(label, value string) {
		if value != "" {
			details = append(details, gate.Detail{Label: label, Value: value})
		}
	}
	facts := m.target.facts
	if facts.Name != clip(facts.Name, longestName) {
		add("Its whole name", facts.Name)
	}
	add("Link", facts.Href)
	add("In the row", facts.Row)
	add("In the dialog", facts.Dialog)
	if !m.effect.Sensitive() {
		return details
	}
	if facts.Form != nil {
		add("Form goes to", strings.ToUpper(facts.Form.Method)+" "+facts.Form.Action)
	} else if facts.Row == "" && facts.Dialog == "" && m.around.Text != facts.Name {
		add("Next to it", m.around.Text)
	}
	// Labels come from the page, so they are quoted to keep them apart from Bridge's own.
	for _, f := range m.around.Fields {
		label := fmt.Sprintf("Field %q", clip(f.Label, longestName))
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
	m := p.gravest()
	if !m.effect.Sensitive() || m.around == nil {
		return nil
	}
	p.signature = fmt.Sprint(p.Summary(""), m.target.facts.Row)
	for _, f := range m.around.Fields {
		p.signature += "\n" + f.Value
	}
	for _, other := range p.moves {
		p.signature += "\n" + other.written
	}
	if p.signature != p.page.lastSensitive {
		return nil
	}
	return []gate.Detail{{Label: "Repeat", Value: "You have just allowed the same action with the same values."}}
}
