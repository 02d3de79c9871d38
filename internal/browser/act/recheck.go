package act

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
	"bridge/internal/clip"
	"bridge/internal/gate"
)

func changed(what string) error {
	return errors.New(what + " changed after the owner was asked; take a new snapshot and ask again")
}

// Recheck fails if anything that the owner was shown has changed.
func (p *Plan) Recheck(ctx context.Context) error {
	_, err := withLock(ctx, p.page, func() (struct{}, error) {
		return struct{}{}, concurrently(len(p.actions), func(i int) error { return p.recheck(ctx, p.actions[i]) })
	})
	return err
}

func (p *Plan) recheck(ctx context.Context, act *action) error {
	if act.stillValid != nil {
		return act.stillValid()
	}
	if act.target == nil {
		return nil
	}
	how := protocol.ViaScript
	if act == p.actions[0] {
		how = act.target.via
	}
	now, err := p.page.look(ctx, *act.target, how)
	switch {
	case err != nil:
		return err
	case now.facts.Stamp != act.target.facts.Stamp:
		return changed("the control, or where it leads,")
	case now.facts.RowStamp != act.target.facts.RowStamp:
		return changed("its row")
	case act.around == nil:
		return nil
	}
	around, err := p.page.surroundingsOf(ctx, now)
	switch {
	case err != nil:
		return err
	case !slices.EqualFunc(around.Fields, act.around.Fields, func(a, b protocol.Field) bool { return a.Label == b.Label && a.Stamp == b.Stamp }):
		return changed("a value in its form")
	case act.amountsDiffer(around):
		return changed("an amount on the page")
	case act.effect.Sensitive() && around.TextStamp != act.around.TextStamp:
		return changed("the text around it")
	}
	return nil
}

func (act *action) amountsDiffer(now *protocol.Surroundings) bool {
	return now.NearbyAmountsStamp != act.around.NearbyAmountsStamp || act.effect == effect.Pay && now.AmountsStamp != act.around.AmountsStamp
}

// recheckMidway guards a sensitive action that follows others. Those have changed the page on
// purpose, so only what they had no business changing is compared.
func (p *Plan) recheckMidway(ctx context.Context, i int) error {
	act := p.actions[i]
	if !act.showsForm() || act.around == nil {
		return nil
	}
	around, err := p.page.surroundingsOf(ctx, act.target)
	if err != nil {
		return err
	}
	if act.amountsDiffer(around) {
		return changed("an amount on the page")
	}
	return p.compareFields(i, around.Fields)
}

// compareFields fails unless the form of action i holds what the prompt showed: its fields, and the steps' texts.
func (p *Plan) compareFields(i int, now []protocol.Field) error {
	act, written := p.actions[i], p.written(i)
	given, toggled := map[string]bool{}, map[string]bool{}
	scripted, choseRadio := false, false
	for _, earlier := range p.actions[:i] {
		t := earlier.target
		switch {
		case t == nil || earlier.passive:
		case earlier.setsValue:
			given[t.facts.Key] = true
		case earlier.editsValue && !earlier.effect.Sensitive():
			// The prompt listed the key, not the text that it leaves.
			written[t.facts.Key] = true
			delete(given, t.facts.Key)
			scripted = scripted || t.facts.Tag != "input" || t.facts.Role == "combobox"
		case earlier.effect.Sensitive():
			// It may have sent the values so far, and cleared them.
			clear(given)
			clear(toggled)
			scripted = true
		default:
			if !earlier.pressesKey && t.facts.Type == "checkbox" {
				toggled[t.facts.Key] = !toggled[t.facts.Key]
			}
			// A widget that is not a native field keeps its value in a hidden one.
			scripted = scripted || t.facts.Tag != "input" || t.facts.Role == "combobox"
			choseRadio = choseRadio || t.facts.Type == "radio" || t.facts.Tag != "input"
		}
	}
	shown, values := map[string]protocol.Field{}, map[[2]string]bool{}
	for _, f := range act.around.Fields {
		shown[f.Key], values[[2]string{f.Label, f.Stamp}] = f, true
	}
	for _, f := range now {
		before, listed := shown[f.Key]
		switch {
		case given[f.Key] && (f.Kept == protocol.Altered || f.Kept == protocol.Rejected), toggled[f.Key] && f.Stamp == before.Stamp:
			return gate.WithDetail(errors.New("the page did not keep the value of an earlier step, which is what the owner approved; "+
				"check the field, and ask again for the rest"), snapshot.Untrusted(strconv.Quote(clip.Ellipsis(f.Label, longestName))))
		case written[f.Key], f.Stamp == before.Stamp, f.Radio && choseRadio, f.Backing && (before.Loose || f.Copy || scripted):
		case listed, act.target.facts.Form != nil && !f.Empty && !f.Loose && !values[[2]string{f.Label, f.Stamp}]:
			return changed("a field that the steps did not fill")
		}
	}
	return nil
}
