package act_test

import (
	"context"
	"errors"
	"maps"
	"testing"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/wire"
)

func TestDoneActions(t *testing.T) {
	scenario(t, "what changed comes with the input's own reply", func(f *fixture) {
		f.reacts(func() { f.status = "Two items" })
		reads, start := len(f.Calls("read")), time.Now()
		f.says(f.done(f.run(click(details))), "Clicked e1.", "Two items")
		f.lists(f.input(), clicked)
		f.equal(len(f.Calls("read")), reads)
		f.took(start, 0)
	})
	scenario(t, "no change is said to be unconfirmed", func(f *fixture) {
		f.says(f.done(f.run(click(details))), "the effect is unconfirmed")
		f.lacks(f.done(f.run(act.Step{Action: "hover", Ref: details})), "unconfirmed")
	})
	scenario(t, "a double click", func(f *fixture) {
		f.done(f.run(act.Step{Action: "click", Ref: details, Double: true}))
		f.lists(f.input(), clicked, clicked)
	})
	scenario(t, "a click that was stopped is aimed once more", func(f *fixture) {
		f.reacts(func() { f.outcome["blocked"] = len(f.Calls("input")) == 1 })
		f.done(f.run(click(details)))
		f.lists(f.input(), clicked, clicked)
	})
	scenario(t, "with no debugger the page script clicks", func(f *fixture) {
		f.onInput = func() error { f.outcome["delivered"] = false; return driver.ErrNoDebugger }
		f.reply("do.pointer", func(object) (any, error) { f.outcome["delivered"] = true; return nil, nil })
		f.says(f.done(f.run(click(details))), "not trusted input")
		f.equal(len(f.Calls("do.pointer")), 1)
	})
	scenario(t, "an invalid form is reported", func(f *fixture) {
		f.outcome["invalid"] = "City is required"
		f.says(f.done(f.approve(f.plan(click(save)))), "does not accept one of its values", "City is required")
	})
	scenario(t, "a popup is reported", func(f *fixture) {
		f.reacts(func() { f.Popup("https://other.test") })
		f.says(f.done(f.run(click(details))), "opened a new tab")
	})
	scenario(t, "a page that cannot be read afterwards", func(f *fixture) {
		f.reply("read", func(object) (any, error) { return nil, errors.New("it crashed") })
		f.says(f.done(f.approve(f.plan(click(pay)))), "Clicked e2.", "cannot be read now: it crashed")
	})
	scenario(t, "scrolling says where it ended", func(f *fixture) {
		for moved, says := range map[bool]string{true: "Scrolled to 600 of 900 px.", false: "Nothing scrolled"} {
			f.Answer("do.scroll", object{"moved": moved, "position": 600, "end": 900})
			f.says(f.done(f.run(act.Step{Action: "scroll"})), says)
		}
		f.equal(f.last("do.scroll")["direction"], "down")
	})
}

func TestFailedActions(t *testing.T) {
	for says, outcome := range map[string]object{
		"the input was stopped":        {"blocked": true},
		"Bridge held the form back":    {"held": true},
		"did not keep the value given": {"value": "rejected"},
	} {
		scenario(t, says, func(f *fixture) {
			maps.Copy(f.outcome, outcome)
			_, err := f.run(typeIn(name, "x"))
			f.failed(err, says)
		})
	}
	scenario(t, "the debugger went before the input", func(f *fixture) {
		f.onInput = func() error { f.outcome["delivered"] = false; return &wire.Error{Message: "detached"} }
		_, err := f.run(click(details))
		f.failed(err, "withdrew its debugger")
	})
	scenario(t, "later steps are not tried", func(f *fixture) {
		f.reply("do.select", func(object) (any, error) { return nil, &wire.Error{Code: "refused", Message: "no such option"} })
		_, err := f.run(click(details), choose(size, "XXL"), typeIn(name, "x"))
		f.failed(err, "1 of 3 steps were done", "no such option")
		f.lists(f.input(), clicked)
	})
}

func TestAnUnknownOutcomeIsNeverRepeated(t *testing.T) {
	scenario(t, "the page did not report the input", func(f *fixture) {
		f.outcome = object{"watched": true}
		_, err := f.run(click(details))
		f.unknown(err, "did not report it")
		f.lists(f.input(), clicked)
	})
	scenario(t, "the connection was lost", func(f *fixture) {
		f.reply("settle", func(object) (any, error) { return nil, errors.New("the browser has gone") })
		_, err := f.approve(f.plan(click(pay)))
		f.unknown(err, "the browser has gone")
		f.lists(f.input(), clicked)
	})
}

func TestAccessThatEnds(t *testing.T) {
	paused := errors.New("the owner paused")
	during := func(f *fixture, cause error) error {
		ctx, end := context.WithCancelCause(f.t.Context())
		defer end(nil)
		f.reacts(func() { end(cause) })
		_, err := f.plan(click(pay)).Run(ctx, true)
		return err
	}
	scenario(t, "by the owner", func(f *fixture) { f.unknown(during(f, paused), "the owner paused") })
	scenario(t, "as the click leaves the site", func(f *fixture) { f.ok(during(f, act.ErrOutside)) })
	scenario(t, "as the click closes the tab", func(f *fixture) { f.ok(during(f, act.ErrClosed)) })
	scenario(t, "before the action", func(f *fixture) {
		ctx, end := context.WithCancelCause(f.t.Context())
		end(paused)
		_, err := f.plan(click(pay)).Run(ctx, true)
		f.failed(err, "the owner paused")
		f.lists(f.input())
	})
}
