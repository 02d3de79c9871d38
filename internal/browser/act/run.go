package act

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/snapshot"
)

// Report is what an agent is told after a call.
type Report struct {
	// Account is Bridge's own; Reading is the page's part, which may have to be withheld.
	Account string
	Reading snapshot.Reading
	// Repeat is true if a sensitive action repeated the one before it, with the same values.
	Repeat bool
}

// run is a plan being carried out.
type run struct {
	page *Page
	// maySubmit and thorough belong to the current action. A thorough action waits for its requests.
	maySubmit, thorough bool
	// asShown holds the action's form to what the owner saw. opensChooser is set for the click of an upload.
	asShown, opensChooser bool
	// armed is true while the guard that planning started is still in place, and final during the plan's last input.
	armed, final bool
	// reading is what changed, if it came with the last input. It is outdated if there was waiting after.
	reading  *snapshot.Reading
	outdated bool
	// refused is true once a write of the current action was not let go.
	refused bool
	lines   []string
	notes   []string
}

func (r *run) note(text string) {
	if len(r.notes) == 0 || r.notes[len(r.notes)-1] != text {
		r.notes = append(r.notes, text)
	}
}

// Run carries the plan out, and stops at the first action that fails. asked says whether the owner saw it.
func (p *Plan) Run(ctx context.Context, asked bool) (Report, error) {
	return withLock(ctx, p.page, func() (Report, error) {
		r := &run{page: p.page, armed: !asked && p.armedIn > 0 && p.armedIn == p.page.calls-1}
		repeat := p.signature != "" && p.signature == p.page.lastSensitive
		for i, act := range p.actions {
			r.maySubmit, r.thorough = asked && act.effect > effect.None || act.effect == effect.Search, act.effect.Sensitive() || asked && act.showsForm()
			r.asShown, act.approved = asked && act.sendsForm(), asked
			r.final, r.outdated = i == len(p.actions)-1, false
			if err := p.runAction(ctx, r, i); err != nil {
				if len(p.actions) > 1 {
					err = fmt.Errorf("%d of %d steps were done, and the next failed: %w", i, len(p.actions), err)
				}
				return Report{}, err
			}
			r.armed = false
			r.lines = append(r.lines, act.result)
			if r.refused && !r.final {
				r.note(fmt.Sprintf("%d of %d steps were done. The others were not, since a write was not sent.", i+1, len(p.actions)))
				break
			}
		}
		if p.signature != "" {
			p.page.lastSensitive = p.signature
		}
		report := r.report(ctx, p.actions[len(p.actions)-1].quiet)
		report.Repeat = repeat
		return report, nil
	})
}

func (p *Plan) runAction(ctx context.Context, r *run, i int) error {
	act := p.actions[i]
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if i > 0 {
		if act.showsForm() {
			p.page.commitBefore(ctx, act)
		}
		if err := p.recheckMidway(ctx, i); err != nil {
			return err
		}
	}
	p.page.noteEditing(act)
	if err := r.guarded(ctx, act, func(ctx context.Context) error { return act.do(ctx, r, act.target) }); err != nil || act.passive {
		return err
	}
	return p.page.activity.checkForm(ctx)
}

// report reads what changed. The actions are done by now, so nothing here can turn into a failure.
func (r *run) report(ctx context.Context, quiet bool) Report {
	activity := r.page.activity
	if !activity.await(ctx, downloadLimit, func(d *tabState) bool { return d.downloading == 0 }) && ctx.Err() == nil {
		activity.update(func() { activity.downloading = 0 })
		r.note("A download has started; a later reply will say where it was saved.")
	}
	reading, err := r.changes(ctx)
	notes := activity.takeNotes()
	switch {
	case errors.Is(err, errDialog):
		r.note("A dialog is open; answer it with browser_dialog.\n" + activity.describeDialog())
	case err != nil:
		r.note(fmt.Sprintf("The page cannot be read now: %v.", err))
	case activity.check(func(d *tabState) bool { return d.open > 0 }):
		r.note("The page is still waiting for its server; call browser_wait for the result.")
	case reading.Text == "" && !quiet && len(notes) == 0:
		r.note("Nothing visible has changed, so the effect is unconfirmed.")
	}
	lines := append([]string{strings.Join(r.lines, " ")}, r.notes...)
	return Report{Account: strings.Join(append(lines, notes...), "\n"), Reading: reading}
}

func (r *run) changes(ctx context.Context) (snapshot.Reading, error) {
	if r.reading != nil && !r.outdated {
		return *r.reading, nil
	}
	reading, err := r.page.read(ctx, func() (snapshot.Reading, error) { return r.page.view.Changes(ctx, r.page.tab) })
	if r.reading != nil {
		reading.Text = strings.TrimSpace(r.reading.Text + "\n" + reading.Text)
		reading.Instructions = append(reading.Instructions, r.reading.Instructions...)
	}
	return reading, err
}
