package clip

import (
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestEachCutKeepsAsManyWholeCharactersAsFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 20).Draw(t, "limit")
		runes := []rune(text)
		kept := min(limit, len(runes))

		start := Bytes(text, limit)
		rest, isStart := strings.CutPrefix(text, start)
		_, next := utf8.DecodeRuneInString(rest)
		if !isStart || !utf8.ValidString(start) || len(start) > limit || rest != "" && len(start)+next <= limit {
			t.Errorf("Bytes = %q", start)
		}
		units := func(text string) int { return len(utf16.Encode([]rune(text))) }
		start = UTF16(text, limit)
		if count := utf8.RuneCountInString(start); start != string(runes[:count]) || units(start) > limit || start != text && units(string(runes[:count+1])) <= limit {
			t.Errorf("UTF16 = %q", start)
		}
		want := string(runes[:kept])
		if kept < len(runes) {
			want += "…"
		}
		if got := Ellipsis(text, limit); got != want {
			t.Errorf("Ellipsis = %q, want %q", got, want)
		}
		if got, want := Last(text, limit), string(runes[len(runes)-kept:]); got != want {
			t.Errorf("Last = %q, want %q", got, want)
		}
	})
}
