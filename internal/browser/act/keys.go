package act

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"bridge/internal/browser/protocol"
)

// The debugger's modifier bits.
const (
	altBit = 1 << iota
	controlBit
	metaBit
	shiftBit
)

var modifierBits = map[string]int{
	"alt": altBit, "option": altBit, "control": controlBit, "ctrl": controlBit,
	"meta": metaBit, "cmd": metaBit, "command": metaBit, "shift": shiftBit,
}

var keyCodes = map[string]int{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46,
}

var keyAliases = map[string]string{
	"return": "Enter", "esc": "Escape", "del": "Delete", "space": " ",
	"left": "ArrowLeft", "up": "ArrowUp", "right": "ArrowRight", "down": "ArrowDown",
}

// keystroke is a key, with the modifiers that were written as the debugger's bits.
type keystroke struct {
	protocol.Keystroke
	modifiers int
}

func (k keystroke) command() bool { return k.modifiers&^shiftBit != 0 }

func (k keystroke) String() string {
	var name strings.Builder
	for i, modifier := range []string{"Alt+", "Control+", "Meta+", "Shift+"} {
		if k.modifiers&(1<<i) != 0 {
			name.WriteString(modifier)
		}
	}
	return name.String() + strings.Replace(k.Key, " ", "Space", 1)
}

// parseKey reads a key such as "Enter", "a" or "Control+Shift+ArrowLeft".
func parseKey(written string) (keystroke, error) {
	var k keystroke
	for {
		modifier, rest, _ := strings.Cut(written, "+")
		bit := modifierBits[strings.ToLower(strings.TrimSpace(modifier))]
		if bit == 0 || rest == "" {
			break
		}
		k.modifiers, written = k.modifiers|bit, rest
	}
	k.Alt, k.Control, k.Meta, k.Shift = k.modifiers&altBit != 0, k.modifiers&controlBit != 0, k.modifiers&metaBit != 0, k.modifiers&shiftBit != 0
	if !k.name(written) {
		return k, errors.New(`that is not a key; write one like "Enter", "ArrowDown", "a" or "Control+a"`)
	}
	// The clipboard is the person's, and may hold anything.
	if k.command() && slices.Contains([]string{"x", "c", "v"}, strings.ToLower(k.Key)) || k.Shift && k.Key == "Delete" {
		return k, fmt.Errorf("%s uses the owner's clipboard, which agents may not; use browser_type", k)
	}
	if k.command() {
		k.Text = ""
	}
	return k, nil
}

func (k *keystroke) name(written string) bool {
	if written != " " {
		written = strings.TrimSpace(written)
	}
	if alias, ok := keyAliases[strings.ToLower(written)]; ok {
		written = alias
	}
	for name, code := range keyCodes {
		if strings.EqualFold(name, written) {
			k.Key, k.Code, k.KeyCode = name, name, code
			if name == "Enter" {
				k.Text = "\r"
			}
			return true
		}
	}
	upper := strings.ToUpper(written)
	if number, err := strconv.Atoi(strings.TrimPrefix(upper, "F")); err == nil && upper == fmt.Sprint("F", number) && number >= 1 && number <= 12 {
		k.Key, k.Code, k.KeyCode = upper, upper, 111+number
		return true
	}
	r, size := utf8.DecodeRuneInString(upper)
	if size == 0 || size != len(upper) || !unicode.IsPrint(r) {
		return false
	}
	if k.Shift {
		written = upper
		if key, known := usKeys[r]; known {
			written = string(key.shifted)
		}
	}
	r, _ = utf8.DecodeRuneInString(written)
	typed := keyFor(r)
	k.Key, k.Text, k.Code, k.KeyCode = typed.Key, typed.Text, typed.Code, typed.KeyCode
	// "Control+A" means the A key, and not Shift as well.
	k.Shift = k.Shift || typed.Shift && (!k.command() || !unicode.IsLetter(r))
	return true
}

// usKey is a key of the US layout.
type usKey struct {
	code           string
	keyCode        int
	plain, shifted rune
}

// usKeys finds a key by either of its characters.
var usKeys = func() map[rune]usKey {
	keys := []usKey{
		{"Space", 32, ' ', ' '}, {"Semicolon", 186, ';', ':'}, {"Equal", 187, '=', '+'}, {"Comma", 188, ',', '<'},
		{"Minus", 189, '-', '_'}, {"Period", 190, '.', '>'}, {"Slash", 191, '/', '?'}, {"Backquote", 192, '`', '~'},
		{"BracketLeft", 219, '[', '{'}, {"Backslash", 220, '\\', '|'}, {"BracketRight", 221, ']', '}'}, {"Quote", 222, '\'', '"'},
	}
	digit := '0'
	for _, shifted := range ")!@#$%^&*(" {
		keys = append(keys, usKey{"Digit" + string(digit), int(digit), digit, shifted})
		digit++
	}
	for letter := 'A'; letter <= 'Z'; letter++ {
		keys = append(keys, usKey{"Key" + string(letter), int(letter), unicode.ToLower(letter), letter})
	}
	byCharacter := map[rune]usKey{}
	for _, key := range keys {
		byCharacter[key.plain], byCharacter[key.shifted] = key, key
	}
	return byCharacter
}()

// keyFor returns the keystroke that types a character. One that the US layout lacks has no codes.
func keyFor(r rune) protocol.Keystroke {
	key, known := usKeys[r]
	return protocol.Keystroke{Key: string(r), Text: string(r), Code: key.code, KeyCode: key.keyCode, Shift: known && r != key.plain}
}

// On macOS these are menu commands, which a key event alone does not run.
var macCommands = map[string]string{"Meta+a": "selectAll", "Meta+z": "undo", "Meta+Shift+Z": "redo"}

func (k keystroke) input() input { return keyInput(k.events()) }

func (k keystroke) events() (down, up protocol.InputEvent) {
	modifiers := k.modifiers
	if k.Shift {
		modifiers |= shiftBit
	}
	event := func(kind, text string, commands ...string) protocol.InputEvent {
		return protocol.InputEvent{Method: "Input.dispatchKeyEvent", Params: map[string]any{
			"type": kind, "key": k.Key, "code": k.Code, "windowsVirtualKeyCode": k.KeyCode, "modifiers": modifiers,
			"text": text, "commands": append([]string{}, commands...),
		}}
	}
	down = event("keyDown", k.Text)
	if command, ok := macCommands[k.String()]; ok && runtime.GOOS == "darwin" {
		down = event("keyDown", "", command)
	}
	return down, event("keyUp", "")
}
