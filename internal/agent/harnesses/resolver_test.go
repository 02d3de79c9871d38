package harnesses

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/settings"
	"bridge/internal/store"
)

func newResolver(t *testing.T) *Resolver {
	t.Helper()
	home := store.Home(t.TempDir())
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return &Resolver{Home: home, Settings: settings.NewStore(home, db, nil)}
}

// addPlugin installs a plug-in that is ready, with a secret and a required setting.
func addPlugin(t *testing.T, r *Resolver) {
	t.Helper()
	put(t, r.Home.Path("harnesses", "mine", "run"), "")
	put(t, r.Home.Path("harnesses", "mine", "harness.json"), `{"id":"mine","name":"Mine","version":"1.0.0","kind":"native","entry":"run",
		"capabilities":{"streaming":true,"resume":false,"approvals":true,"nativeMcp":false,"reportsCost":false},
		"config":{"type":"object","required":["team"],"properties":{"team":{"type":"string"},"token":{"type":"string","format":"password"}}}}`)
}

func resolve(t *testing.T, r *Resolver, id string) *Agent {
	t.Helper()
	found, err := r.Resolve(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func save(t *testing.T, r *Resolver, id string, values settings.Values) {
	t.Helper()
	if err := r.Settings.Save(t.Context(), resolve(t, r, id).Manifest().Section(), values); err != nil {
		t.Fatal(err)
	}
}

func wantDefault(t *testing.T, r *Resolver, want string) {
	t.Helper()
	for _, id := range []string{"", "Auto"} {
		if got := resolve(t, r, id).Manifest().ID; got != want || r.DefaultID(t.Context()) != want {
			t.Errorf("%q gave %s, labelled %s; want %s", id, got, r.DefaultID(t.Context()), want)
		}
	}
}

func TestAnAgentThatMustBeNamedIsNeverTheDefault(t *testing.T) {
	r := newResolver(t)
	t.Setenv(program.PathVariable, filepath.Dir(put(t, filepath.Join(t.TempDir(), "hermes"), "#!/bin/sh\necho 1.0.0\n")))
	for _, id := range []string{"mock", "hermes"} {
		if !resolve(t, r, id).Check(t.Context()).Available {
			t.Errorf("%s is not ready when it is named", id)
		}
	}
	if _, err := r.Resolve(t.Context(), ""); !errors.Is(err, ErrNoneReady) || r.DefaultID(t.Context()) != "" {
		t.Errorf("the default is %q, %v", r.DefaultID(t.Context()), err)
	}
	if r.Discover(t.Context()); r.DefaultID(t.Context()) != "" {
		t.Errorf("after discovery the default is %q", r.DefaultID(t.Context()))
	}
}

func TestTheDefaultIsTheFirstAgentThatIsReady(t *testing.T) {
	r := newResolver(t)
	addPlugin(t, r)
	save(t, r, "mine", settings.Values{"team": "red"})
	codex := put(t, filepath.Join(t.TempDir(), "codex"), codexThat(codexVersion, codexFlags, "exit 1"))
	t.Setenv(program.PathVariable, filepath.Dir(codex))
	wantDefault(t, r, "mine")
	put(t, codex, codexThat(codexVersion, codexFlags, signedIn))
	wantDefault(t, r, "codex")
}

func TestTheOwnersChoiceIsTheDefaultEvenIfItIsNotReady(t *testing.T) {
	r := newResolver(t)
	t.Setenv("SHAPES_CODEX_BINARY", put(t, filepath.Join(t.TempDir(), "codex"), codexThat(codexVersion, codexFlags, signedIn)))
	if err := r.Settings.SetActiveHarness("claude"); err != nil {
		t.Fatal(err)
	}
	wantDefault(t, r, "claude-code")
	t.Setenv(settings.HarnessVariable, "pi")
	wantDefault(t, r, "pi")
	t.Setenv(settings.HarnessVariable, "gone")
	if _, err := r.Resolve(t.Context(), ""); err == nil || !strings.Contains(err.Error(), `no harness "gone"`) {
		t.Errorf("a choice that does not exist gave %v", err)
	}
}

func TestASavedProgramIsTheOneThatIsProbed(t *testing.T) {
	r := newResolver(t)
	save(t, r, "codex", settings.Values{"binary": put(t, filepath.Join(t.TempDir(), "mine"), codexThat(codexVersion, codexFlags, signedIn))})
	if found := r.Discover(t.Context())[0]; found.Status != agent.Ready {
		t.Errorf("found %+v", found)
	}
	wantDefault(t, r, "codex")
}

func TestSavedSettingsLieUnderTheEnvironmentAndLeaveOutTheMode(t *testing.T) {
	r := newResolver(t)
	addPlugin(t, r)
	save(t, r, "mine", settings.Values{"team": "red", "model": "small", "token": "made-up", "permissionMode": "write"})
	t.Setenv("AGENT_BRIDGE_MINE__TEAM", "blue")
	found := resolve(t, r, "mine")
	if got := program.JSON([]any{found.Config, found.SavedMode}); got != `[{"model":"small","team":"blue","token":"made-up"},{"permissionMode":"write"}]` {
		t.Errorf("the settings and the mode are %s", got)
	}
}

func TestARequiredSettingIsLeftToTheRun(t *testing.T) {
	r := newResolver(t)
	addPlugin(t, r)
	if found := resolve(t, r, "mine").Check(t.Context()); found.Available || !strings.Contains(found.Reason, `needs the setting "team"`) {
		t.Errorf("found %+v", found)
	}
}
