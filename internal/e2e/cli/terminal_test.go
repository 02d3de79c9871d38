//go:build linux

package cli

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/setup/hosts"
)

// terminal is a command that a person started in a terminal.
type terminal struct {
	*rig.Process
	keyboard io.Writer
	screen   *rig.Log
}

func inTerminal(t *testing.T, s *rig.Sandbox, args ...string) terminal {
	t.Helper()
	person, program, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	t.Cleanup(func() { _ = person.Close() })
	cmd := s.Command(rig.Program(t, rig.Bridge), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = program, program, program
	screen := rig.NewLog(t, "the terminal")
	go func() { _, _ = io.Copy(screen, person) }()
	return terminal{rig.Start(t, cmd), person, screen}
}

func (term terminal) await(t *testing.T, text string) {
	t.Helper()
	rig.Eventually(t, text, func() bool { return strings.Contains(term.screen.String(), text) })
}

func (term terminal) answer(t *testing.T, question, keys, outcome string, code int) {
	t.Helper()
	term.await(t, question)
	_, _ = io.WriteString(term.keyboard, keys)
	term.await(t, outcome)
	if got := term.Wait(t); got != code {
		t.Fatalf("exit code %d, want %d", got, code)
	}
}

func TestServeShowsAKeyThatCommandsThenAskFor(t *testing.T) {
	t.Parallel()
	s := rig.NewSandbox(t)
	serve := inTerminal(t, s, "serve")
	serve.await(t, "Bridge is ready")
	key := regexp.MustCompile(`Owner key: (\w+)`).FindStringSubmatch(serve.screen.String())[1]
	s.Bridge(t, "pause").OK(t)

	inTerminal(t, s, "resume").answer(t, "Owner key: ", "guess\r", "that is not the owner key", 1)
	inTerminal(t, s, "resume").answer(t, "Owner key: ", "\x03", "nothing was done", 1)
	if !gate.PausedAt(s.Home) {
		t.Fatal("Bridge resumed without the key")
	}
	resume := inTerminal(t, s, "resume")
	resume.answer(t, "Owner key: ", key+"\r", "Resumed", 0)
	if gate.PausedAt(s.Home) || strings.Contains(resume.screen.String(), key) {
		t.Fatal("Bridge is still paused, or the typed key was echoed")
	}

	_ = serve.Cmd.Process.Signal(syscall.SIGINT)
	if code := serve.Wait(t); code != 0 {
		t.Errorf("serve exited with %d on SIGINT", code)
	}
	files, _ := filepath.Glob(s.Home.Path("*"))
	logs, _ := filepath.Glob(s.Home.Path("*", "*"))
	for _, path := range append(files, logs...) {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), key) {
			t.Errorf("%s holds the owner key", path)
		}
	}
}

func TestServeKeepsItsKeyOutOfALog(t *testing.T) {
	t.Parallel()
	s := rig.NewSandbox(t)
	serve := rig.Start(t, s.Command(rig.Program(t, rig.Bridge), "serve"))
	rig.Eventually(t, "serve to be ready", func() bool { return strings.Contains(serve.Log.String(), "Bridge is ready") })
	if log := serve.Log.String(); strings.Contains(log, "Owner key:") || !strings.Contains(log, "BRIDGE_OWNER_KEY set to") {
		t.Errorf("serve printed:\n%s", log)
	}
	s.Bridge(t, "pause").OK(t)
	if s.Bridge(t, "resume").Code == 0 {
		t.Error("an empty key counted as the owner's")
	}
}

func TestRegisterAsksWhichBrowser(t *testing.T) {
	t.Parallel()
	s := rig.NewSandbox(t)
	s.Env = append(s.Env, "PATH=")
	for _, browser := range []string{"google-chrome", "vivaldi"} {
		dir := filepath.Join(s.Dir, ".config", browser)
		if os.MkdirAll(dir, 0o700) != nil || os.WriteFile(filepath.Join(dir, "Local State"), nil, 0o600) != nil {
			t.Fatal("cannot write", dir)
		}
	}
	inTerminal(t, s, "browser", "register").answer(t, "Which browser (1-2)? ", "7\r", "not one of the choices", 1)
	inTerminal(t, s, "browser", "register").answer(t, "Which browser (1-2)? ", "2\r", "with Vivaldi", 0)
	if got, err := hosts.Registered(s.Home); !slices.Equal(got, []hosts.Target{{Browser: "vivaldi"}}) {
		t.Errorf("registered with %v, %v", got, err)
	}
}
