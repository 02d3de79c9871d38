package harnesses

import (
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

func codexThat(version, help, login string) string {
	return "#!/bin/sh\ncase $1 in\n--version) " + version + " ;;\nexec) echo " + help + " ;;\nlogin) " + login + " ;;\nesac\n"
}

const (
	codexVersion = "echo codex-cli 0.177.4"
	codexFlags   = "--json --sandbox --ephemeral"
	signedIn     = "echo Logged in as ana@example.com >&2"
)

func TestDiscoveryStatuses(t *testing.T) {
	for _, c := range []struct {
		script string
		want   agent.Status
	}{
		{codexThat(codexVersion, codexFlags, signedIn), agent.Ready},
		{codexThat(codexVersion, codexFlags, "echo Not logged in; exit 1"), agent.AuthRequired},
		{codexThat(codexVersion, codexFlags, "exit 2"), agent.CheckFailed},
		{codexThat("exit 127", codexFlags, signedIn), agent.CheckFailed},
		{codexThat("echo other 1.0.0", codexFlags, signedIn), agent.Unsupported},
		{codexThat(codexVersion, "--json", signedIn), agent.Unsupported},
	} {
		path := put(t, filepath.Join(t.TempDir(), "codex"), c.script)
		t.Setenv("SHAPES_CODEX_BINARY", path)
		found := agent.Probe(t.Context(), get(t, "codex"), nil)
		if shown := program.JSON(found); found.Status != c.want || strings.Contains(shown, "ana@") || strings.Contains(shown, path) {
			t.Errorf("found %s; want %s, with no account or path", shown, c.want)
		}
	}
}

func TestDiscoveryListsAllAndPrefersTheCopyThatIsReady(t *testing.T) {
	out := put(t, filepath.Join(t.TempDir(), "codex"), codexThat(codexVersion, codexFlags, "exit 1"))
	ready := put(t, filepath.Join(t.TempDir(), "codex"), codexThat(codexVersion, codexFlags, signedIn))
	t.Setenv(program.PathVariable, filepath.Dir(out)+":"+filepath.Dir(ready))
	var got []string
	found := newResolver(t).Discover(t.Context())
	for _, harness := range found {
		got = append(got, harness.ID+"="+string(harness.Status))
	}
	want := "codex=ready claude-code=not_installed cmd=not_installed opencode=not_installed pi=not_installed gemini=not_installed " +
		"hermes=not_installed http=not_installed mock=ready"
	if strings.Join(got, " ") != want || found[0].Program != ready {
		t.Errorf("found %s, with Codex at %s", got, found[0].Program)
	}
}

func TestClaudeCodeIsJudgedByItsOwnReport(t *testing.T) {
	const flags = "--print --output-format --verbose --permission-prompts --permission-mode --tools --strict-mcp-config --mcp-config --disallowedTools"
	for auth, want := range map[string]agent.Status{
		`echo '{"loggedIn":true}'`: agent.Ready, `echo '{"loggedIn":false}'; exit 1`: agent.AuthRequired,
		`echo nonsense`: agent.CheckFailed, `echo '{"loggedIn":true}'; exit 2`: agent.CheckFailed,
	} {
		script := "#!/bin/sh\ncase $1 in\n--version) echo '2.1.300 (Claude Code)' ;;\n--help) echo " + flags + " ;;\nauth) " + auth + " ;;\nesac\n"
		t.Setenv("SHAPES_CLAUDE_BINARY", put(t, filepath.Join(t.TempDir(), "claude"), script))
		if found := agent.Probe(t.Context(), get(t, "claude"), nil); found.Status != want || found.Version != "2.1.300" {
			t.Errorf("%s gave %+v; want %s", auth, found, want)
		}
	}
}

func TestCodexListsOnlyTheModelsThatItShows(t *testing.T) {
	cache := put(t, filepath.Join(t.TempDir(), "models_cache.json"), `{"models":[{"slug":"shown","visibility":"list"},{"slug":"hidden","visibility":"hide"}]}`)
	t.Setenv("CODEX_HOME", filepath.Dir(cache))
	if models, err := agent.Models(t.Context(), get(t, "codex"), nil); strings.Join(models, " ") != "shown" {
		t.Errorf("got %v, %v", models, err)
	}
}
