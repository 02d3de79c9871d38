package act

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"bridge/internal/browser/effect"
)

const (
	mostValues = 100
	// How long a list may take to show an option, in milliseconds: once opened, and once searched.
	openLimitMS   = 300
	searchLimitMS = 3000
)

func (p planner) choose(ctx context.Context, step Step) (*move, error) {
	if len(step.Values) == 0 || len(step.Values) > mostValues {
		return nil, fmt.Errorf("values must name from 1 to %d options", mostValues)
	}
	t, err := p.aim(ctx, step.Ref, asField)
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
	m := &move{
		will: "Choose an option in " + t.described(), did: "Chose in " + t.label + ".",
		target: t, written: strings.Join(step.Values, ", "), quiet: native, gives: native,
	}
	for _, value := range step.Values {
		m.effect = max(m.effect, effect.OfOption(t.facts.Control, value))
	}
	// Opening a scripted list is a click, so one that names an effect asks like a click.
	if opening := effect.OfClick(t.facts.Control); !native && opening > effect.Unclassed {
		m.effect = max(m.effect, opening)
	}
	m.do = func(ctx context.Context, r *run, t *target) error {
		if native {
			return r.direct(ctx, t, "do.select", map[string]any{"values": step.Values}, nil)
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
	return m, nil
}

// chooseScripted picks an option of an ARIA list as a person would: open it, search it, click.
func (r *run) chooseScripted(ctx context.Context, list target, value string) error {
	shown := func(limitMS int) (found bool, err error) {
		err = r.page.tab.Page(ctx, list.frame(), "option.await", map[string]any{"ref": list.aiming.Ref, "option": value, "ms": limitMS}, &found)
		return found, err
	}
	current, err := r.page.look(ctx, list, asField)
	if err != nil {
		return err
	}
	if err := r.page.tab.Page(ctx, list.frame(), "option.others", list.aiming, nil); err != nil {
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
			if current, err = r.page.look(ctx, list, asField); err == nil {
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
	list.aiming.Option, list.aiming.Means = &value, byPointer
	option, err := r.page.look(ctx, list, byPointer)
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
