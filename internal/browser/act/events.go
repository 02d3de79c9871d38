package act

import "bridge/internal/browser/protocol"

// input is the trusted input of one action.
type input struct {
	events []protocol.InputEvent
	// marked is true if the events end with a release that only tells the page script that they are over.
	marked bool
	// text is what the events type, if they type a whole text.
	text string
}

func mouseInput(at protocol.Spot, clicks int) input {
	event := func(kind, button string, count int) protocol.InputEvent {
		return protocol.InputEvent{Method: "Input.dispatchMouseEvent", Params: map[string]any{"type": kind, "x": at.X, "y": at.Y, "button": button, "clickCount": count}}
	}
	events := []protocol.InputEvent{event("mouseMoved", "none", 0)}
	if clicks == 0 {
		return input{events: events}
	}
	for count := 1; count <= clicks; count++ {
		events = append(events, event("mousePressed", "left", count), event("mouseReleased", "left", count))
	}
	return input{events: append(events, event("mouseReleased", "left", 0)), marked: true}
}

func keyUp(code string) protocol.InputEvent {
	return protocol.InputEvent{Method: "Input.dispatchKeyEvent", Params: map[string]any{"type": "keyUp", "key": "Unidentified", "code": code}}
}

// keyInput ends events with END_KEY of the page script's guard.ts.
func keyInput(events ...protocol.InputEvent) input {
	return input{events: append(events, keyUp("F24")), marked: true}
}

// withStartMark begins keys with START_KEY of guard.ts, on which a target that was armed early takes the focus.
func (in input) withStartMark() input {
	in.events = append([]protocol.InputEvent{keyUp("F23")}, in.events...)
	return in
}

func insertion(text string) protocol.InputEvent {
	return protocol.InputEvent{Method: "Input.insertText", Params: map[string]any{"text": text}}
}
