package act

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/snapshot"
	"bridge/internal/gate"
)

func changed(what string) error {
	return errors.New(what + " changed after the owner was asked; take a new snapshot and ask again")
}

// Recheck fails if anything that the owner was shown has changed.
func (p *Plan) Recheck(ctx context.Context) error {
	_, err := inTurn(ctx, p.page, func() (struct{}, error) {
		return struct{}{}, together(len(p.moves), func(i int) error { return p.recheck(ctx, p.moves[i]) })
	})
	return err
}

func (p *Plan) recheck(ctx context.Context, m *move) error {
	if m.stands != nil {
		return m.stands()
	}
	if m.target == nil {
		return nil
	}
	how := directly
	if m == p.moves[0] {
		how = m.target.aiming.Means
	}
	now, err := p.page.look(ctx, *m.target, how)
	switch {
	case err != nil:
		return err
	case now.facts.Stamp != m.target.facts.Stamp:
		return changed("the control, or where it leads,")
	case now.facts.RowStamp != m.target.facts.RowStamp:
		return changed("its row")
	case m.around == nil:
		return nil
	}
	around, err := p.page.surroundingsOf(ctx, now)
	switch {
	case err != nil:
		return err
	case !slices.EqualFunc(around.Fields, m.around.Fields, func(a, b field) bool { return a.Label == b.Label && a.Stamp == b.Stamp }):
		return changed("a value in its form")
	case m.amountsDiffer(around):
		return changed("an amount on the page")
	case m.effect.Sensitive() && around.TextStamp != m.around.TextStamp:
		return changed("the text around it")
	}
	return nil
}

func (m *move) amountsDiffer(now *surroundings) bool {
	return now.NearbyAmountsStamp != m.around.NearbyAmountsStamp || m.effect == effect.Pay && now.AmountsStamp != m.around.AmountsStamp
}

// recheckMidway guards a sensitive move that follows others. Those have changed the page on
// purpose, so only what they had no business changing is compared.
func (p *Plan) recheckMidway(ctx context.Context, i int) error {
	m := p.moves[i]
	if !m.effect.Sensitive() || m.around == nil {
		return nil
	}
	around, err := p.page.surroundingsOf(ctx, m.target)
	if err != nil {
		return err
	}
	if m.amountsDiffer(around) {
		return changed("an amount on the page")
	}
	return p.compareFields(i, around.Fields)
}

// compareFields fails unless the form of move i holds what the prompt showed: its fields, and the steps' texts.
func (p *Plan) compareFields(i int, now []field) error {
	m, written := p.moves[i], p.written(i)
	given, toggled := map[string]bool{}, map[string]bool{}
	scripted, choseRadio := false, false
	for _, earlier := range p.moves[:i] {
		t := earlier.target
		switch {
		case t == nil || earlier.passive:
		case earlier.gives:
			given[t.facts.Key] = true
		case earlier.effect.Sensitive():
			// It may have sent the values so far, and cleared them.
			clear(given)
			clear(toggled)
			scripted = true
		default:
			if !earlier.presses && t.facts.Type == "checkbox" {
				toggled[t.facts.Key] = !toggled[t.facts.Key]
			}
			// A widget that is not a native field keeps its value in a hidden one.
			scripted = scripted || t.facts.Tag != "input" || t.facts.Role == "combobox"
			choseRadio = choseRadio || t.facts.Type == "radio" || t.facts.Tag != "input"
		}
	}
	shown, values := map[string]field{}, map[[2]string]bool{}
	for _, f := range m.around.Fields {
		shown[f.Key], values[[2]string{f.Label, f.Stamp}] = f, true
	}
	for _, f := range now {
		before, listed := shown[f.Key]
		switch {
		case given[f.Key] && (f.Kept == "altered" || f.Kept == "rejected"), toggled[f.Key] && f.Stamp == before.Stamp:
			return gate.WithDetail(errors.New("the page did not keep the value of an earlier step, which is what the owner approved; "+
				"check the field, and ask again for the rest"), snapshot.Untrusted(strconv.Quote(clip(f.Label, longestName))))
		case written[f.Key], f.Stamp == before.Stamp, f.Radio && choseRadio, f.Backing && (before.Loose || f.Copy || scripted):
		case listed, m.target.facts.Form != nil && !f.Empty && !f.Loose && !values[[2]string{f.Label, f.Stamp}]:
			return changed("a field that the steps did not fill")
		}
	}
	return nil
}
