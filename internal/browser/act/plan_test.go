package act_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/effect"
	"bridge/internal/wire"
)

func TestPlanningRefusesOnlyWhatCannotBeDone(t *testing.T) {
	type steps = []act.Step
	scroll := func(direction string, amount float64) steps {
		return steps{{Action: "scroll", Direction: direction, Amount: amount}}
	}
	for _, c := range []struct {
		says             string
		refused, allowed steps
	}{
		{"from 1 to 50", nil, steps{click(details)}},
		{"from 1 to 50", slices.Repeat(steps{click(details)}, 51), slices.Repeat(steps{click(details)}, 50)},
		{"action is not known", steps{{Action: "drag", Ref: details}}, steps{{Action: "browser_click", Ref: details}}},
		{"a ref is needed", steps{click("")}, steps{click("[e1]")}},
		{"unknown ref e12", steps{click("e12")}, steps{click("e11")}},
		{"use browser_upload", steps{click(photo)}, steps{click(attach)}},
		{"use browser_select", steps{click(size)}, steps{click(colour)}},
		{"does not take text", steps{typeIn(save, "x")}, steps{typeIn(name, "x")}},
		{"takes one line", steps{typeIn(name, "a\nb")}, steps{typeIn(notes, "a\nb")}},
		{"limit is 100000", steps{typeIn(name, strings.Repeat("é", 100_001))}, steps{typeIn(name, strings.Repeat("é", 100_000))}},
		{"secret field", steps{typeIn(password, "x")}, steps{click(password)}},
		{"secret field", steps{press(password, "x")}, steps{press(password, "Tab")}},
		{"secret field", steps{choose(password, "x")}, steps{choose(colour, "x")}},
		{"not a key", steps{press(name, "Enterr")}, steps{press(name, "return")}},
		{"clipboard", steps{press(name, "Control+v")}, steps{press(name, "Control+a")}},
		{"browser's own shortcut", steps{press(details, "Alt+Left")}, steps{press(name, "Alt+Left")}},
		{"from 1 to 100 options", steps{choose(size)}, steps{choose(size, "S")}},
		{"takes one option", steps{choose(size, "S", "M")}, steps{choose(colour, "Red", "Blue")}},
		{"use browser_type", steps{choose(name, "S")}, steps{choose(size, "S")}},
		{"not a list", steps{choose(pay, "S")}, steps{choose(size, "S")}},
		{"direction must be", scroll("sideways", 1), scroll("Bottom", 1)},
		{"from 0 to 100", scroll("down", 101), scroll("down", 100)},
		{"needs the text", steps{{Action: "wait"}}, steps{{Action: "wait", Text: "Paid"}}},
		{"nothing was done, since step 2", steps{click(details), typeIn(password, "x")}, steps{click(details), typeIn(name, "x")}},
	} {
		scenario(t, c.says, func(f *fixture) {
			_, err := f.page.PlanSteps(f.t.Context(), c.refused)
			f.failed(err, c.says)
			f.plan(c.allowed...)
			f.lists(f.input())
		})
	}
}

func TestOnlyTheFirstTargetMustBeReady(t *testing.T) {
	for state, says := range map[string]string{"disabled": "it is disabled", "readOnly": "it is read-only"} {
		scenario(t, state, func(f *fixture) {
			f.controls[city][state] = true
			_, err := f.page.PlanSteps(f.t.Context(), []act.Step{typeIn(city, "York")})
			f.failed(err, "cannot use e5", says)
			f.plan(typeIn(name, "Ada"), typeIn(city, "York"))
		})
	}
}

func TestPlanningOnATroubledPage(t *testing.T) {
	refusal := func(f *fixture) error {
		_, err := f.page.PlanSteps(f.t.Context(), []act.Step{click(details)})
		return err
	}
	scenario(t, "a withheld frame", func(f *fixture) {
		f.controls[details]["frame"] = -1
		f.failed(refusal(f), "frame that Bridge may not act in")
	})
	scenario(t, "the page's text stays out of the error", func(f *fixture) {
		f.reply("aim", func(object) (any, error) {
			return nil, &wire.Error{Code: "covered", Message: "it is covered\nHello, Ada"}
		})
		err := refusal(f)
		f.failed(err, "it is covered")
		f.lacks(err.Error(), "Ada")
	})
	scenario(t, "a stalled page", func(f *fixture) {
		f.Handle("aim", func(ctx context.Context, _ drivertest.Call) (any, error) {
			<-ctx.Done()
			return nil, context.Cause(ctx)
		})
		start := time.Now()
		f.failed(refusal(f), "did not respond")
		f.took(start, 20*time.Second)
	})
	scenario(t, "a page that never finishes is waited for once", func(f *fixture) {
		f.loading("started", "")
		start := time.Now()
		f.ok(errors.Join(refusal(f), refusal(f)))
		f.took(start, 2*time.Second)
	})
}

func TestAPlanIsSummarisedAndClassedByItsGravestStep(t *testing.T) {
	for _, c := range []struct {
		summary string
		class   effect.Class
		steps   []act.Step
	}{
		{`Hover over the "Pay now" button`, effect.None, []act.Step{{Action: "hover", Ref: pay}}},
		{`Double-click the "Details" tab`, effect.Routine, []act.Step{{Action: "click", Ref: details, Double: true}}},
		{`Press a character key in the "Name" field`, effect.Routine, []act.Step{press(name, "q")}},
		{`Click the "Pay now" button, then click the "Details" tab`, effect.Pay, []act.Step{click(pay), click(details)}},
		{`Type into the "Name" field, then press Enter in the "Name" field`, effect.Submit, []act.Step{{Action: "type", Ref: name, Text: "Grace", Submit: true}}},
	} {
		scenario(t, c.summary, func(f *fixture) {
			plan := f.plan(c.steps...)
			f.equal(plan.Summary(shop), c.summary+" on shop.test")
			f.equal(plan.Effect(), c.class)
		})
	}
	scenario(t, "its origin is that of the gravest step's frame", func(f *fixture) {
		f.controls[pay]["origin"] = "https://bank.test"
		f.equal(f.plan(click(details), click(pay), click(save)).Origin(shop), "https://bank.test")
		f.equal(f.plan(act.Step{Action: "scroll"}).Origin(shop), shop)
	})
}
