package chat

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"bridge/internal/clip"
	"bridge/internal/gate"
)

// Only a plain yes allows, and a command's name is one word.
func FuzzReplies(f *testing.F) {
	for _, seed := range []string{"Yes!", "ok, thanks.", "yes, but not that", "abc123 y", "/approve ABC123", "/offer abc123 1", "ok?", "-1", "!ok", "/mode write", "/tmp/x is full"} {
		f.Add(seed)
	}
	yes := regexp.MustCompile(`^[\pP\s\pZ\v\x{85}]*(y|yes|yeah|yep|ok|okay|approved?|allow|go|1)[\pP\s\pZ\v\x{85}]*(please|thanks)?[\pP\s\pZ\v\x{85}]*$`)
	doubt := regexp.MustCompile(`[?？¿]|(^|\s)-1`)
	prompt := &shown{Prompt: gate.Prompt{ID: "abc123", Offers: []gate.Offer{{ID: "hour"}}}}
	f.Fuzz(func(t *testing.T, text string) {
		message := Message{Text: strings.TrimSpace(text), Addressed: true}
		name, argument := parseCommand(message)
		if strings.ContainsFunc(name, unicode.IsSpace) || !strings.HasSuffix(message.Text, argument) {
			t.Fatalf("the command is %q with %q", name, argument)
		}
		answer, _ := read(message, func(word string) bool { return word == prompt.ID }).answerTo(prompt)
		if !answer.Allow || name == "approve" || name == "offer" {
			return
		}
		if words := strings.Replace(strings.ToLower(text), prompt.ID, "", 1); answer.Offer != "" || !yes.MatchString(words) || doubt.MatchString(text) {
			t.Fatalf("%q gives %+v", text, answer)
		}
	})
}

// Every part fits once it is rendered, and only blanks are lost.
func FuzzSplit(f *testing.F) {
	f.Add("a.b 😀\n", uint16(1500))
	f.Add(".", uint16(5000))
	render := func(text string) string { return "Agent\n\n" + strings.ReplaceAll(text, ".", "[.]") }
	f.Fuzz(func(t *testing.T, unit string, times uint16) {
		text := strings.Repeat(clip.UTF16(string([]rune(unit)), 20), int(times%6000))
		parts := split(text, maxMessage, render)
		for _, part := range parts {
			if len(utf16.Encode([]rune(render(part)))) > maxMessage || !utf8.ValidString(part) {
				t.Fatalf("a part has %d bytes", len(part))
			}
		}
		if strings.Join(strings.Fields(strings.Join(parts, "")), "") != strings.Join(strings.Fields(text), "") {
			t.Fatal("the parts are not the text")
		}
	})
}

func FuzzSafeName(f *testing.F) {
	f.Add("../../.ssh/id", "")
	f.Add("", "image/../png")
	f.Fuzz(func(t *testing.T, name, kind string) {
		if got := safeName(&File{Name: name, Mime: kind}); got != filepath.Base(got) || got[0] == '.' || len(got) > maxName || gate.Legible(got) != got {
			t.Fatalf("got %q", got)
		}
	})
}
