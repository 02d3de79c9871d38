package mask

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestProse(t *testing.T) {
	secret := regexp.MustCompile(`«[^»]*»`)
	for _, marked := range []string{
		"**Password:** «hunter2»",
		"**Password**: «hunter2»",
		"password: «`hunter2`»",
		"password: «$ecret&x;9»",
		"the wifi password is «sunshine»",
		"The password for the guest wifi is «Tulip-44», come in",
		"| Password | «otter99» |",
		"Password:\n«otter99»\nsee you",
		"API key: «abc123», access token = «def456»",
		"Refresh Token: «plainword»",
		"seed phrase: «otter maple quartz river»\nkeep it",
		"Here are my 12 words\n\n1. «Otter 2. Maple 3. Quartz 4. River 5. Candle 6. Spoon\n7. Violet 8. Anchor 9. Meadow 10. Pilot 11. Lemon 12. Harbor»\nIs that safe?",
		"door code «4821», second floor",
		"İİ ПАРОЛЬ: «выдра»",
		"key «sk-" + strings.Repeat("a", 16) + "» and «gho_" + strings.Repeat("b", 20) + "»",
		"-----BEGIN RSA PRIVATE KEY-----«\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\nmadeup\n»-----END",
		"password: string;\nsecret: ${SECRET}\ntoken = $TOKEN\napi key: <your key>",
		"if password == expected { return }",
		"Use a Bearer token, and a password manager. My password is incorrect.",
		"Your code has 1200 lines",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		if got, want := Prose(text), secret.ReplaceAllString(marked, Redacted); got != want {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func TestProseHidesAPasswordAmidAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := "z9" + rapid.StringMatching(`[!-~]{4,30}`).Draw(t, "secret") + "q"
		label := rapid.SampledFrom([]string{"Password: ", "**password:** ", "my password is ", "Passwort = ", "api key: "}).Draw(t, "label")
		if got := Prose(rapid.String().Draw(t, "before") + "\n.\n" + label + secret + "\nthe end"); strings.Contains(got, secret[:6]) || !strings.HasSuffix(got, "the end") {
			t.Fatalf("got %q", got)
		}
	})
}

// A rule skips what it has read, which must not take it past a later secret.
func TestRepeatedCues(t *testing.T) {
	for _, rule := range forProse().rules {
		cue, _, _ := strings.Cut(rule.cues, "|")
		for _, gap := range []string{"", " ", ":", "=\""} {
			if got := Prose(strings.Repeat(cue+gap, 100) + "\n.\n|\npw=otter"); strings.HasSuffix(got, "otter") {
				t.Errorf("the secret after many of %q stayed", cue+gap)
			}
		}
	}
}
