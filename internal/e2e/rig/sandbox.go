package rig

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/store"
)

// Sandbox is a made-up person's computer: a home folder, a state folder and a bare environment.
type Sandbox struct {
	// Dir is the person's HOME.
	Dir  string
	Home store.Home
	// Env is the whole environment of what the sandbox starts. It holds no owner key. A test may append to it.
	Env      []string
	OwnerKey string
}

// NewSandbox starts nothing. A data race in any program that runs in it fails the test.
func NewSandbox(t testing.TB) *Sandbox {
	t.Helper()
	// t.TempDir is too long for the path of a socket.
	dir, err := os.MkdirTemp("", "")
	must(t, err)
	s := &Sandbox{Dir: dir, Home: store.Home(filepath.Join(dir, "state")), OwnerKey: rand.Text()}
	s.Env = []string{
		"HOME=" + dir, "TMPDIR=" + dir, store.HomeVariable + "=" + string(s.Home), "PATH=/usr/local/bin:/usr/bin:/bin", "LANG=en_US.UTF-8",
		// Discovery must not find the agents of the person who runs the tests.
		"BRIDGE_AGENT_PATH=" + filepath.Join(dir, "agents"),
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race"),
	}
	t.Cleanup(func() {
		races, _ := filepath.Glob(filepath.Join(dir, "race.*"))
		for _, path := range races {
			report, _ := os.ReadFile(path)
			t.Errorf("a program had a data race:\n%s", report)
		}
		logs, _ := filepath.Glob(s.Home.Path("logs", "*"))
		for _, path := range logs {
			text, _ := os.ReadFile(path)
			showOnFailure(t, filepath.Base(path), string(text))
		}
		_ = os.RemoveAll(dir)
	})
	return s
}

// Command prepares any program to run in the sandbox.
func (s *Sandbox) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.Dir, slices.Clone(s.Env), dieWithParent()
	// A grandchild that holds the output open must not hold up the test.
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Bridge runs a "bridge" command as an agent with a shell could: without the owner key.
func (s *Sandbox) Bridge(t testing.TB, args ...string) Output {
	t.Helper()
	return Run(t, s.Command(Program(t, Bridge), args...))
}

// BridgeAsOwner runs a "bridge" command with the owner key.
func (s *Sandbox) BridgeAsOwner(t testing.TB, args ...string) Output {
	t.Helper()
	return Run(t, s.ownerCommand(t, args...))
}

func (s *Sandbox) ownerCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := s.Command(Program(t, Bridge), args...)
	cmd.Env = append(cmd.Env, owner.KeyVariable+"="+s.OwnerKey)
	return cmd
}

// Serve starts "bridge serve" and waits until it listens.
func (s *Sandbox) Serve(t testing.TB) *Process {
	t.Helper()
	service := Start(t, s.ownerCommand(t, "serve"))
	s.AwaitService(t, service)
	return service
}

// AwaitService waits until host, which is "bridge serve" or the tray, listens on the sandbox's socket.
func (s *Sandbox) AwaitService(t testing.TB, host *Process) {
	t.Helper()
	Eventually(t, "the service to listen", func() bool {
		if host.Exited() {
			t.Fatalf("the service exited:\n%s", host.Log)
		}
		conn, err := platform.Dial(t.Context(), string(s.Home))
		return err == nil && conn.Close() == nil
	})
}

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a command to its end. A non-zero exit is not a failure of the test.
func Run(t testing.TB, cmd *exec.Cmd) Output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(t, cmd.Start())
	hung := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if !hung.Stop() {
		t.Fatalf("%s hung:\n%s%s", cmd, &stdout, &stderr)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// OK fails the test unless the command succeeded, and returns its standard output.
func (o Output) OK(t testing.TB) string {
	t.Helper()
	if o.Code != 0 {
		t.Fatalf("the command exited with %d:\n%s%s", o.Code, o.Stdout, o.Stderr)
	}
	return o.Stdout
}
