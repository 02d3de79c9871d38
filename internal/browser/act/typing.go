package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
)

// Even fully escaped, this much text fits one message to the browser.
const longestText = 100_000

func (p planner) typeText(ctx context.Context, step Step) (*action, error) {
	length := utf8.RuneCountInString(step.Text)
	if length > longestText {
		return nil, fmt.Errorf("the text has %d characters, and the limit is %d; upload it as a file", length, longestText)
	}
	// Keys must not follow the focus so closely that a mask's timer moves the caret between two of them.
	how := typingOf(step.Text)
	t, err := p.aimAndArm(ctx, step.Ref, protocol.ViaField, protocol.AimArgs{Arm: !how.eachKey, Typing: protocol.Typing{Text: &step.Text, FirstKey: how.firstKey()}})
	switch {
	case err != nil:
		return nil, err
	case t.facts.Secret != "":
		return nil, t.refuseSecret()
	case t.facts.Edit == "":
		return nil, t.refuse(errors.New("it does not take text; use browser_click, browser_select or, for a slider, browser_press"))
	case t.facts.ReadOnly && !p.ahead:
		return nil, t.refuse(errors.New("it is read-only; click it to see whether it opens a picker"))
	case t.facts.Edit != "text" && strings.ContainsAny(step.Text, "\r\n"):
		return nil, t.refuse(errors.New("it takes one line; leave out the line break, and set submit to press Enter"))
	}
	return &action{
		summary: "Type into " + t.described(), result: "Typed into " + t.label + ".",
		target: t, effect: effect.OfEdit(t.facts.Control), written: step.Text, quiet: true, setsValue: true,
		do: func(ctx context.Context, r *run, t *target) error { return r.typeInto(ctx, t, step.Text) },
	}, nil
}

func (r *run) typeInto(ctx context.Context, t *target, text string) error {
	args := protocol.TypeArgs{KeyArming: protocol.KeyArming{Arming: r.arming(t), Typing: protocol.Typing{Text: &text}}}
	byScript := func() error { return runOp(ctx, r, t, protocol.Type, args, nil) }
	if t.facts.Edit == "picker" {
		return byScript()
	}
	how := typingOf(text)
	if t.facts.Tag != "input" && t.facts.Tag != "textarea" {
		// A rich editor takes a text in one piece, where keys would set off its shortcuts.
		how = typing{text: text}
	}
	args.Keys, args.EachKey, args.FirstKey = how.keys, how.eachKey, how.firstKey()
	err := r.keys(ctx, t, how.input(), args.KeyArming, byScript)
	if !errors.Is(err, errKeyDriven) {
		return err
	}
	if _, err := protocol.ArmKeys.Call(ctx, r.page.tab, t.frame(), protocol.KeyArming{Arming: r.arming(t), Resume: true}); err != nil {
		return fmt.Errorf("only the first character was typed: %w", t.refuse(err))
	}
	return r.input(ctx, t, how.inputFrom(1), byScript)
}

var browserShortcuts = []string{"F5", "Control+r", "Meta+r", "Alt+ArrowLeft", "Alt+ArrowRight"}

func (p planner) press(ctx context.Context, step Step) (*action, error) {
	key, err := parseKey(step.Key)
	if err != nil {
		return nil, err
	}
	t, err := p.aim(ctx, step.Ref, protocol.ViaScript)
	if err != nil {
		return nil, err
	}
	if t.facts.Edit == "" && slices.Contains(browserShortcuts, key.String()) {
		return nil, fmt.Errorf("%s is the browser's own shortcut, which a page does not act on; to reload or go back, call browser_navigate with that page's url, less any #fragment", key)
	}
	leavesValue := key.Key == "Enter" || key.Key == "Tab" || key.Key == "Escape"
	if t.facts.Secret != "" && !leavesValue {
		return nil, t.refuseSecret()
	}
	// A record of single letters would spell out what was typed.
	name, written := key.String(), ""
	if t.facts.Edit != "" && key.Text != "" && !leavesValue {
		name, written = "a character key", key.Key
	}
	class := effect.OfKey(t.facts.Control, key.Key, key.Shift, key.command())
	// These arrows step a number or a date.
	edits := !effect.Moves(key.Key) || key.Key == "ArrowUp" || key.Key == "ArrowDown"
	return &action{
		sendsAsIs: key.Key == "Enter" || key.Key == " " && t.facts.Edit == "", pressesKey: true,
		summary: fmt.Sprintf("Press %s in %s", name, t.described()), result: fmt.Sprintf("Pressed %s.", key),
		target: t, written: written, quiet: effect.Moves(key.Key),
		effect: class, editsValue: edits && t.facts.Edit != "" && class == effect.Routine,
		do: func(ctx context.Context, r *run, t *target) error {
			args := protocol.KeyArming{Arming: r.arming(t), Acts: !effect.Moves(key.Key), Edits: key.Key != "Enter" && key.Key != "Tab"}
			return r.keys(ctx, t, key.input(), args, func() error {
				return runOp(ctx, r, t, protocol.Press, protocol.PressArgs{KeyArming: args, Key: key.Keystroke}, nil)
			})
		},
	}, nil
}
