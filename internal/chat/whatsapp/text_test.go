package whatsapp

import (
	"strings"
	"testing"
)

func TestRenderKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"read_file in README.md and main.go, 2 * 3": "",
		"rm *a* b":                    "```rm *a* b```",
		"- removed":                   "```- removed```",
		"``` ~gone~":                  "```ˋˋˋ ~gone~```",
		"HTTP://10.0.0.1:80/x":        "HTTP[:]//10[.]0[.]0[.]1:80/x",
		"example.com, a.example.sh.":  "example[.]com, a[.]example[.]sh.",
		"example.sh/data or run.sh":   "example[.]sh/data or run.sh",
		"example.xyz:8080?data=1 end": "example[.]xyz:8080?data=1 end",
	} {
		if want == "" {
			want = text
		}
		rendered := new(transport).Render("mock", text)
		if _, got, _ := strings.Cut(rendered, "\n\n"); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestTheLabelIsKnownWhenReformatted(t *testing.T) {
	for text, want := range map[string]bool{
		"👾 *Agent · mock*\n\n@me yes": true, "\u200e 👾\ufe0f Agent - mock @me": true, "*Agent · mock* yes": true,
		"👾 @me hello": false, "Agent Smith @me": false, "@me what is 👾 *Agent · mock*": false,
	} {
		if labelled(text) != want {
			t.Errorf("labelled(%q) is not %t", text, want)
		}
	}
}
