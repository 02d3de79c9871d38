package mask

import (
	"encoding/base64"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Prose is held to the same cases as a page's text. It may hide more around a secret.
func TestProseOnTheExtensionsCases(t *testing.T) {
	cases, err := os.ReadFile("../../extension/test/redact/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	random := strings.Repeat("q7ZkP2xWm9", 4)
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	fill := strings.NewReplacer("¶", "\n", "→", "\t", "{card}", "5555555555554444", "{password}", "maple417!dkfhb", "{key}", "ghp_"+random,
		"{hex}", strings.Repeat("7c0e19ab", 4), "{jwt}", part(`{"alg":"HS256"}`)+"."+part(`{"sub":"1"}`)+"."+random, "{random}", random)
	planted := regexp.MustCompile(`«([^»]*)»`)
	for line := range strings.Lines(string(cases)) {
		marked := fill.Replace(strings.TrimSpace(line))
		if marked == "" || marked[0] == '#' || strings.HasPrefix(marked, "§ ") {
			continue
		}
		text, secrets := planted.ReplaceAllString(marked, "$1"), planted.FindAllStringSubmatch(marked, -1)
		got := Prose(text)
		for _, secret := range secrets {
			if strings.Contains(got, secret[1]) {
				t.Errorf("%q\nbecame %q", marked, got)
			}
		}
		if len(secrets) == 0 && got != text {
			t.Errorf("%q\nbecame %q", marked, got)
		}
	}
}
