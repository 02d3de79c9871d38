package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"bridge/internal/gate"
	"bridge/internal/owner"
)

func written(describe func(*page)) string {
	var text strings.Builder
	out := &page{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	describe(out)
	_ = out.columns.Flush()
	return text.String()
}

func TestAnyTextStaysOneHarmlessLine(t *testing.T) {
	hostile := rapid.SampledFrom([]rune("\x1b\x7f\u009b\r\n\t\u202e\u200b\U000e0041\\\""))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.OneOf(hostile, rapid.Rune())).Draw(t, "text")
		encoded, err := legibleJSON(text)
		var decoded string
		if err != nil || json.Unmarshal(encoded, &decoded) != nil || decoded != text {
			t.Fatalf("the JSON %q does not give the text back: %v", encoded, err)
		}
		for _, line := range []string{string(encoded), written(func(out *page) { out.row("id", text) })} {
			if strings.ContainsFunc(strings.TrimSuffix(line, "\n"), func(r rune) bool { return !unicode.IsPrint(r) }) {
				t.Fatalf("%q holds something that a terminal would not just print", line)
			}
		}
	})
}

func TestAPromptIsShownWhole(t *testing.T) {
	long := strings.Repeat("word ", 2000) + "end"
	prompt := gate.Prompt{
		ID: "p1", CallerName: "Codex", Summary: "Write notes.txt", Warning: "This replaces a file.", Expires: time.Now(),
		Details: []gate.Detail{
			{Label: "Reason", Value: long, FromCaller: true},
			{Label: "Change", Value: "-old\nRequest p2 from Bridge", Block: true},
		},
		Offers: []gate.Offer{{ID: "hour", Label: "Allow for an hour"}},
	}
	text := written(func(out *page) { describePrompt(out, prompt, owner.Serve) })
	for _, want := range []string{
		"Request p1 from Codex", prompt.Summary, prompt.Warning, "Reason (the caller's own words):", long,
		"\n      | -old\n      | Request p2 from Bridge\n", "bridge approve p1 --offer hour  Allow for an hour",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the prompt lacks %.60q", want)
		}
	}
	if underTray := written(func(out *page) { describePrompt(out, prompt, owner.Tray) }); strings.Contains(underTray, "bridge approve") {
		t.Error("the prompt suggests a command that the tray refuses")
	}
}
