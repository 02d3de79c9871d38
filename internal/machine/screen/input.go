package screen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bridge/internal/gate"
)

const (
	longestText = 5000
	mostNotches = 50
)

type button int

const (
	left button = iota
	middle
	right
)

var (
	buttons    = []string{left: "left", middle: "middle", right: "right"}
	directions = map[string]image.Point{"up": {Y: -1}, "down": {Y: 1}, "left": {X: -1}, "right": {X: 1}}
)

type input struct {
	Action    string `json:"action" jsonschema:"move, click, scroll, type or keys"`
	X         *int   `json:"x,omitempty"`
	Y         *int   `json:"y,omitempty"`
	Display   int    `json:"display,omitempty"`
	Button    string `json:"button,omitempty" jsonschema:"left, middle or right"`
	Double    bool   `json:"double,omitempty"`
	Direction string `json:"direction,omitempty" jsonschema:"up, down, left or right"`
	Amount    int    `json:"amount,omitempty" jsonschema:"Wheel notches; default 3"`
	Text      string `json:"text,omitempty"`
	Keys      string `json:"keys,omitempty" jsonschema:"Such as Enter or Control+S"`
}

// gesture is the events of one call.
type gesture struct {
	// summary is for the record, so what is typed goes in details, which only the prompt shows.
	summary string
	details []gate.Detail
	// at is where the pointer goes. It is nil for the keyboard.
	at     *image.Point
	events []func(desktop) error
}

func (p *Power) planInput(_ context.Context, _ *gate.Caller, in input) (*gate.Request, error) {
	var on display
	err := p.use(func(d desktop) (err error) { on, err = findDisplay(d, in.Display); return err })
	if err != nil {
		return nil, err
	}
	var g gesture
	switch {
	case in.Action == "move" || in.Action == "click" || in.Action == "scroll":
		g, err = pointing(in, on)
	case in.Action != "type" && in.Action != "keys":
		err = gate.BadInput("action must be move, click, scroll, type or keys")
	case in.X != nil || in.Y != nil:
		err = gate.BadInput("keys go to the window that has the focus; click there first, and leave out x and y")
	case in.Action == "type":
		g, err = typing(in.Text)
	default:
		g, err = pressing(in.Keys)
	}
	if err != nil {
		return nil, err
	}
	ask := question(gate.KindDesktopInput, "Use the mouse and keyboard",
		"With the mouse and keyboard, an agent can do all that you can, such as pay, send or run commands.", g.details...)
	ask.Recheck = func(context.Context) error {
		return p.use(func(d desktop) error {
			if now, err := findDisplay(d, in.Display); err != nil || now != on {
				return errors.New("the displays changed while the request waited; take a new screenshot")
			}
			return nil
		})
	}
	return &gate.Request{Summary: g.summary, Ask: ask, Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		if err := p.perform(ctx, g, consent.Asked); err != nil {
			return gate.Result{}, err
		}
		return gate.Result{Text: "The input was sent. Take a screenshot to see its effect."}, nil
	}}, nil
}

func pointing(in input, on display) (g gesture, err error) {
	if in.X == nil || in.Y == nil {
		return g, gate.BadInput("%s needs x and y, from machine_screenshot's picture", in.Action)
	}
	at, err := on.locate(image.Pt(*in.X, *in.Y))
	if err != nil {
		return g, err
	}
	g.at, g.summary = &at, "Move the pointer to"
	move := func(d desktop) error { return d.move(at) }
	g.events = append(g.events, move)
	// The person may move the mouse meanwhile, so each event goes back to the point that was checked.
	add := func(event func(desktop) error) {
		g.events = append(g.events, func(d desktop) error {
			if err := move(d); err != nil {
				return err
			}
			return event(d)
		})
	}
	switch in.Action {
	case "click":
		b := button(slices.Index(buttons, cmp.Or(in.Button, "left")))
		if b < 0 {
			return g, gate.BadInput("button must be left, middle or right")
		}
		g.summary = "Click the " + buttons[b] + " button at"
		add(func(d desktop) error { return d.click(at, b, 1) })
		if in.Double {
			g.summary = "Double-click the " + buttons[b] + " button at"
			add(func(d desktop) error { return d.click(at, b, 2) })
		}
	case "scroll":
		direction, notches := cmp.Or(in.Direction, "down"), cmp.Or(in.Amount, 3)
		notch, known := directions[direction]
		if !known || notches < 1 || notches > mostNotches {
			return g, gate.BadInput("direction must be up, down, left or right, and amount from 1 to %d", mostNotches)
		}
		g.summary = fmt.Sprintf("Scroll %s by %d at", direction, notches)
		for range notches {
			add(func(d desktop) error { return d.scroll(notch) })
		}
	}
	picture := on.picture()
	g.summary += fmt.Sprintf(" %d, %d on display %d", *in.X, *in.Y, on.number)
	g.details = []gate.Detail{{Label: "Where", Value: fmt.Sprintf("%d%% from the left, %d%% from the top", *in.X*100/picture.Dx(), *in.Y*100/picture.Dy())}}
	return g, nil
}

func typing(text string) (g gesture, err error) {
	if length := utf8.RuneCountInString(text); length == 0 || length > longestText {
		return g, gate.BadInput("text must have from 1 to %d characters", longestText)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	g.summary, g.details = "Type into the window that has the focus", []gate.Detail{{Label: "Text", Value: text, Block: true}}
	for _, char := range text {
		event := func(d desktop) error { return d.write(char) }
		if name := map[rune]string{'\n': "enter", '\t': "tab"}[char]; name != "" {
			event = func(d desktop) error { return d.press(chord{key: namedKeys[name]}) }
		} else if unicode.IsControl(char) {
			return g, gate.BadInput(`text may hold no control character but line breaks and tabs; use the action "keys"`)
		}
		g.events = append(g.events, event)
	}
	return g, nil
}

func pressing(keys string) (g gesture, err error) {
	c, err := parseChord(keys)
	// A record of single letters would spell out what was typed.
	if c.writes() {
		keys, g.details = "a character key", []gate.Detail{{Label: "Key", Value: keys}}
	}
	g.summary = "Press " + keys + " in the window that has the focus"
	g.events = append(g.events, func(d desktop) error { return d.press(c) })
	return g, err
}
