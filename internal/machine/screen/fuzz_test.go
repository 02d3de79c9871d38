package screen

import (
	"strings"
	"testing"
	"unicode"
)

func FuzzParseChord(f *testing.F) {
	for _, seed := range []string{"Control+Shift+T", "ctrl++", "cmd+meta+a", "ArrowLeft", "F12", "é", "Shift", "a+b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseChord(text)
		if err != nil {
			return
		}
		// A plus sign parts the names, unless it is the key.
		held := strings.Count(strings.TrimSuffix(text, "+"), "+")
		if len(c.held) != held || (c.key.char == 0) == (c.key.x11 == 0) || unicode.IsControl(c.key.char) && c.key.char != 0 {
			t.Fatalf("%q is %+v", text, c)
		}
	})
}
