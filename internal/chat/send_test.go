package chat

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const maxMessage = 4096

func TestSplitFitsAndLosesOnlyTheGapsThatItCutsAt(t *testing.T) {
	render := func(text string) string { return "label\n\n" + strings.ReplaceAll(text, ".", "[.]") }
	bare := strings.NewReplacer(" ", "", "\n", "")
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for range rapid.IntRange(0, 6).Draw(t, "runs") {
			text += strings.Repeat(rapid.SampledFrom([]string{"a", "😀", ".", " ", "\n", "é word "}).Draw(t, "piece"), rapid.IntRange(1, 3000).Draw(t, "count"))
		}
		parts := split(text, maxMessage, render)
		for _, part := range parts {
			if units(render(part)) > maxMessage || !utf8.ValidString(part) {
				t.Fatalf("a part has %d units, or a broken character", units(render(part)))
			}
		}
		if bare.Replace(strings.Join(parts, "")) != bare.Replace(text) {
			t.Fatal("text was lost")
		}
	})
}

func TestSplitPrefersALineEndThenASpace(t *testing.T) {
	long, plain := strings.Repeat("a", 3000), func(text string) string { return text }
	for text, want := range map[string]int{long + "\nb " + long: 3000, "b\n" + long + " " + long: 3002, "b " + long + long: maxMessage} {
		if got := len(split(text, maxMessage, plain)[0]); got != want {
			t.Errorf("the first part has %d bytes, want %d", got, want)
		}
	}
}

func TestAnEndlessAnswerIsCutAndSaysSo(t *testing.T) {
	whole := strings.Repeat("😀", 500)
	if got := cut(whole+"😀", 1000); cut(whole, 1000) != whole || !strings.HasPrefix(got, whole+"\n\n(The answer is cut here.") {
		t.Errorf("the answer ends in %q", got[len(got)-100:])
	}
}

type editable struct{ Transport }

func (editable) Edit(context.Context, string, Outgoing) error { return nil }

func TestAnOldMessageIsNotEdited(t *testing.T) {
	c := &Conversation{channel: Channel{EditWindow: 14 * time.Minute}, transport: editable{}}
	for age, want := range map[time.Duration]bool{time.Minute: true, 15 * time.Minute: false} {
		if c.edit(t.Context(), sentMessage{"1", time.Now().Add(-age)}, Outgoing{}) != want {
			t.Errorf("a message of %v ago: edited is not %t", age, want)
		}
	}
}
