package act

import (
	"strings"
	"unicode"

	"bridge/internal/browser/protocol"
)

const (
	// Amounts, dates and phone numbers are short, and are what masks are made for.
	longestFigure = 32
	// A field that handles keys itself gets this many, and any more text in one piece.
	mostKeys = 200
)

// typing is how a text is put into a field. A key costs the page an edit and a layout, so a figure
// is typed key by key, and any other text only if the page turns out to handle its first key itself.
type typing struct {
	text string
	// keys type the start of the text. A line break or a tab has none, since its key would do something else.
	keys    []protocol.Keystroke
	eachKey bool
}

func typingOf(text string) typing {
	t := typing{text: text}
	for _, r := range text {
		if len(t.keys) == mostKeys || !unicode.IsPrint(r) {
			break
		}
		t.keys = append(t.keys, keyFor(r))
	}
	figure := len(t.keys) <= longestFigure && !strings.ContainsFunc(text, unicode.IsLetter)
	t.eachKey = len(t.keys) > 0 && t.rest() == "" && (figure || len(t.keys) == 1)
	return t
}

// rest is the part of the text that has no keys.
func (t typing) rest() string {
	rest := t.text
	for _, key := range t.keys {
		rest = rest[len(key.Text):]
	}
	return rest
}

// firstKey is the character whose key is pressed ahead of the whole text, if one is.
func (t typing) firstKey() string {
	if t.eachKey || len(t.keys) == 0 {
		return ""
	}
	return t.keys[0].Text
}

func (t typing) input() (in input) {
	switch {
	case t.text == "":
		return keystroke{Keystroke: protocol.Keystroke{Key: "Backspace", Code: "Backspace", KeyCode: keyCodes["Backspace"]}}.input()
	case t.firstKey() == "":
		return t.inputFrom(0)
	}
	down, up := keystroke{Keystroke: t.keys[0]}.events()
	in = keyInput(down, insertion(t.text), up)
	in.text = t.text
	return in
}

// inputFrom types the text key by key, leaving out the keys before first.
func (t typing) inputFrom(first int) input {
	var events []protocol.InputEvent
	for _, key := range t.keys[first:] {
		down, up := keystroke{Keystroke: key}.events()
		events = append(events, down, up)
	}
	if rest := t.rest(); rest != "" {
		// Older pages filter as you type by listening for keyup.
		events = append(events, insertion(rest), keyUp(""))
	}
	in := keyInput(events...)
	in.text = t.text
	return in
}
