package mask

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Masking only ever takes text out.
func FuzzMask(f *testing.F) {
	for _, seed := range []string{
		`API_TOKEN=abc curl -u a:b -H "Cookie: a=1; b=2" https://a:b@x.test/?code=1 --password 'a b'`,
		"İ**Password:** `hunter2`, your code is 482 913, card 4242 4242 4242 4242\xff",
		"-----BEGIN RSA PRIVATE KEY-----\nmade\nup\n-----END", "backup codes: 1234 5678, ab12-cd34\nseed phrase: a b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for mark, mask := range map[string]func(string) string{Hidden: Text, Redacted: Prose} {
			masked, rest := mask(text), strings.ToValidUTF8(text, "\uFFFD")
			for kept := range strings.SplitSeq(masked, mark) {
				var found bool
				if _, rest, found = strings.Cut(rest, kept); !found || !utf8.ValidString(kept) {
					t.Fatalf("%q became %q", text, masked)
				}
			}
		}
	})
}

// Go's fuzzer fails an input that takes ten seconds, as a rule with quadratic time would.
func FuzzRepetition(f *testing.F) {
	f.Add("", "password=“a ")
	f.Fuzz(func(t *testing.T, lead, unit string) {
		text := lead + strings.Repeat(unit, (100<<10)/(len(unit)+1)) + "\n.\n.\n|\nAPI_TOKEN=otter"
		if !strings.ContainsAny(lead+unit, `"'`) && strings.HasSuffix(Prose(text), "otter") {
			t.Errorf("the secret after many of %q stayed", unit)
		}
	})
}
