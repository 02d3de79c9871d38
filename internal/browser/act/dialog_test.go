package act_test

import (
	"context"
	"strings"
	"testing"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/snapshot"
)

func (f *fixture) openDialog(kind, message string) {
	f.Emit("dialog", object{"open": true, "type": kind, "message": message})
}

func (f *fixture) planAnswer(accept bool, text string) *act.Plan {
	f.t.Helper()
	plan, err := f.page.PlanDialog(accept, text)
	f.ok(err)
	return plan
}

func TestDialogs(t *testing.T) {
	scenario(t, "one that a click opens blocks the page until it is answered", func(f *fixture) {
		f.reacts(func() { f.openDialog("confirm", "Are you sure?") })
		f.Handle("read", func(ctx context.Context, _ drivertest.Call) (any, error) {
			<-ctx.Done()
			return nil, context.Cause(ctx)
		})
		f.says(f.done(f.run(click(details))), "Clicked e1.", "A dialog is open", `confirm "Are you sure?"`)
		_, err := f.page.Snapshot(f.t.Context(), snapshot.Options{})
		f.failed(err, "browser_dialog")
		f.lacks(err.Error(), "Are you sure?")
		_, err = f.page.PlanNavigation(f.t.Context(), shop, shop)
		f.failed(err, "browser_dialog")

		f.reply("read", func(object) (any, error) { return f.read(), nil })
		f.says(f.done(f.planAnswer(false, "").Run(f.t.Context(), false)), "Dismissed the dialog.")
		f.equal(f.last("dialog")["accept"] == true, false)
		f.says(f.done(f.page.Snapshot(f.t.Context(), snapshot.Options{})), "Ready")
	})
	scenario(t, "accepting shows the question and sends the text", func(f *fixture) {
		f.openDialog("prompt", "Your name?")
		plan := f.planAnswer(true, "Ada")
		f.lists(f.prompt(plan), "Text: Ada", "The dialog says: Your name?")
		f.says(f.done(f.approve(plan)), "Accepted the dialog.")
		f.equal(f.last("dialog")["accept"], true)
		f.equal(f.last("dialog")["text"], "Ada")
	})
	scenario(t, "accepting is classed by the question, and dismissing is free", func(f *fixture) {
		for _, c := range []struct {
			kind, message string
			class         effect.Class
		}{{"confirm", "Go on?", effect.Submit}, {"confirm", "Delete this order?", effect.Delete}, {"beforeunload", "", effect.Delete}} {
			f.openDialog(c.kind, c.message)
			f.equal(f.planAnswer(true, "").Effect(), c.class)
			f.equal(f.planAnswer(false, "").Effect(), effect.None)
		}
	})
	scenario(t, "an approval does not pass to the next one", func(f *fixture) {
		f.openDialog("confirm", "Go on?")
		plan := f.planAnswer(true, "")
		f.Emit("dialog", object{"open": false})
		f.openDialog("confirm", "Go on?")
		f.failed(plan.Recheck(f.t.Context()), "has been closed")
		_, err := plan.Run(f.t.Context(), true)
		f.failed(err, "has been closed")
		f.equal(len(f.Calls("dialog")), 0)
	})
	scenario(t, "a withheld frame's can only be dismissed", func(f *fixture) {
		f.Emit("dialog", object{"open": true, "withheld": true})
		_, err := f.page.PlanDialog(true, "")
		f.failed(err, "outside the granted origins")
		f.planAnswer(false, "")
	})
	scenario(t, "an answer needs a dialog and a text that fits", func(f *fixture) {
		_, err := f.page.PlanDialog(false, "")
		f.failed(err, "no dialog is open")
		f.openDialog("prompt", "Your name?")
		_, err = f.page.PlanDialog(true, strings.Repeat("a", 100_001))
		f.failed(err, "shorten it")
		f.planAnswer(true, strings.Repeat("a", 100_000))
	})
}
