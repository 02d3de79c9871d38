package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"bridge/internal/store"
)

var gateway = Section{Kind: Channel, ID: "gateway", Name: "Gateway", Fields: []Field{
	{Key: "baseUrl", Address: true},
	{Key: "token", Secret: true},
	{Key: "selfIds"},
	{Key: "port", Default: 8788, Max: 65535, Variable: "GATEWAY_PORT"},
	{Key: "sendPrompts", Default: false},
}}

func open(t *testing.T) *Store {
	t.Helper()
	keyring.MockInit()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(t.TempDir(), "none"))
	home := store.Home(t.TempDir())
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return NewStore(home, db, nil)
}

func TestDefaultThenSavedThenEnvironment(t *testing.T) {
	s := open(t)
	expect := func(port string) {
		t.Helper()
		if settings, err := s.Resolve(t.Context(), gateway); err != nil || settings.Values.String("port") != port {
			t.Fatalf("got %v, %v; want port %s", settings, err, port)
		}
	}
	save := func(port string) error { return s.Save(t.Context(), gateway, Values{"port": port}) }
	expect("8788")
	if err := save(" 9000 "); err != nil {
		t.Fatal(err)
	}
	expect("9000")
	if err := save("many"); err == nil || !strings.Contains(err.Error(), `"port"`) {
		t.Fatalf("a wrong value gave %v", err)
	}
	t.Setenv("GATEWAY_PORT", "9001")
	expect("9001")
	if err := save("9002"); err == nil || !strings.Contains(err.Error(), "GATEWAY_PORT") {
		t.Fatalf("a pinned value gave %v", err)
	}
	t.Setenv("GATEWAY_PORT", " ")
	expect("9000")
	if err := save(""); err != nil {
		t.Fatal(err)
	}
	expect("8788")
}

func TestSecretsStayOutOfValuesAndTheDatabase(t *testing.T) {
	s := open(t)
	if err := s.Save(t.Context(), gateway, Values{"token": "1:made-up", "owner": "7"}); err != nil {
		t.Fatal(err)
	}
	settings, err := s.Resolve(t.Context(), gateway)
	if err != nil || settings.Secrets["token"] != "1:made-up" || settings.Values["token"] != nil {
		t.Fatalf("got %v, %v", settings, err)
	}
	if all, err := s.channels.Read(); err != nil || len(all.Sections[gateway.ID].Values) != 0 {
		t.Fatalf("the database holds %v, %v", all, err)
	}
}

func TestSettingsFileHoldsHarnessesOnly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	content := "\ufeff{\"activeHarness\": \"codex\",\r\n" + `"harnesses": {"gateway": {"values": {"selfIds": "1@c.us"}}}}`
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(fileVariable, path)
	s := open(t)
	if id, _, err := s.ChosenAgent(); id != "codex" || err != nil {
		t.Errorf("the harness is %q, %v", id, err)
	}
	if settings, err := s.Resolve(t.Context(), gateway); err != nil || settings.Values["selfIds"] != nil {
		t.Errorf("the file named an owner: %v, %v", settings, err)
	}
}

func TestAWrongValueIsExplained(t *testing.T) {
	for _, c := range [][3]string{
		{"port", "99999", "at most 65535"}, {"port", "0", "at least 1"}, {"port", "1.5", "1.5 is not a whole number"}, {"port", "NaN", `"NaN" is not a number`},
		{"sendPrompts", "maybe", "not true or false"}, {"baseUrl", "127.0.0.1:2785", "must start with http://"},
		{"port", "8790", "<nil>"}, {"baseUrl", "HTTPS://gateway.test", "<nil>"},
	} {
		if _, err := gateway.Check(Values{c[0]: c[1]}); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s = %s gave %v; want %s", c[0], c[1], err, c[2])
		}
	}
}
