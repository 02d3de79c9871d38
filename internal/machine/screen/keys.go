package screen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"bridge/internal/gate"
)

// key is a character, or else a named key with its X11 keysym and its Windows and macOS key codes.
type key struct {
	char              rune
	x11, windows, mac uint16
}

// chord is a key with the modifiers that are held for it.
type chord struct {
	held []key
	key  key
}

var (
	shift     = key{0, 0xffe1, 0x10, 56}
	control   = key{0, 0xffe3, 0x11, 59}
	alt       = key{0, 0xffe9, 0x12, 58}
	meta      = key{0, 0xffeb, 0x5b, 55}
	modifiers = map[string]key{
		"shift": shift, "control": control, "ctrl": control, "alt": alt, "option": alt,
		"meta": meta, "cmd": meta, "command": meta, "super": meta, "win": meta,
	}
	namedKeys = map[string]key{
		"enter": {0, 0xff0d, 0x0d, 36}, "tab": {0, 0xff09, 0x09, 48}, "escape": {0, 0xff1b, 0x1b, 53}, "space": {0, 0x20, 0x20, 49},
		"backspace": {0, 0xff08, 0x08, 51}, "delete": {0, 0xffff, 0x2e, 117},
		"home": {0, 0xff50, 0x24, 115}, "end": {0, 0xff57, 0x23, 119}, "pageup": {0, 0xff55, 0x21, 116}, "pagedown": {0, 0xff56, 0x22, 121},
		"left": {0, 0xff51, 0x25, 123}, "up": {0, 0xff52, 0x26, 126}, "right": {0, 0xff53, 0x27, 124}, "down": {0, 0xff54, 0x28, 125},
	}
	macFunctionKeys = []uint16{122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111}

	errKeys = gate.BadInput(`keys must be one key with any modifiers, such as "Control+Shift+T"; the named keys are Enter, Tab, Escape, Space, Backspace, Delete, Home, End, PageUp, PageDown, Left, Up, Right, Down and F1 to F12`)
)

// parseChord never quotes its input, since the record keeps errors.
func parseChord(text string) (c chord, err error) {
	for {
		name, rest, more := strings.Cut(text, "+")
		if !more || text == "+" {
			break
		}
		modifier, known := modifiers[strings.ToLower(name)]
		if !known || slices.Contains(c.held, modifier) {
			return c, errKeys
		}
		c.held, text = append(c.held, modifier), rest
	}
	name := strings.TrimPrefix(strings.ToLower(text), "arrow")
	number, _ := strconv.Atoi(strings.TrimPrefix(name, "f"))
	char, size := utf8.DecodeRuneInString(text)
	switch {
	case size > 0 && size == len(text) && unicode.IsPrint(char):
		// "Control+T" names the key, not a capital.
		if c.key.char = char; len(c.held) > 0 {
			c.key.char = unicode.ToLower(char)
		}
	case strings.HasPrefix(name, "f") && number >= 1 && number <= len(macFunctionKeys):
		c.key = key{0, 0xffbd + uint16(number), 0x6f + uint16(number), macFunctionKeys[number-1]}
	case namedKeys[name] != key{}:
		c.key = namedKeys[name]
	case modifiers[name] != key{}:
		c.key = modifiers[name]
	default:
		return c, errKeys
	}
	return c, nil
}

// writes reports whether the chord may put a character into a field. Alt does on macOS, and with Control on Windows.
func (c chord) writes() bool {
	command := slices.Contains(c.held, meta) || slices.Contains(c.held, control) && !slices.Contains(c.held, alt)
	return c.key.char != 0 && !command
}
