package act

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
)

const (
	mostValues = 100
	// How long a list may take to show an option, in milliseconds: once opened, and once searched.
	openLimitMS   = 300
	searchLimitMS = 3000
)

func (p planner) choose(ctx context.Context, step Step) (*action, error) {
	if len(step.Values) == 0 || len(step.Values) > mostValues {
		return nil, fmt.Errorf("values must name from 1 to %d options", mostValues)
	}
	t, err := p.aim(ctx, step.Ref, protocol.ViaField)
	if err != nil {
		return nil, err
	}
	native := t.facts.Tag == "select"
	switch {
	case t.facts.Secret != "":
		return nil, t.refuseSecret()
	case t.facts.Edit != "" && t.facts.Role != "combobox" && t.facts.Popup != "listbox":
		return nil, t.refuse(errors.New("it takes text; use browser_type"))
	case !native && (t.facts.Submits || t.facts.Href != "" || t.facts.Role != "combobox" && t.facts.Role != "listbox" && t.facts.Popup != "listbox"):
		return nil, t.refuse(errors.New("it is not a list of options; use browser_click"))
	case native && !t.facts.Multiple && len(step.Values) > 1:
		return nil, t.refuse(errors.New("it takes one option; give one value"))
	}
	act := &action{
		summary: "Choose an option in " + t.described(), result: "Chose in " + t.label + ".",
		target: t, written: strings.Join(step.Values, ", "), quiet: native, setsValue: native,
	}
	for _, value := range step.Values {
		act.effect = max(act.effect, effect.OfOption(t.facts.Control, value))
	}
	// Opening a scripted list is a click, so one that names an effect asks like a click.
	if opening := effect.OfClick(t.facts.Control); !native && opening > effect.Unclassed {
		act.effect = max(act.effect, opening)
	}
	act.do = func(ctx context.Context, r *run, t *target) error {
		if native {
			return runOp(ctx, r, t, protocol.Select, protocol.SelectArgs{Arming: r.arming(t), Values: step.Values}, nil)
		}
		// Choosing takes several inputs, and only the state after all of them is news.
		r.final = false
		for _, value := range step.Values {
			if err := r.chooseScripted(ctx, *t, value); err != nil {
				return err
			}
		}
		return nil
	}
	return act, nil
}

// chooseScripted picks an option of an ARIA list as a person would: open it, search it, click.
func (r *run) chooseScripted(ctx context.Context, list target, value string) error {
	wanted := protocol.Locator{Ref: list.locator.Ref, Option: &value}
	shown := func(limitMS int) (bool, error) {
		return protocol.AwaitOption.Call(ctx, r.page.tab, list.frame(), protocol.AwaitOptionArgs{Locator: wanted, MS: limitMS})
	}
	current, err := r.page.look(ctx, list, protocol.ViaField)
	if err != nil {
		return err
	}
	if _, err := protocol.NoteOtherLists.Call(ctx, r.page.tab, list.frame(), list.locator); err != nil {
		return list.refuse(err)
	}
	if current.facts.Role != "listbox" && current.facts.Expanded != "true" {
		if err := r.point(ctx, current, 1); err != nil {
			return err
		}
	}
	searchable := current.facts.Edit == "line" && !current.facts.ReadOnly
	found, err := shown(openLimitMS)
	if err == nil && !found {
		if searchable {
			if current, err = r.page.look(ctx, list, protocol.ViaField); err == nil {
				err = r.typeInto(ctx, current, value)
			}
		}
		if err == nil {
			_, err = shown(searchLimitMS)
		}
	}
	if err != nil {
		return err
	}
	list.locator, list.via = wanted, protocol.ViaPointer
	option, err := r.page.look(ctx, list, protocol.ViaPointer)
	switch {
	case err != nil:
		return err
	case option.facts.Submits || option.facts.Href != "":
		return option.refuse(errors.New("that option is a link or a submit button; take a snapshot and click it"))
	case option.facts.Selected && current.facts.Multiple:
		return nil
	}
	return r.point(ctx, option, 1)
}
