package secrets_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

// The page repeats the search as it is, and in base64.
const searchPage = `<label>Password <input id=field type=password></label>
	<label>Search <input oninput="echo.textContent = 'No results for ' + value + ' at ' + btoa(value)"></label><p id=echo></p><p>Shipping 2031`

// testGuesses writes a wrong guess and the right one. The agent must get the same page back for both.
func testGuesses(t *testing.T, studio studio) {
	s := studio.show(t, rig.NewSite(t, rig.Pages{"/": searchPage}).URL("bank.test", "/"))
	search := s.agent.Ref(t, "textbox", "Search")
	after := func(text string) string {
		s.agent.Call(t, "browser_type", rig.Args{"ref": search, "text": text}).OK(t)
		_, page, _ := strings.Cut(s.agent.Snapshot(t), " px\n")
		page, _, _ = strings.Cut(page, "</untrusted")
		return page
	}
	encode := func(text string) string { return base64.RawStdEncoding.EncodeToString([]byte(text)) }
	// Each password stays known, so they differ in length.
	for _, c := range []struct{ password, wrong string }{{"sunshine", "football"}, {"Summer2024!", "Winter2023!"}, {"1234567", "7654321"}} {
		rig.Eval[any](t, s.tab, script(`field.value = %s`, c.password))
		spellings := []func(string) string{strings.Clone, strings.ToUpper}
		if c.password != "1234567" {
			spellings = append(spellings, encode)
		}
		for _, spell := range spellings {
			seen := func(guess string) string {
				// What stays readable may of course differ.
				return strings.ReplaceAll(after(spell(guess)), encode(spell(guess)), "")
			}
			if wrong, right := seen(c.wrong), seen(c.password); wrong != right || !strings.Contains(right, "for [redacted password]") {
				t.Errorf("a wrong guess at %q gives\n%s\nand the right one\n%s", c.password, wrong, right)
			}
		}
	}
	if page := after("Lisbon, flat 221"); !strings.Contains(page, "for Lisbon, flat 221") || !strings.Contains(page, "Shipping 2031") {
		t.Errorf("ordinary text was redacted:\n%s", page)
	}
}
