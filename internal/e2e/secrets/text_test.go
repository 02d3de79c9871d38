package secrets_test

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"bridge/internal/e2e/rig"
)

//go:embed testdata/text.txt
var textCases string

var (
	planted  = regexp.MustCompile(`«[^»]*»`)
	redacted = regexp.MustCompile(`\[redacted [\w -]+\]`)
)

func TestTextRules(t *testing.T) { loadRules(t).testText(t) }

func (r rules) testText(t *testing.T) {
	for name, test := range map[string]func(*testing.T){
		"cases": r.testCases, "private keys": r.testPrivateKeys, "known values": r.testKnownValues,
		"disguised secrets": r.testDisguises, "ordinary values": r.testOrdinary, "records": r.testRecords,
		"repetitive text": r.testRepetitive, "planted secrets": r.testPlanted, "repeated values": r.testRepeatedValues,
	} {
		t.Run(name, test)
	}
}

type textCase struct {
	marked, text string
	pageOnly     bool
}

func readCases() (cases []textCase) {
	m := newMaker(1)
	fill := strings.NewReplacer("¶", "\n", "→", "\t", "{card}", m.card(), "{password}", m.password(), "{key}", m.apiKey(),
		"{hex}", m.text(hex, 32), "{jwt}", m.webToken(), "{random}", m.text(base62, 40))
	for line := range strings.Lines(textCases) {
		if line = fill.Replace(strings.TrimSpace(line)); line != "" && line[0] != '#' {
			marked, pageOnly := strings.CutPrefix(line, "§ ")
			cases = append(cases, textCase{marked, strings.NewReplacer("«", "", "»", "").Replace(marked), pageOnly})
		}
	}
	return cases
}

func (r rules) testCases(t *testing.T) {
	for _, c := range readCases() {
		if got := r.redact(t, c.text); redacted.ReplaceAllString(got, "█") != planted.ReplaceAllString(c.marked, "█") {
			t.Errorf("%q\nbecame %q", c.marked, got)
		}
	}
}

func (r rules) testPrivateKeys(t *testing.T) {
	key, lines := newMaker(2).privateKey()
	for _, lineBreak := range []string{"\n", "\r\n", " ", `\n`, "\n\t\n"} {
		got := r.redact(t, "Before\n"+strings.ReplaceAll(key, "\n", lineBreak)+"\nAfter")
		for _, line := range lines {
			if strings.Contains(got, line[:8]) || !strings.HasSuffix(got, "-----\nAfter") {
				t.Errorf("with line break %q: %q", lineBreak, got)
			}
		}
	}
}

func (r rules) testKnownValues(t *testing.T) {
	for _, c := range []struct{ value, kind, text string }{
		{"tr0ub& dor", "password", `«tr0ub& dor» ?q=«tr0ub%26+dor» ?q=«tr0ub%26%20dor» «TR0UB& DOR» «dHIwdWImIGRvcg»==`},
		{`mot"d'été9`, "password", `{"x":"«mot\"d'été9»"} ?q=«mot%22d%27%C3%A9t%C3%A99»`},
		{"sunshine", "password", "You typed «sunshine». Sunshines and moonshine stay."},
		{"password", "password", "Forgot password?"},
		{"482913", "one-time code", "«482 913» «482913» 14829130"},
		{"737", "security code", "Sent «737», for $737 or 737.50 or 17370"},
		{"2029", "card expiry", "Plans for 2029"},
	} {
		got := rig.Eval[string](t, r.tab, script(
			`{ const known = new rules.KnownValues(); known.add({value: %s, kind: %s}); rules.redactText(%s, known) }`,
			c.value, c.kind, strings.NewReplacer("«", "", "»", "").Replace(c.text)))
		if want := planted.ReplaceAllString(c.text, "[redacted "+c.kind+"]"); got != want {
			t.Errorf("knowing %q:\n got %q\nwant %q", c.value, got, want)
		}
	}
}

func (r rules) testDisguises(t *testing.T) {
	rapid.Check(t, func(check *rapid.T) {
		m := newMaker(rapid.Uint64().Draw(check, "seed"))
		separator := m.pick("", " ", "-", "\u00a0", "\u2009", "\u2011")
		secret := m.pick(inFours(m.card(), separator), inFours(m.iban(), separator), m.apiKey(), m.webToken())
		var disguised strings.Builder
		for i, char := range secret {
			if i > 0 && m.IntN(8) == 0 {
				disguised.WriteString(m.pick("\u200b", "\u200d", "\u00ad", "\u2060", "\ufeff"))
			}
			if unicode.IsDigit(char) && m.IntN(4) == 0 {
				char += '０' - '0'
			}
			disguised.WriteRune(char)
		}
		lead, tail := m.pick("", "See ", "😀 (", "番号", "a\n"), m.pick("", " now", ").", "です", "\tb")
		if got := r.redact(t, lead+disguised.String()+tail); redacted.ReplaceAllString(got, "█") != lead+"█"+tail {
			check.Fatalf("%q became %q", lead+disguised.String()+tail, got)
		}
	})
}

func (r rules) testOrdinary(t *testing.T) {
	rapid.Check(t, func(check *rapid.T) {
		m := newMaker(rapid.Uint64().Draw(check, "seed"))
		n := func(length int) string { return m.text(digits, length) }
		h := func(length int) string { return m.text(hex, length) }
		var page strings.Builder
		for range 200 {
			page.WriteString(m.pick(
				"Order "+n(3)+"-"+n(7)+"-"+n(7), "Invoice no. "+n(16), fmt.Sprintf("on 20%s-0%d-1%s", n(2), 1+m.IntN(9), n(1)),
				"$"+n(1)+","+n(3)+"."+n(2), "tel +1 "+n(3)+" "+n(3)+" "+n(4), "commit "+h(40), "sha256 "+h(64), "at 17"+n(11),
				"id "+h(8)+"-"+h(4)+"-4"+h(3)+"-a"+h(3)+"-"+h(12),
			) + m.pick(" ", "\n", ", ", "\t"))
		}
		if got := r.redact(t, page.String()); got != page.String() {
			at := redacted.FindStringIndex(got)[0]
			check.Fatalf("ate ordinary text: %q", page.String()[max(0, at-40):min(page.Len(), at+60)])
		}
	})
}

func (r rules) testRecords(t *testing.T) {
	m := newMaker(3)
	key, _ := m.privateKey()
	pieces := rapid.SampledFrom([]string{
		"\n", "\t", "\r", "\x00", "\x1f", " ", "\u200b", "%0A", "%20", "password", "code", "verification code", "cookie", ":", "=", `"`,
		"4242", "482913", "a=b", "😀", "https://a:b", "@", m.card(), m.iban(), m.apiKey(), key[:60], key,
	})
	separators := regexp.MustCompile(`[^\x00-\x1f]`)
	rapid.Check(t, func(check *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 20, 200).Draw(check, "pieces"), "")
		if got := r.redact(t, text); separators.ReplaceAllString(got, "") != separators.ReplaceAllString(text, "") {
			check.Fatalf("the separators of %q changed: %q", text, got)
		}
	})
}

// A rule that took quadratic time would not get through half a megabyte before the rig gives up.
func (r rules) testRepetitive(t *testing.T) {
	card := newMaker(4).card()
	for _, unit := range []string{
		"a", "1", "1 ", "4242 ", "aB3", " ", "@", "://a", "%25", "\u200b", "code ", "password", "password=", "key=a.", "token:'", "cookie: ",
		"eyJaaaaaaaaaaaaaaaa.", "aB3aaaaaaaaaaaaaaa/", "sk-", "DE12 ", "PRIVATE KEY-----", "PRIVATE KEY----- ",
	} {
		tail := rig.Eval[string](t, r.tab, script(`rules.redactText("".padEnd(5e5, %s) + "\n-, " + %s).slice(-40)`, unit, card))
		if !strings.HasSuffix(tail, ", [redacted card number]") {
			t.Errorf("after many of %q: %q", unit, tail)
		}
	}
	// A document may hold eight million characters.
	if tail := rig.Eval[string](t, r.tab, script(`rules.redactText("1".repeat(8e6) + " " + %s).slice(-24)`, card)); tail != "1 [redacted card number]" {
		t.Errorf("after the longest number: %q", tail)
	}
}
