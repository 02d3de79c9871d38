package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"testing"
	"unicode"
)

// JSON for a terminal holds nothing that one would obey, and has the same value.
func FuzzLegibleJSON(f *testing.F) {
	f.Add("a\x1b[2J\u009b\x7f\u202e\U000e0041\\u0041")
	f.Fuzz(func(t *testing.T, text string) {
		line, err := legibleJSON(text)
		var back string
		if err := cmp.Or(err, json.Unmarshal(line, &back)); err != nil || back != string([]rune(text)) {
			t.Fatalf("%q reads back as %q, %v", line, back, err)
		}
		if bytes.ContainsFunc(line[:len(line)-1], func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("printed %+q", line)
		}
	})
}
