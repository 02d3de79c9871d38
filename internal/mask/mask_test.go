package mask

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSecretsAreHidden(t *testing.T) {
	for text, want := range map[string]string{
		`API_TOKEN=abc123 make deploy`:                                `API_TOKEN=[hidden] make deploy`,
		`export AWS_SECRET_ACCESS_KEY="a b/c"; aws s3 ls`:             `export AWS_SECRET_ACCESS_KEY="[hidden]"; aws s3 ls`,
		`tool --password hunter2 --verbose`:                           `tool --password [hidden] --verbose`,
		`tool --api-key=abc && ls`:                                    `tool --api-key=[hidden] && ls`,
		`curl -H "Authorization: Bearer abc.def" https://x.test`:      `curl -H "Authorization: Bearer [hidden]" https://x.test`,
		`curl -H 'X-Token: abc' -H 'Cookie: a=1; b=2' https://x.test`: `curl -H 'X-Token: [hidden]' -H 'Cookie: [hidden]' https://x.test`,
		`curl -s -u ann:hunter2 https://x.test`:                       `curl -s -u ann:[hidden] https://x.test`,
		`curl -d '{"password": "a b"}' x.test`:                        `curl -d '{"password": "[hidden]"}' x.test`,
		`git clone https://ann:p@ss@x.test/r`:                         `git clone https://ann:[hidden]@x.test/r`,
		`https://x.test/cb?code=abc&page=2`:                           `https://x.test/cb?code=[hidden]&page=2`,
		`mysql -u root -phunter2 shop`:                                `mysql -u root -p[hidden] shop`,
		"login ghp_" + strings.Repeat("a1", 18):                       `login [hidden]`,
		`cast wallet address --mnemonic "otter maple quartz river"`:   `cast wallet address --mnemonic "[hidden]"`,
		`SEED_PHRASE='otter maple quartz river' npm start`:            `SEED_PHRASE='[hidden]' npm start`,
		`useradd -p '$6$x9Qm27Lp$c8qm1vuu0apz/k4lr7tny.e5' ann; id`:   `useradd -p '[hidden]' ann; id`,
		`login q7ZkP2xWm9LbT4vRn8YcH3sD`:                              `login [hidden]`,
		"-----BEGIN RSA PRIVATE KEY-----\nmade\nup\n-----END":         `-----BEGIN RSA PRIVATE KEY-----[hidden]-----END`,
	} {
		if got := Text(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestOrdinaryCommandsStay(t *testing.T) {
	for _, text := range []string{
		`git checkout 1b28017c39c21fbc02469e767a99193b201f3a2c`,
		`go test -run TestMCPClientStartedBeforeTheService ./...`,
		`mkdir -p build && grep -rn token src`,
		`docker run -u 1000:1000 -p 80:80 image`,
		`docker login --password-stdin`,
		`rm -r $1$HOME/projects/shop/node_modules`,
		`curl -H "Authorization: Bearer $TOKEN" http://localhost:8078/a@b`,
		`TOKEN="$(rm -rf important)" make`,
	} {
		if got := Text(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestANamedSecretIsHiddenWhereverItStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := "z9" + rapid.StringMatching(`[A-Za-z0-9_./+=-]{4,60}`).Draw(t, "secret")
		name := rapid.SampledFrom([]string{"GH_TOKEN=", "--password ", "db_pass=", "--client-secret=", "Bearer "}).Draw(t, "name")
		before := rapid.StringMatching(`([a-z]{1,5} ){0,4}`).Draw(t, "before")
		if got := Text(before + name + secret + " ; rm notes"); strings.Contains(got, secret) || !strings.HasSuffix(got, " ; rm notes") {
			t.Fatalf("got %s", got)
		}
	})
}
