package act

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseKey(t *testing.T) {
	for written, want := range map[string]string{
		"enter": "Enter", "Return": "Enter", " ": "Space", "space": "Space", "ctrl + A": "Control+A", "Shift+tab": "Shift+Tab", "+": "+",
		"Control++": "Control++", "f5": "F5", "é": "é", "shift+a": "Shift+A",
		"": "", "Enterr": "", "Control+": "", "Hyper+a": "", "Control+v": "", "cmd+C": "", "Shift+Delete": "", "\n": "",
	} {
		if key, err := parseKey(written); (err == nil) != (want != "") || err == nil && key.String() != want {
			t.Errorf("parseKey(%q) = %v, %v; want %q", written, key, err, want)
		}
	}
}

func TestEveryPrintableKeyHasItsCodes(t *testing.T) {
	for r := ' '; r <= '~'; r++ {
		if key, err := parseKey(string(r)); err != nil || key.Code == "" || key.KeyCode == 0 || key.Text != string(r) {
			t.Errorf("%q is %#v, %v", r, key, err)
		}
	}
	for written, want := range map[string]string{
		".": ". Period 190 false", "-": "- Minus 189 false", "$": "$ Digit4 52 true", "Shift+/": "? Slash 191 true",
		"A": "A KeyA 65 true", "Control+A": "A KeyA 65 false", "é": "é  0 false",
	} {
		key, _ := parseKey(written)
		if got := fmt.Sprint(key.Key, " ", key.Code, " ", key.KeyCode, " ", key.Shift); got != want {
			t.Errorf("%q is %q; want %q", written, got, want)
		}
	}
}

func TestOnlyFiguresCostAKeyEach(t *testing.T) {
	for text, want := range map[string]int{
		"1,234.56": 8, "x": 1, "Ada Lovelace": 1, strings.Repeat("7", 100_000): 1, "1\n2": 1, "\nnext": 0,
	} {
		keys := 0
		for _, event := range typingOf(text).input().events {
			if event.Params["type"] == "keyDown" {
				keys++
			}
		}
		if keys != want {
			t.Errorf("%.20q takes %d keys; want %d", text, keys, want)
		}
	}
}

func FuzzParseKey(f *testing.F) {
	f.Add("Control+Shift+ArrowLeft")
	f.Fuzz(func(t *testing.T, written string) {
		key, err := parseKey(written)
		if err != nil {
			return
		}
		if again, err := parseKey(key.String()); err != nil || again.modifiers != key.modifiers {
			t.Fatalf("%q is %v, which reads back as %v, %v", written, key, again, err)
		}
	})
}
