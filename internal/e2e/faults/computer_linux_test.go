package faults

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/store"
)

// waitingAgent leaves a daemon, and finishes once there is a file named "go".
const waitingAgent = `(setsid sleep 3600 >/dev/null 2>&1 &)
echo $PPID > started
until [ -e go ]; do sleep 0.1; done
echo '{"type":"done","exitCode":0,"text":"The answer."}'
`

// computer is a sandbox with an MCP client that has a lasting key, and a coding agent that waits.
type computer struct {
	*rig.Sandbox
	t       *testing.T
	program string
	key     string
	// These are those of the latest start.
	service *rig.Process
	person  *rig.Owner
	client  *rig.Agent
}

func newComputer(t *testing.T) *computer { return equip(t, rig.NewSandbox(t)) }

func equip(t *testing.T, sandbox *rig.Sandbox) *computer {
	t.Helper()
	installAgent(t, sandbox, waitingAgent)
	c := &computer{Sandbox: sandbox, t: t, program: rig.Program(t, rig.Bridge)}
	c.withDatabase(func(db *store.DB) (err error) {
		c.key, err = db.IssueClientKey("Editor")
		return err
	})
	return c
}

func (c *computer) withDatabase(do func(*store.DB) error) {
	c.t.Helper()
	db, err := store.Open(c.Home)
	must(c.t, err)
	must(c.t, do(db))
	must(c.t, db.Close())
}

func (c *computer) launch() *rig.Process {
	cmd := c.Command(c.program, "serve")
	cmd.Env = append(cmd.Env, owner.KeyVariable+"="+c.OwnerKey)
	return rig.Start(c.t, cmd)
}

func (c *computer) start() {
	c.t.Helper()
	c.join(c.launch())
}

func (c *computer) join(service *rig.Process) {
	c.t.Helper()
	c.AwaitService(c.t, service)
	c.service, c.person = service, c.DialOwner(c.t)
	if c.client == nil {
		c.client = c.StartAgent(c.t, store.ClientKeyVariable+"="+c.key)
	}
}

// refusesToStart fails the test unless the service exits with a message that holds the phrases.
func (c *computer) refusesToStart(phrases ...string) {
	c.t.Helper()
	service := c.launch()
	if service.Wait(c.t) != 1 {
		c.t.Fatalf("the service did not refuse to start:\n%s", service.Log)
	}
	contains(c.t, service.Log.String(), phrases...)
}

func (c *computer) newPath(folder string) string { return filepath.Join(c.Dir, folder, rand.Text()) }

func (c *computer) askToWrite(path string) *rig.Pending {
	return c.client.Go(c.t, "machine_write", rig.Args{"path": path, "content": "new"})
}

// allow has the client write into a folder, and the person allow it with an offer, which may be empty.
func (c *computer) allow(folder, offer string) (path string) {
	c.t.Helper()
	path = c.newPath(folder)
	call := c.askToWrite(path)
	must(c.t, c.person.API.Approve(c.t.Context(), c.person.Prompt(c.t).ID, offer))
	c.wrote(call, path)
	return path
}

// grant returns the id of a new grant to write in a folder.
func (c *computer) grant(folder, offer string) string {
	c.t.Helper()
	c.allow(folder, offer)
	grants := c.person.State(c.t).Grants
	return grants[len(grants)-1].ID
}

// writesUnasked fails the test unless a grant covers a write into the folder.
func (c *computer) writesUnasked(folder string) {
	c.t.Helper()
	path := c.newPath(folder)
	c.wrote(c.askToWrite(path), path)
}

func (c *computer) wrote(call *rig.Pending, path string) {
	c.t.Helper()
	if call.Wait(c.t).OK(c.t); read(path) != "new" {
		c.t.Fatalf("%s was not written", path)
	}
	c.recorded(audit.Done, path)
}

// asksAgain fails the test unless a write into the folder raises a prompt.
func (c *computer) asksAgain(folder string) {
	c.t.Helper()
	for _, grant := range c.person.State(c.t).Grants {
		if strings.HasSuffix(grant.Scope, folder) {
			c.t.Fatalf("this grant still stands: %+v", grant)
		}
	}
	c.allow(folder, "")
}

// refusesToWrite fails the test unless a write into the folder is refused in these words, and has no effect.
func (c *computer) refusesToWrite(folder string, phrases ...string) {
	c.t.Helper()
	path := c.newPath(folder)
	if c.askToWrite(path).Wait(c.t).Refused(c.t, phrases...); read(path) != "" {
		c.t.Fatalf("%s was written", path)
	}
}

// recorded waits for an entry with this outcome that holds the text.
func (c *computer) recorded(outcome audit.Outcome, text string) {
	c.t.Helper()
	rig.Eventually(c.t, fmt.Sprintf("the record to have %q as %s", text, outcome), func() bool {
		entries, err := c.person.API.Logs(c.t.Context(), audit.Query{})
		must(c.t, err)
		return slices.ContainsFunc(entries, func(e audit.Entry) bool { return e.Outcome == outcome && strings.Contains(fmt.Sprint(e), text) })
	})
}

func (c *computer) resume() {
	c.t.Helper()
	if !c.person.State(c.t).Paused {
		c.t.Fatal("Bridge is not paused")
	}
	must(c.t, c.person.API.Resume(c.t.Context()))
}

// work is a job of the waiting agent's.
type work struct{ id, folder string }

// startJob returns once the agent runs.
func (c *computer) startJob() work {
	c.t.Helper()
	folder := c.newPath("jobs")
	rig.WriteFile(c.t, filepath.Join(folder, "task"), "Wait.")
	var receipt jobs.Status
	started := c.Bridge(c.t, "job", "start", "--agent", "script", "--cwd", folder, "--prompt-file", filepath.Join(folder, "task"))
	must(c.t, json.Unmarshal([]byte(started.OK(c.t)), &receipt))
	rig.Eventually(c.t, "the agent to start", func() bool { return read(filepath.Join(folder, "started")) != "" })
	return work{receipt.ID, folder}
}

func (c *computer) jobStatus(w work) string { return c.Bridge(c.t, "job", "status", w.id).OK(c.t) }

// awaitGone waits until a job has no process left.
func awaitGone(t *testing.T, sandbox *rig.Sandbox, job string) {
	t.Helper()
	awaitNone(t, sandbox, func(p process) bool { return strings.Contains(p.environment, platform.Mark(job)) })
}
