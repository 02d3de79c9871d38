package remote

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/remote"
)

func TestMain(m *testing.M) { rig.Main(m) }

// computer is a sandbox with the stand-ins on its PATH, and no session bus.
type computer struct {
	*rig.Sandbox
	account *accountService
	edge    *edge
}

func newComputer(t *testing.T) *computer {
	c := &computer{Sandbox: rig.NewSandbox(t), account: startAccountService(t)}
	c.edge = startEdge(t, c.Sandbox)
	standIns, err := filepath.Abs("testdata")
	must(t, err)
	c.Env = append(c.Env, "PATH="+standIns+":/usr/bin:/bin", "DBUS_SESSION_BUS_ADDRESS=unix:path="+c.path("no-bus"), "TUNNEL_NAME=the-persons-own")
	t.Cleanup(func() {
		c.systemctl(t, "stop")
		if t.Failed() {
			t.Log("log of the unit:\n", c.read("unit.log"))
		}
	})
	return c
}

func (c *computer) path(names ...string) string { return filepath.Join(c.Dir, filepath.Join(names...)) }

// read returns "" for a file that is missing.
func (c *computer) read(names ...string) string {
	content, _ := os.ReadFile(c.path(names...))
	return string(content)
}

func (c *computer) systemctl(t *testing.T, verb string) {
	t.Helper()
	rig.Run(t, c.Command("/usr/bin/env", "systemctl", "--user", verb, "bridge.service")).OK(t)
}

func (c *computer) awake() bool {
	pid, err := strconv.Atoi(strings.TrimSpace(c.read("awake")))
	return err == nil && !platform.Ended(pid)
}

func (c *computer) status(t *testing.T) remote.Status {
	t.Helper()
	var report struct{ Remote remote.Status }
	must(t, json.Unmarshal([]byte(c.Bridge(t, "status", "--json").Stdout), &report))
	return report.Remote
}

func (c *computer) awaitStatus(t *testing.T, what string, holds func(remote.Status) bool) remote.Status {
	t.Helper()
	return c.DialOwner(t).Await(t, what, func(state owner.State) bool { return holds(state.Remote) }).Remote
}

func (c *computer) awaitState(t *testing.T, state remote.State) remote.Status {
	t.Helper()
	return c.awaitStatus(t, string(state), func(status remote.Status) bool { return status.State == state })
}

// touch is the curl command of the docs. It prints the reply and its HTTP status.
func (c *computer) touch(at message, name string) *exec.Cmd {
	return c.Command("curl", "-sS", "-w", "%{http_code}", "-H", "X-Token: "+at.Token, "-d", `{"cmd": "echo done > `+name+`"}`, at.URL+"/run")
}

func (c *computer) actsUnasked(t *testing.T, at message, name string) {
	t.Helper()
	rig.Contains(t, rig.Run(t, c.touch(at, name)).OK(t), "200")
	rig.Contains(t, c.read(name), "done")
}

// asks starts a command, waits for its prompt, and checks that it has not run.
func (c *computer) asks(t *testing.T, at message, name string) (call *rig.Process, promptID string) {
	t.Helper()
	call = rig.Start(t, c.touch(at, name))
	prompt := c.DialOwner(t).Prompt(t)
	if c.read(name) != "" {
		t.Fatal("the command ran before it was allowed")
	}
	return call, prompt.ID
}

// holdersOfCredential lists the files of the computer that hold it in the clear.
func (c *computer) holdersOfCredential(t *testing.T) (paths []string) {
	t.Helper()
	must(t, filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), credential) {
				paths = append(paths, path)
			}
		}
		return nil
	}))
	return paths
}

var must = rig.Must
