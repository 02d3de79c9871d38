package act_test

import (
	"errors"
	"strings"
	"testing"
)

func TestHowATextIsTyped(t *testing.T) {
	digits := strings.Repeat("7", 33)
	for _, c := range []struct {
		title, ref, text string
		sent             []string
	}{
		{"words in one edit, inside their first key", name, "Ada King", []string{"key A", "insert Ada King"}},
		{"a figure key by key", name, "4.50", []string{"key 4", "key .", "key 5", "key 0"}},
		{"a long figure in one edit", name, digits, []string{"key 7", "insert " + digits}},
		{"nothing, to clear the field", name, "", []string{"key Backspace"}},
		{"with no key in a rich editor", notes, "1.\n2.", []string{"insert 1.\n2."}},
	} {
		scenario(t, c.title, func(f *fixture) {
			f.says(f.done(f.run(typeIn(c.ref, c.text))), "Typed into "+c.ref)
			f.lists(f.input(), c.sent...)
		})
	}
	takesKeys := func(f *fixture) { f.reacts(func() { f.outcome["keyDriven"] = len(f.Calls("input")) == 1 }) }
	scenario(t, "key by key once the page takes the first key itself", func(f *fixture) {
		takesKeys(f)
		f.done(f.run(typeIn(name, "Ada")))
		f.lists(f.input(), "key A", "insert Ada", "key d", "key a")
	})
	scenario(t, "no further if that field then goes", func(f *fixture) {
		takesKeys(f)
		f.reply("arm.keys", func(object) (any, error) { return nil, errors.New("it has gone") })
		_, err := f.run(typeIn(name, "Ada"))
		f.failed(err, "only the first character was typed")
		f.equal(len(f.Calls("input")), 1)
	})
	scenario(t, "by the page script in a picker", func(f *fixture) {
		f.controls[name]["edit"] = "picker"
		f.done(f.run(typeIn(name, "2030-01-02")))
		f.equal(f.last("do.type")["text"], "2030-01-02")
		f.lists(f.input())
	})
	scenario(t, "with a note if the page reshapes it", func(f *fixture) {
		f.outcome["value"] = "formatted"
		f.says(f.done(f.run(typeIn(name, "1000"))), "The page altered the value")
	})
}

func TestKeysReachTheBrowser(t *testing.T) {
	for _, c := range []struct {
		written, key, text string
		modifiers          float64
	}{{"return", "Enter", "\r", 0}, {"ctrl+a", "a", "", 2}, {"Shift+Tab", "Tab", "", 8}, {"?", "?", "?", 8}} {
		scenario(t, c.written, func(f *fixture) {
			f.done(f.approve(f.plan(press(name, c.written))))
			f.lists(f.input(), "key "+c.key)
			down := f.last("input")["events"].([]any)[0].(object)["params"].(object)
			text, _ := down["text"].(string)
			modifiers, _ := down["modifiers"].(float64)
			f.equal(text, c.text)
			f.equal(modifiers, c.modifiers)
		})
	}
}

func TestChoosing(t *testing.T) {
	scenario(t, "in the browser's own list", func(f *fixture) {
		f.says(f.done(f.run(choose(size, "M"))), "Chose in e8.")
		f.equal(f.last("do.select")["values"].([]any)[0], "M")
		f.lists(f.input())
	})
	// scripted has the list show its one option at once, or only after a search.
	scripted := func(f *fixture, option object, shown bool) error {
		f.Answer("option.others", nil)
		f.Answer("option.await", shown)
		f.reply("aim", func(args object) (any, error) {
			if args["option"] == "Red" {
				return object{"facts": option}, nil
			}
			return object{"facts": f.controls[colour]}, nil
		})
		_, err := f.run(choose(colour, "Red"))
		return err
	}
	scenario(t, "a scripted list is opened, and its option clicked", func(f *fixture) {
		f.ok(scripted(f, object{"role": "option"}, true))
		f.lists(f.input(), clicked, clicked)
		f.equal(f.last("arm.pointer")["option"], "Red")
	})
	scenario(t, "one that takes text is searched", func(f *fixture) {
		f.controls[colour]["tag"], f.controls[colour]["edit"] = "input", "line"
		f.ok(scripted(f, object{"role": "option"}, false))
		f.lists(f.input(), clicked, "key R", "insert Red", clicked)
	})
	scenario(t, "an option that submits is not clicked", func(f *fixture) {
		f.failed(scripted(f, object{"role": "option", "submits": true}, true), "a link or a submit button")
		f.lists(f.input(), clicked)
	})
}
