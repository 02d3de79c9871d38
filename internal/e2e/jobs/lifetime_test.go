//go:build !windows

package jobs

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

func TestTheWholeTreeEndsWithNoService(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]struct {
		by   func(*testing.T, computer, folder, string)
		want jobs.State
	}{
		"cancel": {func(t *testing.T, c computer, _ folder, id string) {
			contains(t, c.Bridge(t, "job", "cancel", id).OK(t), `"cancel_requested":true`)
		}, jobs.Cancelled},
		"stop": {func(t *testing.T, c computer, work folder, _ string) {
			c.Bridge(t, "stop").OK(t)
			contains(t, c.Bridge(t, "job", "start", "--agent", "mock", "--prompt-file", work.path("prompt.txt")).Stderr, `{"error":"Bridge is paused`)
		}, jobs.Cancelled},
		"the supervisor's death": {func(t *testing.T, _ computer, work folder, _ string) {
			supervisor, err := strconv.Atoi(strings.TrimSpace(work.read("supervisor")))
			must(t, err)
			must(t, syscall.Kill(supervisor, syscall.SIGKILL))
		}, jobs.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t)
			work := c.folder(t, "echo $PPID > supervisor; "+linger)
			id := c.start(t, work)
			work.awaitLingering(t)
			end.by(t, c, work, id)
			if status := c.ended(t, id, end.want); status.ErrorType != nil || status.Error == nil {
				t.Errorf("the job is %s", encode(status))
			}
			work.awaitEmpty(t)
		})
	}
	t.Run("timeout", func(t *testing.T) {
		c := newComputer(t)
		work := c.folder(t, linger)
		c.ended(t, c.start(t, work, "--timeout-seconds", "1"), jobs.TimedOut)
		work.awaitEmpty(t)
	})
}

func TestAJobOutlivesTheServiceAndRunsOnce(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	door, work := c.OpenDoor(t, "--full-access"), c.folder(t, askThenTouch)
	id := startAt(t, door, rig.Args{"prompt": "Hello", "agent": "script", "cwd": work, "interactive": true})
	form, first := poll(t, door, id).Pending[0], c.DialOwner(t).Prompt(t)

	again := c.Command(rig.Program(t, rig.Bridge), "job", jobs.SuperviseCommand, id)
	again.Stdin = strings.NewReader(`{"Request":{"prompt":"Hello","workspace":"` + string(work) + `"}}`)
	contains(t, rig.Run(t, again).Stderr, "never runs twice")

	door.Process.Stop(t)
	door = c.OpenDoor(t, "--full-access")
	poll(t, door, id)
	door.Process.Kill()
	door = c.OpenDoor(t, "--full-access")
	if status := poll(t, door, id); status.State != jobs.WaitingOnUser || status.Pending[0].ID != form.ID || work.has("made") {
		t.Fatalf("after two restarts the job is %s", encode(status))
	}
	contains(t, c.BridgeAsOwner(t, "approve", first.ID).Stderr, "no such request")
	door.Do(t.Context(), "/agents/respond", rig.Args{"job_id": id, "request_id": form.ID, "response": rig.Args{"decision": "accept"}}).Want(t, http.StatusOK, "accepted")
	if c.ended(t, id, jobs.Completed); !work.has("made") || work.read("runs") != "run\n" {
		t.Errorf("the job's runs were %q", work.read("runs"))
	}
}

func TestSilenceMeansNo(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	rig.WriteFile(t, c.Home.SettingsPath(), `approval_timeout = "1s"`)
	unanswered := func() {
		work := c.folder(t, askThenTouch)
		contains(t, encode(c.ended(t, c.start(t, work, "--interactive"), jobs.Failed)), `"error_type":"permission_denied"`)
		if work.has("made") {
			t.Fatal("the step ran without consent")
		}
	}
	unanswered()
	c.Serve(t)
	unanswered()
	contains(t, record(t, c.DialOwner(t)), "did not answer in time")
}

// startUnderGrant has a client with a lasting identity start a job and leave. It returns the grant that came with the job.
func startUnderGrant(t *testing.T, c computer, work folder) (id, grant string) {
	db, err := store.Open(c.Home)
	must(t, err)
	key, err := db.IssueClientKey("Editor")
	must(t, err)
	must(t, db.Close())
	owner, client := c.DialOwner(t), c.StartAgent(t, store.ClientKeyVariable+"="+key)
	defer client.Close()
	call := client.Go(t, "agent_start", rig.Args{"prompt": "Hello", "agent": "script", "cwd": work})
	must(t, owner.API.Approve(t.Context(), owner.Prompt(t).ID, "always"))
	return rig.Decode[jobs.Status](t, call.Wait(t).OK(t)).ID, owner.State(t).Grants[0].ID
}

func TestPauseSparesAJob(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.Serve(t)
	work := c.folder(t, "until [ -e go ]; do sleep 0.1; done; "+finish)
	id, _ := startUnderGrant(t, c, work)
	contains(t, c.Bridge(t, "pause").OK(t), "1 job is still running")
	must(t, os.WriteFile(work.path("go"), nil, 0o600))
	c.ended(t, id, jobs.Completed)
}

func TestRevokingItsGrantEndsAJob(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*testing.T, computer, *rig.Process){
		"at once":         func(*testing.T, computer, *rig.Process) {},
		"after a crash":   func(t *testing.T, c computer, service *rig.Process) { service.Kill(); c.Serve(t) },
		"with no service": func(t *testing.T, _ computer, service *rig.Process) { service.Stop(t) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t)
			service, work := c.Serve(t), c.folder(t, linger)
			id, grant := startUnderGrant(t, c, work)
			work.awaitLingering(t)
			meanwhile(t, c, service)
			c.Bridge(t, "revoke", grant).OK(t)
			c.ended(t, id, jobs.Cancelled)
			work.awaitEmpty(t)
		})
	}
}

func TestStopReachesAJobThatBeganBeforeTheService(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	work := c.folder(t, linger)
	id := c.start(t, work)
	work.awaitLingering(t)
	c.Serve(t)
	c.Bridge(t, "stop").OK(t)
	c.ended(t, id, jobs.Cancelled)
	work.awaitEmpty(t)
}

func TestAskGoesThroughTheInboxOfARunningService(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.Serve(t)
	owner, work := c.DialOwner(t), c.folder(t, askThenTouch)
	ask := func(answer func()) int {
		run := rig.Start(t, c.Command(rig.Program(t, rig.Bridge), "ask", "--harness", "script", "--approvals", "--workspace", string(work), "Hello"))
		answer()
		return run.Wait(t)
	}
	if code := ask(func() { owner.Deny(t, owner.Prompt(t)) }); code != 1 || work.has("made") {
		t.Errorf("a denied run exited with %d", code)
	}
	if code := ask(func() { owner.Approve(t, owner.Prompt(t)) }); code != 0 || !work.has("made") {
		t.Errorf("an allowed run exited with %d", code)
	}
	rig.WriteFile(t, work.path("task.sh"), linger)
	if code := ask(func() { work.awaitLingering(t); c.Bridge(t, "stop").OK(t) }); code == 0 {
		t.Error("a stopped run exited with 0")
	}
	work.awaitEmpty(t)
	contains(t, record(t, owner), `"action":"agent_permission"`, "The run ended as completed", "The run ended as cancelled")
}
