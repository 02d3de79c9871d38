package act_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/snapshot"
	"bridge/internal/gate"
)

const (
	shop       = "https://shop.test"
	documentID = 1000
)

// The refs of the page's controls, in the order of newControls.
const (
	details, pay, save, name, city, notes = "e1", "e2", "e3", "e4", "e5", "e6"
	password, size, colour, photo, attach = "e7", "e8", "e9", "e10", "e11"
)

type object = map[string]any

func newControls() []object {
	form := object{"method": "post", "action": shop + "/form"}
	return []object{
		{"role": "tab", "name": "Details", "tag": "div"},
		{"role": "button", "name": "Pay now", "tag": "button", "submits": true, "form": form},
		{"role": "button", "name": "Save", "tag": "button", "submits": true, "form": form},
		{"role": "textbox", "name": "Name", "tag": "input", "edit": "line", "form": form},
		{"role": "textbox", "name": "City", "tag": "input", "edit": "line", "form": form},
		{"role": "textbox", "name": "Notes", "tag": "div", "edit": "text"},
		{"role": "textbox", "name": "Password", "tag": "input", "edit": "line", "secret": "password"},
		{"role": "combobox", "name": "Size", "tag": "select", "form": form},
		{"role": "combobox", "name": "Colour", "tag": "div", "expanded": "false"},
		{"role": "button", "name": "Photo", "tag": "input", "type": "file"},
		{"role": "button", "name": "Browse", "tag": "button"},
	}
}

// fixture plays the page script of a shop's form. A test changes its fields between calls, or in onInput.
type fixture struct {
	*drivertest.Tab
	t    *testing.T
	page *act.Page

	mu       sync.Mutex
	controls map[string]object
	// fields are those of the form, by ref, and around is the rest of the reply to "context".
	fields  map[string]object
	around  object
	outcome object
	status  string
	onInput func() error
}

// scenario runs a subtest on a page that has been read once, under a fake clock.
func scenario(t *testing.T, title string, test func(*fixture)) {
	t.Run(title, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(newFixture(t)) })
	})
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{
		Tab: drivertest.NewBrowser(t.Context(), driver.Attached).Open(shop), t: t,
		controls: map[string]object{},
		fields: map[string]object{
			name: {"key": name, "label": "Name", "value": "Ada", "stamp": "ada"},
			city: {"key": city, "label": "City", "value": "Leeds", "stamp": "leeds"},
		},
		around:  object{},
		outcome: object{"watched": true, "delivered": true, "changed": true},
		status:  "Ready", onInput: func() error { return nil },
	}
	for i, control := range newControls() {
		ref := fmt.Sprint("e", i+1)
		control["key"], control["origin"], control["stamp"] = ref, shop, "first"
		f.controls[ref] = control
	}
	at := object{"x": 40, "y": 60}
	f.Answer("arm.pointer", at)
	for _, op := range []string{"arm.keys", "settle.now", "do.commit", "do.select", "do.type", "navigate", "dialog"} {
		f.Answer(op, nil)
	}
	f.reply("read", func(object) (any, error) { return f.read(), nil })
	f.reply("input", func(object) (any, error) { return nil, f.onInput() })
	f.reply("redact", func(args object) (any, error) {
		return strings.ReplaceAll(args["text"].(string), "hunter2", "[secret]"), nil
	})
	f.reply("aim", func(args object) (any, error) {
		control := f.controls[fmt.Sprint("e", args["ref"].(float64)-documentID)]
		return object{"facts": control, "spot": at, "armed": args["arm"] == true}, nil
	})
	f.reply("context", func(object) (any, error) {
		var fields []object
		for _, ref := range []string{name, city, "extra"} {
			if field, present := f.fields[ref]; present {
				fields = append(fields, field)
			}
		}
		f.around["fields"] = fields
		return f.around, nil
	})
	f.Handle("settle", f.settle)
	f.Handle("change.await", func(_ context.Context, call drivertest.Call) (any, error) {
		if args := decode(call); args["count"] != -1.0 {
			ms, _ := args["ms"].(float64)
			time.Sleep(time.Duration(ms) * time.Millisecond)
		}
		return 1, nil
	})
	f.page = act.NewPage(t.Context(), f.Tab, guard.New(t.Context(), f.Tab, guard.Config{}))
	_, err := f.page.Snapshot(t.Context(), snapshot.Options{})
	f.ok(err)
	return f
}

// reply answers an operation with the fixture locked, since a plan makes several calls at once.
func (f *fixture) reply(op string, answer func(args object) (any, error)) {
	f.Handle(op, func(_ context.Context, call drivertest.Call) (any, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		result, err := answer(decode(call))
		if err != nil {
			return nil, err
		}
		encoded, err := json.Marshal(result)
		return json.RawMessage(encoded), err
	})
}

func (f *fixture) settle(ctx context.Context, call drivertest.Call) (any, error) {
	// The input is sent at the same time, and arrives before the fake clock moves.
	time.Sleep(time.Millisecond)
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.outcome, "read")
	if decode(call)["read"] != nil {
		f.outcome["read"] = f.read()
	}
	return f.outcome, context.Cause(ctx)
}

func (f *fixture) read() object {
	shapes, texts := []string{"t+"}, []string{f.status}
	for i, control := range newControls() {
		shapes, texts = append(shapes, fmt.Sprintf(".%s,%d,+", control["role"], i+1)), append(texts, control["name"].(string))
	}
	return object{"document": documentID, "title": "Shop", "url": shop, "shapes": strings.Join(shapes, "\n"), "texts": strings.Join(texts, "\n")}
}

func decode(call drivertest.Call) (args object) {
	if err := json.Unmarshal(call.Args, &args); err != nil {
		panic(err)
	}
	return args
}

// after has the page do something later.
func (f *fixture) after(delay time.Duration, change func()) {
	time.AfterFunc(delay, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		change()
	})
}

// reacts has the page do something on each input.
func (f *fixture) reacts(change func()) { f.onInput = func() error { change(); return nil } }

func (f *fixture) loading(phase, failure string) {
	f.Emit("loading", object{"frame": driver.TopFrame, "phase": phase, "error": failure})
}

func click(ref string) act.Step               { return act.Step{Action: "click", Ref: ref} }
func typeIn(ref, text string) act.Step        { return act.Step{Action: "type", Ref: ref, Text: text} }
func press(ref, key string) act.Step          { return act.Step{Action: "press", Ref: ref, Key: key} }
func choose(ref string, v ...string) act.Step { return act.Step{Action: "select", Ref: ref, Values: v} }

func (f *fixture) plan(steps ...act.Step) *act.Plan {
	f.t.Helper()
	plan, err := f.page.PlanSteps(f.t.Context(), steps)
	f.ok(err)
	return plan
}

// prompt returns what the owner is shown, a line each.
func (f *fixture) prompt(plan *act.Plan) []string {
	f.t.Helper()
	listed, err := plan.Describe(f.t.Context())
	f.ok(err)
	var lines []string
	for _, detail := range listed {
		lines = append(lines, detail.Label+": "+detail.Value)
	}
	return lines
}

// run carries out steps that the owner is not asked about.
func (f *fixture) run(steps ...act.Step) (act.Report, error) {
	f.t.Helper()
	return f.plan(steps...).Run(f.t.Context(), false)
}

// approve carries out a plan that the owner has seen and allowed.
func (f *fixture) approve(plan *act.Plan) (act.Report, error) {
	f.t.Helper()
	f.prompt(plan)
	f.ok(plan.Recheck(f.t.Context()))
	return plan.Run(f.t.Context(), true)
}

// done returns what the agent is told of an action that must succeed.
func (f *fixture) done(report act.Report, err error) string {
	f.t.Helper()
	f.ok(err)
	return report.Account + "\n" + report.Reading.Text
}

// input lists the presses and insertions that the browser was sent.
func (f *fixture) input() (sent []string) {
	for _, call := range f.Calls("input") {
		for _, event := range decode(call)["events"].([]any) {
			switch params := event.(object)["params"].(object); params["type"] {
			case "mousePressed":
				sent = append(sent, fmt.Sprint("click ", params["x"], ",", params["y"]))
			case "keyDown":
				sent = append(sent, fmt.Sprint("key ", params["key"]))
			case nil:
				sent = append(sent, fmt.Sprint("insert ", params["text"]))
			}
		}
	}
	return sent
}

// last returns the arguments of an operation's latest call.
func (f *fixture) last(op string) object {
	f.t.Helper()
	calls := f.Calls(op)
	if len(calls) == 0 {
		f.t.Fatalf("%s was not called", op)
	}
	return decode(calls[len(calls)-1])
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// failed wants a sure failure, and unknown one after which the action may have taken effect.
func (f *fixture) failed(err error, phrases ...string) {
	f.t.Helper()
	if err == nil || errors.Is(err, gate.ErrUnknown) {
		f.t.Fatalf("got %v, want a failure with %q", err, phrases)
	}
	f.says(err.Error(), phrases...)
}

func (f *fixture) unknown(err error, phrase string) {
	f.t.Helper()
	if !errors.Is(err, gate.ErrUnknown) {
		f.t.Fatalf("got %v, want an unknown outcome with %q", err, phrase)
	}
	f.says(err.Error(), phrase, "will not repeat")
}

func (f *fixture) says(text string, phrases ...string) {
	f.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			f.t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func (f *fixture) lacks(text, phrase string) {
	f.t.Helper()
	if strings.Contains(text, phrase) {
		f.t.Errorf("%q must not be in:\n%s", phrase, text)
	}
}

func (f *fixture) equal(got, want any) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("got %v, want %v", got, want)
	}
}

func (f *fixture) lists(got []string, want ...string) {
	f.t.Helper()
	if !slices.Equal(got, want) {
		f.t.Errorf("got %.200q, want %.200q", got, want)
	}
}

// took leaves out the few milliseconds that the fixture's own replies take.
func (f *fixture) took(since time.Time, want time.Duration) {
	f.t.Helper()
	f.equal(time.Since(since).Truncate(100*time.Millisecond), want)
}

const clicked = "click 40,60"
