package mask

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// piece is a part of a text, in which %s stands for a secret that matches the pattern.
type piece struct{ form, pattern string }

const (
	word   = `z9[\w./+=!@#%*-]{4,40}q`
	phrase = `z9[\w ;&|<>./!@#-]{4,40}q`
	plain  = `z9[a-z\d]{20,30}`
)

var commandPieces = []piece{
	{"GH_TOKEN=%s make", word}, {"tool --password %s -v", word}, {"tool --client-secret=%s", word}, {"export db_pass='%s'", phrase},
	{`set API_KEY="%s"`, phrase}, {`curl -H "Authorization: Bearer %s" x.test`, word}, {"curl -H 'x-api-key: %s'", word},
	{"curl -H 'Cookie: a=1; b=%s'", word}, {"curl -su ann:%s x.test", word}, {"curl -s \\\n  -u ann:%s \\\n  x.test", word},
	{`curl -d '{"password": "%s"}'`, phrase}, {`curl -d "{\"password\": \"%s\"}"`, phrase}, {`curl -d '{"token":"a\"%s"}'`, phrase},
	{"git clone https://ann:%s@x.test/r", plain}, {"open x.test/cb?a=1&access_token=%s&b=2", word}, {"mysql -u root \\\n  -p%s shop", word},
	{"sshpass -p '%s' ssh x", phrase}, {"docker login -u ann -p %s", word}, {"login ghp_%s", plain}, {"echo eyJhbGciOiJ9.e30.%s", plain},
	{"echo '-----BEGIN PRIVATE KEY-----\r\nAAAA\r\n%s\r\n-----END PRIVATE KEY-----'", plain},
}

var prosePieces = []piece{
	{"Password: %s", word}, {"**PASSWORD:** `%s`", phrase}, {"my password is %s, come in", word}, {"| Passwort | %s |", word},
	{"Пароль = “%s”", phrase}, {"密码：%s", word}, {"Password:\r\n%s", word}, {"api key: %s", word}, {"seed phrase: %s", phrase},
	{"Your verification code is %s.", `[3-9]{6}`}, {"%s is your Acme code", `[3-9]{6}`}, {"PIN %s", `[3-9]{6}`},
	{"pay with %s", `4242[ -]?4242[ -]?4242[ -]?4242`}, {"IBAN %s", `DE89 ?3704 ?0044 ?0532 ?0130 ?00`},
}

var harmlessPieces = []piece{
	{"git checkout %s", `[\da-f]{40}`}, {"rm -rf build/%s", `[a-z]{1,3}`}, {"order %s", `\d{3}-\d{7}`}, {"mkdir -p %s", `[a-z]{1,3}`},
	{"ls /tmp/%s", `[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-a[\da-f]{3}-[a-f]{12}`}, {"TOKEN=$%s make", `[A-Z]{1,9}`},
	{"curl http://localhost:%s/a@b", `\d{4}`}, {`grep "token=" %s && echo "done"`, `[a-z]{1,3}`}, {"naïve 😀 %s", `\d{1,3}`},
}

// compose joins a few of the pieces, and returns what it put into them.
func compose(t *rapid.T, pieces []piece, joints ...string) (text string, planted []string) {
	for _, p := range rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces") {
		planted = append(planted, rapid.StringMatching(p.pattern).Draw(t, "planted"))
		text += fmt.Sprintf(p.form, planted[len(planted)-1]) + rapid.SampledFrom(joints).Draw(t, "joint")
	}
	return text, planted
}

func TestAPlantedSecretNeverSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		check := func(mask func(string) string, text string, secrets []string) {
			masked := mask(text + "the end")
			for _, secret := range secrets {
				if strings.Contains(masked, secret[:6]) || strings.Contains(masked, secret[len(secret)-6:]) {
					t.Fatalf("%q is still in %q", secret, masked)
				}
			}
			if again := mask(masked); again != masked || !strings.HasSuffix(masked, "the end") {
				t.Fatalf("%q became %q, and then %q", text, masked, again)
			}
		}
		command, secrets := compose(t, commandPieces, " ; ", " && ", " | ", "\n", "\r\n")
		check(Text, command, secrets)
		check(Prose, command, secrets)
		prose, secrets := compose(t, prosePieces, "\n", "\r\n", "\n\n> ")
		check(Prose, prose, secrets)
	})
}

func TestHarmlessTextStays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if text, _ := compose(t, harmlessPieces, " ; ", " && ", "\n", "\r\n"); Text(text) != text {
			t.Fatalf("%q became %q", text, Text(text))
		}
	})
}
