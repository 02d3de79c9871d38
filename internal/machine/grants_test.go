//go:build !windows

package machine

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

func TestAFolderGrantCoversOneCallerOneKindAndOneFolder(t *testing.T) {
	c := newComputer(t)
	c.put("work/a", "a")
	c.put("work/sub/b", "b")
	c.put("work-2/c", "c")
	c.link("work/out", "work-2")
	c.link("work/dangling", "work-2/new")
	if offers := offerIDs(*c.allow("read", args{"path": "work/a"}, "hour").prompt); offers != "hour always" {
		t.Errorf("the offers are %q", offers)
	}
	if grant := c.gate.Grants()[0]; grant.Expires.Sub(grant.Created) != time.Hour {
		t.Errorf("the grant is %+v", grant)
	}
	c.wantCovered("read", args{"path": "work/sub/b"})
	c.wantCovered("ls", args{"path": "work"})
	c.wantAsked("run", args{"cmd": "true", "cwd": "work"})
	c.allow("write", args{"path": "work/a", "content": ""}, "always")
	c.wantCovered("write", args{"path": "work/new/d", "content": "d"})
	for _, path := range []string{"work/../work-2/c", "work-2/c", "work/out/c", "work/out/new", "work/dangling"} {
		c.wantAsked("read", args{"path": path})
		c.wantAsked("write", args{"path": path, "content": "x"})
	}
	c.wantNoFile("work-2/new")
	c.caller = c.gate.Admit(gate.Identity{Name: "Tester"})
	c.wantAsked("read", args{"path": "work/a"})
}

func TestALinkMadeAfterTheCheckIsRefusedAtOpen(t *testing.T) {
	c := newComputer(t)
	c.put("work/plain/file", "plain")
	c.put("work/.ssh/file", "private")
	c.put("outside/file", "private")
	c.link("work/out", "outside")
	c.must(os.Symlink(".ssh", c.path("work/in")))
	c.must(os.Symlink(".ssh/file", c.path("work/file")))
	granted := fsguard.NearestFolder(c.path("work"))
	for _, path := range []string{"work/out/file", "work/in/file", "work/file", "outside/file"} {
		_, _, readErr := granted.Head(c.path(path), 100)
		if writeErr := replace(t.Context(), granted, c.path(path), []byte("x"), func() error { return nil }); !errors.Is(readErr, fsguard.ErrMoved) || !errors.Is(writeErr, fsguard.ErrMoved) {
			t.Errorf("%s: read gave %v, write gave %v", path, readErr, writeErr)
		}
	}
	if content, _, err := granted.Head(c.path("work/plain/file"), 100); string(content) != "plain" {
		t.Errorf("got %q, %v", content, err)
	}
}

var guardedPaths = []string{
	".ssh/config", ".aws/credentials", ".env", ".env.local", "tls/site.pem", ".config/google-chrome/Default/Cookies",
	".bashrc", ".zshenv", ".config/fish/config.fish", ".git/hooks/pre-commit", ".git/config", ".git", "site.git/hooks/update", ".gitconfig",
	".claude/settings.json", ".mcp.json", ".codex/config.toml", ".vscode/tasks.json",
	".config/autostart/a.desktop", ".config/systemd/user/a.service", "Library/LaunchAgents/a.plist",
	"profile/NativeMessagingHosts/host.json", "bin/bridge-tray", "bin/bridge-browser-host",
}

func TestGuardedPathsNeedTheirOwnApproval(t *testing.T) {
	c := newComputer(t)
	t.Setenv("PATH", c.path("work/tools"))
	t.Setenv("CODEX_HOME", c.path("work/agent"))
	c.grantFolder("work")
	c.put("work/browser/Local State", "{}")
	c.link(".profile", "work/dotfiles/profile")
	c.link("work/.envrc", "work/plain")
	c.link("work/innocent", "work/.git/hooks/post-merge")
	others := []string{"tools/git", "agent/config.toml", "browser/Default/Cookies", "dotfiles/profile", ".envrc", "innocent", "AGENTS.md", ".ſsh/x", ".g\u200cit/config"}
	for _, path := range append(others, guardedPaths...) {
		if prompt := c.wantAsked("write", args{"path": "work/" + path, "content": "x"}); prompt.Warning == "" || prompt.Offers != nil {
			t.Errorf("%s: the warning is %q, and the offers %v", path, prompt.Warning, prompt.Offers)
		}
	}
	c.allow("write", args{"path": "work/.ssh/config", "content": "x"}, "")
	c.wantAsked("write", args{"path": "work/.ssh/config", "content": "y"})
	c.wantAsked("read", args{"path": "work/.ssh/config"})
	c.wantAsked("ls", args{"path": "work/.ssh"})
	for _, path := range []string{".gitignore", ".env.example", "src/ssh/config.go", "bridge/main.go", "tools/sub/a", "dotfiles/notes"} {
		c.wantCovered("write", args{"path": "work/" + path, "content": "x"})
	}
	c.put("work/AGENTS.md", "x")
	c.wantCovered("read", args{"path": "work/AGENTS.md"})
}

func TestAGrantOfHomeStopsShortOfProgramSettings(t *testing.T) {
	c := newComputer(t)
	c.grantFolder(".")
	c.wantCovered("write", args{"path": "notes/a", "content": ""})
	c.allow("write", args{"path": ".config/some-tool/a", "content": ""}, "hour")
	c.wantCovered("write", args{"path": ".config/some-tool/b", "content": ""})
	c.wantAsked("read", args{"path": ".config/other-tool/token"})
}

func TestGuardedPathsAreGuardedInAnyCaseAtAnyDepth(t *testing.T) {
	c := newComputer(t)
	rapid.Check(t, func(t *rapid.T) {
		spelled := strings.Map(func(r rune) rune {
			if rapid.Bool().Draw(t, "upper") {
				return unicode.ToUpper(r)
			}
			return r
		}, rapid.SampledFrom(guardedPaths).Draw(t, "path"))
		above := "work/" + rapid.StringMatching(`(x[a-z]{1,4}/|\./){0,3}`).Draw(t, "above")
		for path, want := range map[string]bool{above + spelled: false, above + "plain": true} {
			at, err := fsguard.Locate(c.home, path)
			if got := c.guard.Covers(c.path("work"), at, rapid.SampledFrom([]fsguard.Access{fsguard.Read, fsguard.Write}).Draw(t, "kind")); err != nil || got != want {
				t.Fatalf("%s is covered: %t, %v", path, got, err)
			}
		}
	})
}

// Whatever the links and the spelling, a call that the grant lets through stays in its folder.
func TestNoPathLeavesTheGrantedFolder(t *testing.T) {
	c := newComputer(t)
	c.grantFolder("work")
	way := rapid.Custom(func(t *rapid.T) string {
		steps := []string{"..", ".", "work", "work-2", "sub", "one", "two", "file", "file", "new"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(steps), 1, 4).Draw(t, "steps"), "/")
	})
	allowed := 0
	rapid.Check(t, func(t *rapid.T) {
		c.must(os.RemoveAll(c.path("work")))
		for name, content := range map[string]string{"work/file": "in", "work/sub/file": "in", "work-2/file": "out", "file": "out"} {
			c.put(name, content)
		}
		c.must(os.Symlink(way.Draw(t, "one"), c.path("work/one")))
		c.must(os.Symlink(way.Draw(t, "two"), c.path("work/sub/two")))
		path := "work/" + way.Draw(t, "path")
		if read := c.try("read", args{"path": path}); read.err == nil && read.Text != "in" {
			t.Fatalf("read %q", read.Text)
		}
		if c.try("write", args{"path": path, "content": "written"}).err != nil {
			return
		}
		allowed++
		if real, err := filepath.EvalSymlinks(c.path(path)); err == nil && !fsguard.Inside(c.path("work"), real) {
			t.Fatalf("wrote %s", real)
		}
		outside, _ := filepath.Glob(c.path("work-2/*"))
		top, _ := os.ReadDir(c.user)
		if content, _ := os.ReadFile(c.path("work-2/file")); len(outside) != 1 || len(top) != 4 || string(content) != "out" {
			t.Fatalf("outside the grant are now %v and %v", top, outside)
		}
	})
	if allowed == 0 {
		t.Error("no write was allowed")
	}
}
