//go:build !windows

package jobs

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/door/httpapi"
	"bridge/internal/e2e/rig"
	"bridge/internal/form"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	manifest = `{"id":"script","name":"Script","version":"1.0.0","kind":"native","entry":"run.sh",
		"capabilities":{"streaming":true,"resume":false,"approvals":true,"nativeMcp":true,"reportsCost":false}}`
	// The plug-in does whatever its folder's task.sh says.
	plugin = "#!/bin/sh\nread -r request\nprintf '%s' \"$request\" > request.json\necho run >> runs\n. ./task.sh\n"
	finish = `echo '{"type":"done","exitCode":0,"text":"Finished."}'`
	// linger leaves a grandchild that has left its parent and session, and ignores SIGTERM, holding a lock.
	linger = `(setsid flock held sh -c 'trap "" TERM; touch started; sleep 600' >/dev/null 2>&1 &); sleep 600`
	// askThenTouch makes a file only if it is allowed to.
	askThenTouch = `echo '{"type":"approval_request","id":"a","prompt":"touch made"}'; read -r answer
		case "$answer" in *'"approve"'*) touch made;; esac; ` + finish

	fakeCodex = `#!/bin/sh
case "$*" in
--version) echo "codex-cli 0.150.0";;
"exec --help") echo --json --sandbox --ephemeral;;
"login status") echo "Logged in";;
app-server*) ;;
*) cat > prompt; . ./task.sh;;
esac
`
	// fakeClaude answers with its arguments.
	fakeClaude = `#!/bin/sh
case "$*" in
--version) echo "2.1.300 (Claude Code)";;
--help) echo --print --output-format --verbose --permission-prompts --permission-mode --tools --strict-mcp-config --mcp-config --disallowedTools;;
"auth status") echo '{"loggedIn":true}';;
*) read -r prompt; echo '{"type":"result","subtype":"success","result":"'"$(echo "$*" | tr -d '"')"'"}';;
esac
`
)

// computer is a sandbox in which Bridge can find only the scripted agents.
type computer struct{ *rig.Sandbox }

func newComputer(t *testing.T) computer { return equip(t, rig.NewSandbox(t)) }

func equip(t *testing.T, sandbox *rig.Sandbox) computer {
	t.Helper()
	sandbox.Env = append(sandbox.Env, "BRIDGE_AGENT_PATH="+filepath.Join(sandbox.Dir, "agents"))
	rig.WriteFile(t, sandbox.Home.Path("harnesses", "script", "harness.json"), manifest)
	rig.WriteFile(t, sandbox.Home.Path("harnesses", "script", "run.sh"), plugin)
	// No job may outlast its test.
	t.Cleanup(func() { sandbox.Bridge(t, "stop") })
	return computer{sandbox}
}

func (c computer) installCodex(t *testing.T) {
	rig.WriteFile(t, filepath.Join(c.Dir, "agents", "codex"), fakeCodex)
}

// folder is where one job works.
type folder string

func (c computer) folder(t *testing.T, task string) folder {
	t.Helper()
	dir, err := os.MkdirTemp(c.Dir, "work")
	must(t, err)
	rig.WriteFile(t, filepath.Join(dir, "task.sh"), task)
	return folder(dir)
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

func (f folder) read(name string) string {
	content, _ := os.ReadFile(f.path(name))
	return string(content)
}

func (f folder) lingers() bool {
	lock := flock.New(f.path("held"))
	defer lock.Close()
	free, _ := lock.TryLock()
	return !free
}

func (f folder) awaitLingering(t *testing.T) {
	t.Helper()
	rig.Eventually(t, "the grandchild to start", func() bool { return f.has("started") })
	if !f.lingers() {
		t.Fatal("the grandchild does not hold its lock")
	}
}

func (f folder) awaitEmpty(t *testing.T) {
	t.Helper()
	rig.Eventually(t, "the grandchild to end", func() bool { return !f.lingers() })
}

// start runs the plug-in from the command line, and returns the job's id.
func (c computer) start(t *testing.T, in folder, flags ...string) string {
	t.Helper()
	rig.WriteFile(t, in.path("prompt.txt"), "\ufeffDo the task.")
	args := append([]string{"job", "start", "--agent", "script", "--cwd", string(in), "--prompt-file", in.path("prompt.txt")}, flags...)
	return rig.Decode[jobs.Status](t, c.Bridge(t, args...).OK(t)).ID
}

// status is a job's record as HTTP and the command line give it.
type status struct {
	httpapi.Status
	State   jobs.State  `json:"state"`
	Pending []form.Form `json:"pending_requests,omitzero"`
}

func (c computer) status(t *testing.T, id string) status {
	t.Helper()
	return rig.Decode[status](t, c.Bridge(t, "job", "status", id).OK(t))
}

// ended waits for a job's end, which must be the given one.
func (c computer) ended(t *testing.T, id string, want jobs.State) (got status) {
	t.Helper()
	rig.Eventually(t, "the job to end", func() bool {
		got = c.status(t, id)
		return got.State.Ended()
	})
	if got.State != want {
		t.Fatalf("the job ended as %s, want %s", encode(got), want)
	}
	return got
}

func startAt(t *testing.T, door *rig.Door, args rig.Args) string {
	t.Helper()
	reply := door.Do(t.Context(), "/agents/start", args)
	reply.Want(t, http.StatusAccepted, `"state":"queued"`)
	return rig.Decode[jobs.Status](t, reply.Body).ID
}

// poll waits until a job has ended or waits for an answer.
func poll(t *testing.T, door *rig.Door, id string) (got status) {
	t.Helper()
	rig.Eventually(t, "the job to end or wait", func() bool {
		reply := door.Do(t.Context(), "/agents/status?job_id="+id, nil)
		reply.Want(t, http.StatusOK, id)
		got = rig.Decode[status](t, reply.Body)
		return got.State.Ended() || got.State == jobs.WaitingOnUser
	})
	return got
}

func record(t *testing.T, owner *rig.Owner) string {
	t.Helper()
	entries, err := owner.API.Logs(t.Context(), audit.Query{Limit: 500})
	must(t, err)
	return encode(entries)
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var must, contains = rig.Must, rig.Contains
