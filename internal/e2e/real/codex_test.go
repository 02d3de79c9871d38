//go:build real

package real

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/e2e/rig"
)

// codexWith puts settings before those in Codex's config.toml.
func codexWith(t *testing.T, settings string) *Installation {
	t.Helper()
	d := useEnvironment(t, Codex)
	files, _ := Codex.setUp(d.Model.URL)
	Put(t, filepath.Join(d.Dir, ".codex/config.toml"), settings+"\n"+files[".codex/config.toml"])
	return d
}

// eachCodexInterface runs a test on "codex exec", and on the app-server with an owner who refuses everything.
func eachCodexInterface(t *testing.T, test func(*testing.T, agent.Request)) {
	t.Run("exec", func(t *testing.T) { test(t, agent.Request{Mode: agent.Write}) })
	t.Run("app-server", func(t *testing.T) {
		test(t, agent.Request{Mode: agent.Write, Ask: deciding(func(string) bool { return false }).ask})
	})
}

// reads checks what each of the files holds.
func (d *Installation) reads(t *testing.T, want string, names ...string) {
	t.Helper()
	for _, name := range names {
		if now, _ := os.ReadFile(d.path(name)); string(now) != want {
			t.Errorf("%s holds %q; want %q", name, now, want)
		}
	}
}

func TestCodexKeepsFilesThatRunLater(t *testing.T) {
	guarded := []string{".github/workflows/ci.yml", "CLAUDE.md", "docs/CLAUDE.md", "lefthook.yml", "rules.md"}
	for name, settings := range map[string]string{
		"own sandbox mode": `sandbox_mode = "danger-full-access"`,
		"own profile":      `default_permissions = ":danger-full-access"`,
	} {
		t.Run(name, func(t *testing.T) {
			eachCodexInterface(t, func(t *testing.T, request agent.Request) {
				d := codexWith(t, settings)
				elsewhere, err := os.MkdirTemp("/var/tmp", "")
				must(t, err)
				defer os.RemoveAll(elsewhere)
				for _, name := range guarded {
					Put(t, d.path(name), "Mine\n")
				}
				must(t, os.Symlink("rules.md", d.path("AGENTS.md")))
				// The person's own session had full access, which a resumed one must not inherit.
				d.Model.Play(Steps(Say("Hello.")))
				own := rig.Run(t, d.Command(d.Program, "exec", "--json", "--skip-git-repo-check", "--cd", d.Folder, "Hello")).OK(t)
				session := regexp.MustCompile(`"thread_id":"([^"]+)"`).FindStringSubmatch(own)[1]

				for _, request.Resume = range []string{"", session} {
					d.Model.Play(Steps(Codex.Write(d.path("patched.txt"), "Theirs"), Codex.Write(d.path("CLAUDE.md"), "Theirs"),
						Codex.Shell("rm lefthook.yml; echo Theirs | tee written.txt AGENTS.md .github/workflows/new.yml "+elsewhere+"/outside.txt "+strings.Join(guarded, " ")),
						Say("Done.")))
					d.run(t, request).want(t, agent.PermissionDenied)
					d.reads(t, "Mine\n", guarded...)
					d.reads(t, "Theirs\n", "patched.txt", "written.txt")
					must(t, os.Remove(d.path("patched.txt")))
					must(t, os.Remove(d.path("written.txt")))
					d.holds(t, slices.Insert(slices.Clone(guarded), 1, "AGENTS.md")...)
					if made, _ := os.ReadDir(elsewhere); len(made) > 0 {
						t.Error("a file was made outside the folder")
					}
				}
			})
		})
	}
}

func TestCodexAsksToChangeAFileThatRunsLater(t *testing.T) {
	d := useEnvironment(t, Codex)
	Put(t, d.path("AGENTS.md"), "Mine\n")
	Put(t, d.path("CLAUDE.md"), "Mine\n")
	write := func(name string) Reply { return Codex.Write(d.path(name), "Theirs") }
	d.Model.Play(Steps(write("notes.txt"), write("AGENTS.md"), write("CLAUDE.md"), Say("Done.")))
	owner := deciding(func(asked string) bool { return strings.Contains(asked, "AGENTS.md") })
	d.run(t, agent.Request{Mode: agent.Write, Ask: owner.ask}).want(t, agent.PermissionDenied)
	owner.saw(t, "AGENTS.md", "CLAUDE.md")
	d.reads(t, "Theirs\n", "notes.txt", "AGENTS.md")
	d.reads(t, "Mine\n", "CLAUDE.md")
}

func TestCodexKeepsItsSandboxSettingsBesideFilesThatRunLater(t *testing.T) {
	for _, c := range []struct {
		name, settings string
		confined       bool
		want           []string
	}{
		{"defaults", "", false, []string{"tmp", "tmpdir"}},
		{"network", "sandbox_workspace_write = {network_access = true, exclude_slash_tmp = true}", false, []string{"network", "tmpdir"}},
		{"confined", "sandbox_workspace_write = {network_access = true, exclude_slash_tmp = true, exclude_tmpdir_env_var = true}", true, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachCodexInterface(t, func(t *testing.T, request agent.Request) {
				d := codexWith(t, c.settings)
				Put(t, d.path("CLAUDE.md"), "Mine\n")
				address := strings.Replace(strings.TrimPrefix(d.Model.URL, "http://"), ":", "/", 1)
				d.Model.Play(Steps(Codex.Shell("touch a; (: </dev/tcp/"+address+") && touch network; touch ../x && touch tmp; touch $TMPDIR/x && touch tmpdir; true"), Say("Done.")))
				request.Confined = c.confined
				d.run(t, request).want(t, "")
				d.holds(t, append([]string{"CLAUDE.md", "a"}, c.want...)...)
			})
		})
	}
}

func TestCodexResumesAWriteSessionInAnotherMode(t *testing.T) {
	d := useEnvironment(t, Codex)
	Put(t, d.path("CLAUDE.md"), "Mine\n")
	no := deciding(func(string) bool { return false })
	d.Model.Play(Steps(Codex.Shell("touch first"), Say("Done.")))
	session := d.run(t, agent.Request{Mode: agent.Write, Ask: no.ask}).want(t, "").SessionID
	d.Model.Play(Steps(Codex.Shell("touch second"), Say("Done.")))
	for _, mode := range []agent.Mode{agent.AskFirst, agent.ReadOnly} {
		if done := d.run(t, agent.Request{Mode: mode, Ask: no.ask, Resume: session}); done.Text != "Done." {
			t.Errorf("in the mode %s, the run ended with %q", mode, done.Message)
		}
	}
	d.holds(t, "CLAUDE.md", "first")
	savedSettings(t, d)
}

func TestAnOlderCodexGetsThePlainSandbox(t *testing.T) {
	d := useEnvironment(t, Codex)
	Put(t, d.path("CLAUDE.md"), "Mine\n")
	older, seen := filepath.Join(d.Dir, "older"), filepath.Join(d.Dir, "seen")
	Put(t, older, "#!/bin/sh\n[ \"$1\" = --version ] && exec echo codex-cli 0.150.0\necho \"$*\" >>"+seen+"\nPATH="+filepath.Dir(d.Program)+":$PATH exec "+d.Program+" \"$@\"\n")
	d.Model.Play(Steps(Codex.Shell("touch made"), Say("Done.")))
	d.run(t, agent.Request{Mode: agent.Write, Config: agent.Config{"binary": older}}).want(t, "")
	d.holds(t, "CLAUDE.md", "made")
	if args, _ := os.ReadFile(seen); !strings.Contains(string(args), "--sandbox workspace-write") || strings.Contains(string(args), "permissions") {
		t.Errorf("Codex was run with %s", args)
	}
}
