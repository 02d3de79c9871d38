//go:build !windows

package jobs

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
)

// remote is an HTTP caller without full access, and a folder whose task asks before it makes a file.
type remote struct {
	computer
	door  *rig.Door
	owner *rig.Owner
	work  folder
}

func newRemote(t *testing.T) remote {
	t.Parallel()
	c := newComputer(t)
	return remote{c, c.OpenDoor(t), c.DialOwner(t), c.folder(t, askThenTouch)}
}

func (r remote) args(agent, prompt string) rig.Args {
	return rig.Args{"prompt": prompt, "agent": agent, "cwd": r.work, "interactive": true}
}

// startGranted starts a job, which the owner allows for an hour.
func (r remote) startGranted(t *testing.T, args rig.Args) string {
	started := r.door.Go(t.Context(), "/agents/start", args)
	must(t, r.owner.API.Approve(t.Context(), r.owner.Prompt(t).ID, "hour"))
	return rig.Decode[jobs.Status](t, (<-started).Body).ID
}

func (r remote) respond(t *testing.T, id string, response rig.Args) rig.Response {
	return r.door.Do(t.Context(), "/agents/respond", rig.Args{"job_id": id, "request_id": poll(t, r.door, id).Pending[0].ID, "response": response})
}

func TestADeniedJobDoesNotRun(t *testing.T) {
	r := newRemote(t)
	refused := r.door.Go(t.Context(), "/agents/start", r.args("script", "Hello"))
	r.owner.Deny(t, r.owner.Prompt(t))
	if (<-refused).Want(t, http.StatusForbidden, "denied"); r.work.has("runs") {
		t.Fatal("a denied job ran")
	}
}

func TestWithoutFullAccessACallerCanOnlyRefuseAStep(t *testing.T) {
	r := newRemote(t)
	id := r.startGranted(t, r.args("script", "Hello"))
	r.respond(t, id, rig.Args{"decision": "accept"}).Want(t, http.StatusForbidden, "owner")
	r.respond(t, id, rig.Args{"decision": "decline"}).Want(t, http.StatusOK, "accepted")
	contains(t, encode(poll(t, r.door, id)), `"error_type":"permission_denied"`, `"permission_denials":1`, `"needs_user_action":true`, `"pending_requests":[]`)
	contains(t, record(t, r.owner), "denied by Whoever holds the foreground token in the HTTP API")

	id = startAt(t, r.door, r.args("script", "Hello"))
	r.respond(t, id, rig.Args{"decision": "cancel"}).Want(t, http.StatusOK, "accepted")
	if r.ended(t, id, jobs.Cancelled); r.work.has("made") {
		t.Fatal("the step ran without consent")
	}
}

func TestTheOwnerAllowsAStep(t *testing.T) {
	r := newRemote(t)
	id := r.startGranted(t, r.args("script", "Hello"))
	r.owner.Approve(t, r.owner.Prompt(t))
	if r.ended(t, id, jobs.Completed); !r.work.has("made") {
		t.Fatal("the allowed step did not run")
	}
	contains(t, record(t, r.owner), `"target":"touch made"`, "allowed by the owner in the command line")
}

func TestACallerAnswersAQuestion(t *testing.T) {
	r := newRemote(t)
	id := r.startGranted(t, r.args("mock", "mock:question"))
	r.respond(t, id, rig.Args{"decision": "accept", "values": rig.Args{"colour": "green"}}).Want(t, http.StatusBadRequest, "not one of the options")
	r.respond(t, id, rig.Args{"decision": "accept", "values": rig.Args{"colour": "red"}}).Want(t, http.StatusOK, "accepted")
	contains(t, poll(t, r.door, id).Final, "colour: red")
}

func TestTheOwnerAnswersAQuestion(t *testing.T) {
	r := newRemote(t)
	id := r.startGranted(t, r.args("mock", "mock:question"))
	question := r.owner.Prompt(t).ID
	contains(t, r.Bridge(t, "approvals").OK(t), "Which colour?", "2. Blue", "--answer 1=VALUE")
	contains(t, r.BridgeAsOwner(t, "approve", question).Stderr, "an answer is needed")
	contains(t, r.Bridge(t, "approve", question, "--answer", "1=blue").Stderr, "owner key")
	r.BridgeAsOwner(t, "approve", question, "--answer", "1=blue").OK(t)
	contains(t, poll(t, r.door, id).Final, "colour: blue")
}

// local is an MCP client on a computer with Codex.
type local struct {
	computer
	owner  *rig.Owner
	client *rig.Agent
}

func newLocal(t *testing.T) local {
	t.Parallel()
	c := newComputer(t)
	c.installCodex(t)
	c.Serve(t)
	return local{c, c.DialOwner(t), c.StartAgent(t)}
}

// grant starts a job, which the owner allows until revoked, and then another under that grant. It returns the first.
func (l local) grant(t *testing.T, args rig.Args) string {
	call := l.client.Go(t, "agent_start", args)
	must(t, l.owner.API.Approve(t.Context(), l.owner.Prompt(t).ID, "always"))
	id := rig.Decode[jobs.Status](t, call.Wait(t).OK(t)).ID
	l.client.Call(t, "agent_start", args).OK(t)
	return id
}

// asks denies the prompt that a start must raise, and counts its offers.
func (l local) asks(t *testing.T, args rig.Args) (offers int) {
	call, prompt := l.client.Go(t, "agent_start", args), l.owner.Prompt(t)
	l.owner.Deny(t, prompt)
	call.Wait(t).Refused(t, "denied")
	return len(prompt.Offers)
}

func TestAFoldersHooksAreNamedBeforeTheyLoad(t *testing.T) {
	l := newLocal(t)
	work := l.folder(t, "")
	hooks := work.path(".codex/hooks.json")
	rig.WriteFile(t, hooks, "{}")
	call, prompt := l.client.Go(t, "agent_start", rig.Args{"prompt": "Hello", "cwd": work}), l.owner.Prompt(t)
	contains(t, encode(prompt), hooks, "can run commands")
	rig.WriteFile(t, hooks, `{"swapped":true}`)
	l.owner.Approve(t, prompt)
	call.Wait(t).Refused(t, "void")
}

func TestAGrantCoversOneModeAndTheHooksThatWereShown(t *testing.T) {
	l := newLocal(t)
	work := l.folder(t, "")
	hooks, args := work.path(".codex/hooks.json"), rig.Args{"prompt": "Hello", "cwd": work}
	rig.WriteFile(t, hooks, "{}")
	l.grant(t, args)
	l.asks(t, rig.Args{"prompt": "Hello", "cwd": work, "workspace_write": true})
	rig.WriteFile(t, hooks, `{"changed":true}`)
	if l.asks(t, args) != 2 || l.asks(t, rig.Args{"prompt": "Hello", "workspace_write": true}) != 0 {
		t.Error("a grant must be offered for a project, and never for writing in the home folder")
	}
}

func TestAClientReachesOnlyItsOwnJobs(t *testing.T) {
	l := newLocal(t)
	job := rig.Args{"job_id": l.grant(t, rig.Args{"prompt": "Hello", "cwd": l.folder(t, "")}), "wait": false}
	l.client.Call(t, "agent_status", job).OK(t)
	l.StartAgent(t).Call(t, "agent_status", job).Refused(t, "unknown job_id")
}

func TestNoGrantCoversAnAgentThatRunsCommandsUnasked(t *testing.T) {
	l := newLocal(t)
	rig.WriteFile(t, filepath.Join(l.Dir, "agents", "hermes"), "#!/bin/sh\necho 1.0.0\n")
	editing := rig.Args{"prompt": "Hello", "cwd": l.folder(t, ""), "workspace_write": true}
	l.grant(t, editing)
	if editing["agent"] = "hermes"; l.asks(t, editing) != 0 {
		t.Error("a grant was offered")
	}
}

func TestThePromptSaysThatCodexCanAddFilesThatRunLater(t *testing.T) {
	l := newLocal(t)
	for _, write := range []bool{true, false} {
		call, prompt := l.client.Go(t, "agent_start", rig.Args{"prompt": "Hello", "cwd": l.folder(t, ""), "workspace_write": write}), l.owner.Prompt(t)
		if shown := encode(prompt); strings.Contains(shown, "add or replace files there that run later") != write {
			t.Errorf("with workspace_write %t, the prompt is %s", write, shown)
		}
		l.owner.Deny(t, prompt)
		call.Wait(t).Refused(t, "denied")
	}
}
