package act

// inputEvent is one debugger command of trusted input.
type inputEvent struct {
	Method string         `json:"method"`
	Params map[string]any `json:"params"`
}

// input is the trusted input of one action.
type input struct {
	events []inputEvent
	// marked is true if the events end with a release that only tells the page script that they are over.
	marked bool
	// text is what the events type, if they type a whole text.
	text string
}

func mouseInput(at spot, clicks int) input {
	event := func(kind, button string, count int) inputEvent {
		return inputEvent{"Input.dispatchMouseEvent", map[string]any{"type": kind, "x": at.X, "y": at.Y, "button": button, "clickCount": count}}
	}
	events := []inputEvent{event("mouseMoved", "none", 0)}
	if clicks == 0 {
		return input{events: events}
	}
	for count := 1; count <= clicks; count++ {
		events = append(events, event("mousePressed", "left", count), event("mouseReleased", "left", count))
	}
	return input{events: append(events, event("mouseReleased", "left", 0)), marked: true}
}

func keyUp(code string) inputEvent {
	return inputEvent{"Input.dispatchKeyEvent", map[string]any{"type": "keyUp", "key": "Unidentified", "code": code}}
}

// keyInput ends events with END_KEY of the page script's guard.ts.
func keyInput(events ...inputEvent) input {
	return input{events: append(events, keyUp("F24")), marked: true}
}

// withStartMark begins keys with START_KEY of guard.ts, on which a target that was armed early takes the focus.
func (in input) withStartMark() input {
	in.events = append([]inputEvent{keyUp("F23")}, in.events...)
	return in
}

func insertion(text string) inputEvent {
	return inputEvent{"Input.insertText", map[string]any{"text": text}}
}
