package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
	"bridge/internal/clip"
	"bridge/internal/gate"
)

// A script that has read a form's data sends it within this time.
const sendingLimit = 2 * time.Second

var errFormChanged = errors.New("the page changed the form after the owner saw it, so Bridge stopped it from being sent; " +
	"repeat the action to ask them again, or call browser_takeover if the page does so every time")

// Using one of these sets a value, so the form is meant to change.
var choiceRoles = []string{"checkbox", "radio", "switch", "option", "menuitemcheckbox", "menuitemradio"}

// showsForm reports whether a prompt for the action lists the values around it, which must then stay as shown.
// Any button of a form may send it from a script.
func (act *action) showsForm() bool {
	return act.effect.Sensitive() || act.effect == effect.Unclassed && act.target != nil && act.target.facts.Form != nil
}

// sendsForm reports whether the action must find its form as the owner saw it.
func (act *action) sendsForm() bool {
	if !act.sendsAsIs || !act.showsForm() {
		return false
	}
	facts := act.target.facts
	chooses := slices.Contains(choiceRoles, facts.Role) || facts.Type == "checkbox" || facts.Type == "radio"
	return !chooses || act.pressesKey && facts.Form != nil && !facts.Scripted
}

func (p *Page) noteEditing(act *action) {
	switch {
	case act.passive:
	case act.target != nil && act.target.facts.Edit != "" && (act.setsValue || act.pressesKey) && !act.effect.Sensitive():
		p.editing = act
	case act.target == nil || p.editing != nil && act.target.facts.Key != p.editing.target.facts.Key || act.effect.Sensitive():
		p.editing = nil
	}
}

// commitBefore takes the focus from the field that the agent last typed in, if the next action is about to do so anyway.
// Many fields only then settle on their value. It reports whether it tried.
func (p *Page) commitBefore(ctx context.Context, next *action) bool {
	edit := p.editing
	if edit == nil || next.target == nil || next.target.facts.Key == edit.target.facts.Key {
		return false
	}
	// A field's own suggestions go when it loses the focus.
	if role := next.target.facts.Role; role == "option" || role == "menuitem" {
		return false
	}
	p.editing = nil
	args := protocol.CommitArgs{Field: edit.target.facts.Key}
	if next.target.frame() == edit.target.frame() {
		args.Next = next.target.locator
	}
	// Committing is part of the typing, so its writes are the typing's.
	r := &run{page: p, thorough: true}
	err := r.guarded(ctx, edit, func(ctx context.Context) error { return runOp(ctx, r, edit.target, protocol.Commit, args, nil) })
	// Any other failure leaves the form as it is, and that is what the owner is then shown.
	if errors.Is(err, errNotKept) {
		p.activity.update(func() { p.activity.note(fmt.Sprintf("Once the field lost the focus, %v.", err)) })
	}
	return true
}

// formChange is a change that the page made to a form while it handled an approved action.
type formChange struct {
	// what names the changed part. It is page text.
	what    string
	at      time.Time
	stopped bool
	// wrote is true if the action had sent a request before, which may have carried the form.
	wrote bool
}

func (c *formChange) err() error {
	switch {
	case !c.stopped:
		return unknown(errors.New("the page changed the form after the owner saw it, and a script may have sent it so"))
	case c.wrote:
		return unknown(errors.New("the page sent a request and then changed the form, so Bridge stopped it from sending more"))
	}
	return errFormChanged
}

func (a *activity) onForm(e protocol.FormChange) {
	what := clip.Ellipsis(e.What, longestName)
	if e.Kind == "undone" {
		a.note("The page did not keep the value that you gave this field:\n" + snapshot.Untrusted(what))
		return
	}
	a.form.what, a.form.at, a.form.stopped = what, time.Now(), a.form.stopped || e.Kind == "stopped"
}

// carriesChangedForm reports whether a write that is about to leave must be stopped, since it may carry the changed form.
func (a *activity) carriesChangedForm() (carries bool) {
	a.update(func() {
		c := &a.form
		carries = time.Since(c.at) < sendingLimit
		c.stopped, c.wrote = c.stopped || carries, c.wrote || !carries
	})
	return carries
}

// checkForm fails if the action that has just run found its form changed.
func (a *activity) checkForm(ctx context.Context) error {
	// The request that carries the form may be reported a little after the change.
	a.await(ctx, sendingLimit, func(s *tabState) bool { return s.form.what == "" || s.form.stopped })
	a.mu.Lock()
	defer a.mu.Unlock()
	change := a.form
	if change.what == "" {
		return nil
	}
	a.form = formChange{}
	return gate.WithDetail(change.err(), snapshot.Untrusted(change.what))
}

// noteForm reports a form that was stopped after its action had replied.
func (d *tabState) noteForm() {
	if d.form.stopped {
		d.note(fmt.Sprintf("After your last action, %v.\n%s", d.form.err(), snapshot.Untrusted(d.form.what)))
		d.form = formChange{}
	}
}
