package secrets_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"bridge/internal/e2e/rig"
)

// trial is a text, the value that a secret field holds if there is one, and what must go.
type trial struct {
	Text, Known string
	secrets     []string
}

// try checks that no part of a secret survives, that the text's end does, and that redacting again changes nothing.
func (r rules) try(t *testing.T, count int, makeUp func(maker) trial) {
	trials := make([]trial, count)
	for seed := range trials {
		trials[seed] = makeUp(newMaker(uint64(seed)))
		trials[seed].Text += "\n-, the end"
	}
	results := rig.Eval[[][2]string](t, r.tab, script(`%s.map(({Text, Known}) => {
		const known = new rules.KnownValues();
		known.add({value: Known, kind: "password"});
		const once = rules.redactText(Text, known);
		return [once, rules.redactText(once, known)];
	})`, trials))
	faults := 0
	for seed, trial := range trials {
		once, twice := results[seed][0], results[seed][1]
		sound := once == twice && strings.HasSuffix(once, "the end")
		for _, secret := range trial.secrets {
			sound = sound && !strings.Contains(once, secret[:6]) && !strings.Contains(once, secret[len(secret)-6:])
		}
		if !sound {
			t.Errorf("seed %d, knowing %q:\n%+q became\n%+q and then\n%+q", seed, trial.Known, trial.Text, once, twice)
			if faults++; faults == 8 {
				return
			}
		}
	}
}

func (r rules) testPlanted(t *testing.T) {
	r.try(t, 1000, func(m maker) (made trial) {
		for range 1 + m.IntN(4) {
			form, secret := m.setting()
			secret = m.disguise(secret)
			made.Text += strings.Replace(form, "«»", secret, 1) + m.pick("\n", "\r\n", "\n\t")
			made.secrets = append(made.secrets, secret)
		}
		return made
	})
}

// setting returns a secret and a text for it to stand in, at "«»".
func (m maker) setting() (form, secret string) {
	anywhere := m.pick("«»", "See «».", `{"a":["«»"]}`, "https://a.test/?q=«»&page=2", "（«»）です", "a\t«»\tb")
	switch m.IntN(6) {
	case 0:
		return anywhere, m.pick(m.card(), m.iban(), m.apiKey(), m.webToken())
	case 1:
		return m.pick("Card «» exp", "Karte\n«»"), inFours(m.pick(m.card(), m.iban()), m.pick(" ", "-", "\n", "\t", "\u00a0"))
	case 2:
		return m.pick("Password: «»", "PASSWORD\t«»", "Mot de passe : «»", "密码：«»", `{"password":"«»"}`, `"{\"password\":\"«»\"}"`,
			"db_password='«»'", "https://ann:«»@a.test/", "/login?user=ann&password=«»&next=1"), m.password()
	case 3:
		return m.pick("Authorization: Bearer «»", "Cookie: a=1; sid=«»", `"api_key": "«»"`, "/cb#access_token=«»", "/cb?code=«»&state=1",
			"/go?next=%2Fcb%3Ftoken%3D«»", "client_secret=«»"), "7" + m.text(hex, 23)
	}
	return m.pick("Your verification code is «».", "«» is your Acme code", "Bestätigungscode\n«»", "?text=Your+code+is+«»"), m.code()
}

// disguise writes some letters and digits in another way that reads the same.
func (m maker) disguise(secret string) string {
	var out strings.Builder
	way := m.IntN(5)
	for i, char := range secret {
		switch {
		case i == 0 || m.IntN(3) > 0 || !strings.ContainsRune(base62, char), way == 0:
			out.WriteRune(char)
		case way == 1:
			out.WriteString(m.pick("\u200b", "\u00ad", "\u2060\u200d") + string(char))
		case way == 2:
			out.WriteRune(char + '０' - '0')
		default:
			fmt.Fprintf(&out, m.pick("%%%02x", "%%%02X", "%%25%02X"), char)
		}
	}
	return out.String()
}

func (r rules) testRepeatedValues(t *testing.T) {
	r.try(t, 500, func(m maker) trial {
		value := "q" + m.text(base62, 6)
		for range 1 + m.IntN(6) {
			value += m.pick(" ", "&", "/", "+", "%", "<", `"`, "'", `\`, "?", "~", "!", "*", "(", "$", "é", "密", "😀") + m.text("ghjk", m.IntN(3))
		}
		value += m.text("ghjk", 5) + "7"
		inJSON, _ := json.Marshal(value)
		plainJSON := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
		spelled := m.pick(value, strings.ToUpper(value), url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)),
			string(inJSON[1:len(inJSON)-1]), plainJSON, asASCII(plainJSON), strings.ReplaceAll(asASCII(plainJSON), "/", `\/`),
			base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)))
		return trial{m.pick("", "You typed ", "?q=", `{"a":"`, "x") + spelled + m.pick("", ".", "&b", `"}`, "=="), value, []string{spelled}}
	})
}

// asASCII escapes as Python's and PHP's JSON do.
func asASCII(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 0x80 {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
