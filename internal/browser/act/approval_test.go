package act_test

import (
	"errors"
	"strings"
	"testing"

	"bridge/internal/browser/act"
)

const goesTo = "Form goes to: POST " + shop + "/form"

func TestWhatAPromptLists(t *testing.T) {
	scenario(t, "a submission lists its form", func(f *fixture) {
		f.fields["extra"] = object{"key": "extra", "label": "plan", "value": "gold", "hidden": true}
		f.lists(f.prompt(f.plan(click(save))), goesTo, `Field "Name": Ada`, `Field "City": Leeds`, `Hidden field "plan": gold`)
	})
	scenario(t, "a routine step lists only its place", func(f *fixture) {
		f.controls[details]["row"], f.controls[details]["dialog"] = "Order 7", "Your orders"
		f.lists(f.prompt(f.plan(click(details))), "In the row: Order 7", "In the dialog: Your orders")
	})
	scenario(t, "a step's text replaces the field's old value", func(f *fixture) {
		f.lists(f.prompt(f.plan(typeIn(name, "Grace"), click(save))),
			`Step 1: Type into the "Name" field`, "Step 1 text: Grace", `Step 2: Click the "Save" button`, goesTo, `Field "City": Leeds`)
	})
	scenario(t, "the agent's text is redacted", func(f *fixture) {
		f.lists(f.prompt(f.plan(typeIn(name, "it is hunter2"))), "Text: it is [secret]")
	})
	scenario(t, "a long name is shown whole", func(f *fixture) {
		long := strings.Repeat("very ", 40) + "long"
		f.controls[details]["name"] = long
		plan := f.plan(click(details))
		f.lacks(plan.Summary(shop), long)
		f.lists(f.prompt(plan), "Its whole name: "+long)
	})
	scenario(t, "a repeat is pointed out, unless a value differs", func(f *fixture) {
		for _, c := range []struct {
			city   string
			repeat bool
		}{{"Leeds", false}, {"Leeds", true}, {"York", false}} {
			f.fields[city]["value"] = c.city
			plan := f.plan(click(pay))
			f.equal(strings.Contains(strings.Join(f.prompt(plan), "\n"), "Repeat:"), c.repeat)
			report, err := f.approve(plan)
			f.ok(err)
			f.equal(report.Repeat, c.repeat)
		}
	})
	scenario(t, "the field last typed in commits first", func(f *fixture) {
		f.reply("do.commit", func(object) (any, error) { f.fields[name]["value"] = "GRACE"; return nil, nil })
		f.done(f.run(typeIn(name, "Grace")))
		f.lists(f.prompt(f.plan(click(save))), goesTo, `Field "Name": GRACE`, `Field "City": Leeds`)
	})
}

func TestWhatVoidsAnApproval(t *testing.T) {
	control := func(ref, stamp string) func(*fixture) { return func(f *fixture) { f.controls[ref][stamp] = "second" } }
	around := func(stamp string) func(*fixture) { return func(f *fixture) { f.around[stamp] = "second" } }
	for _, c := range []struct {
		title, ref string
		change     func(*fixture)
		// voided is empty if the approval stands.
		voided string
	}{
		{"nothing", pay, func(*fixture) {}, ""},
		{"the control", pay, control(pay, "stamp"), "the control, or where it leads,"},
		{"another control", pay, control(save, "stamp"), ""},
		{"its row", pay, control(pay, "rowStamp"), "its row"},
		{"a value", save, func(f *fixture) { f.fields[city]["stamp"] = "york" }, "a value in its form"},
		{"a label", save, func(f *fixture) { f.fields[city]["label"] = "Town" }, "a value in its form"},
		{"a new field", save, func(f *fixture) { f.fields["extra"] = object{"label": "tip"} }, "a value in its form"},
		{"a lost field", save, func(f *fixture) { delete(f.fields, city) }, "a value in its form"},
		{"an amount nearby", save, around("nearbyAmountsStamp"), "an amount on the page"},
		{"any amount, for a payment", pay, around("amountsStamp"), "an amount on the page"},
		{"a distant amount, for no payment", save, around("amountsStamp"), ""},
		{"the text around a sensitive step", save, around("textStamp"), "the text around it"},
		{"the text around a routine step", details, around("textStamp"), ""},
	} {
		scenario(t, c.title, func(f *fixture) {
			plan := f.plan(click(c.ref))
			f.prompt(plan)
			c.change(f)
			if err := plan.Recheck(f.t.Context()); c.voided != "" {
				f.failed(err, c.voided+" changed after the owner was asked")
			} else {
				f.ok(err)
			}
			f.lists(f.input())
		})
	}
	scenario(t, "a later step's control", func(f *fixture) {
		plan := f.plan(click(details), click(pay))
		f.prompt(plan)
		control(pay, "stamp")(f)
		f.failed(plan.Recheck(f.t.Context()), "the control")
	})
	scenario(t, "a control that has gone", func(f *fixture) {
		plan := f.plan(click(pay))
		f.reply("aim", func(object) (any, error) { return nil, errors.New("it has gone") })
		f.failed(plan.Recheck(f.t.Context()), "cannot use e2: it has gone")
	})
}

func TestStepsStopBeforeSendingWhatTheOwnerDidNotSee(t *testing.T) {
	const unfilled = "a field that the steps did not fill"
	added := func(field object) func(*fixture) {
		return func(f *fixture) { field["key"], field["stamp"], f.fields["extra"] = "extra", "new", field }
	}
	for _, c := range []struct {
		title  string
		change func(*fixture)
		stops  string
	}{
		{"the typed field changes", func(f *fixture) { f.fields[name]["stamp"] = "grace" }, ""},
		{"the typed value is formatted", func(f *fixture) { f.fields[name]["kept"] = "formatted" }, ""},
		{"the typed value is altered", func(f *fixture) { f.fields[name]["kept"] = "altered" }, "did not keep the value of an earlier step"},
		{"another field changes", func(f *fixture) { f.fields[city]["stamp"] = "york" }, unfilled},
		{"a filled field appears", added(object{}), unfilled},
		{"an empty field appears", added(object{"empty": true}), ""},
		{"a hidden field appears", added(object{"backing": true}), unfilled},
		{"a hidden copy of a field appears", added(object{"backing": true, "copy": true}), ""},
		{"the price changes", func(f *fixture) { f.around["amountsStamp"] = "second" }, "an amount on the page"},
	} {
		scenario(t, c.title, func(f *fixture) {
			f.reacts(func() { c.change(f) })
			report, err := f.approve(f.plan(typeIn(name, "G"), click(pay)))
			if c.stops == "" {
				f.says(f.done(report, err), "Typed into e4. Clicked e2.")
				f.lists(f.input(), "key G", clicked)
				return
			}
			f.failed(err, "1 of 2 steps were done", c.stops)
			f.lists(f.input(), "key G")
		})
	}
}

func TestOnlyAnApprovedStepMaySubmit(t *testing.T) {
	scenario(t, "approved", func(f *fixture) {
		f.done(f.approve(f.plan(click(save))))
		f.equal(f.last("arm.pointer")["maySubmit"], true)
		f.equal(f.last("arm.pointer")["asShown"], true)
	})
	scenario(t, "not asked", func(f *fixture) {
		f.done(f.run(press(name, "Tab")))
		f.equal(f.last("arm.keys")["maySubmit"] == true, false)
	})
	scenario(t, "a hover among approved steps", func(f *fixture) {
		f.done(f.approve(f.plan(click(save), act.Step{Action: "hover", Ref: pay})))
		f.equal(f.last("arm.pointer")["maySubmit"] == true, false)
	})
}

func TestAFormThatChangesAsItIsSent(t *testing.T) {
	send := func(f *fixture, kind string) (act.Report, error) {
		f.reacts(func() { f.Emit("form", object{"kind": kind, "what": "City"}) })
		return f.approve(f.plan(click(save)))
	}
	scenario(t, "stopped", func(f *fixture) {
		_, err := send(f, "stopped")
		f.failed(err, "Bridge stopped it from being sent")
	})
	scenario(t, "not stopped", func(f *fixture) {
		_, err := send(f, "changed")
		f.unknown(err, "a script may have sent it")
	})
	scenario(t, "a value undone", func(f *fixture) {
		f.says(f.done(send(f, "undone")), "did not keep the value", "City")
	})
}
