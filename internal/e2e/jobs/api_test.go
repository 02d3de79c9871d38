//go:build !windows

package jobs

import (
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
)

// withFullAccess starts a parallel test that has an HTTP caller with full access.
func withFullAccess(t *testing.T) (computer, *rig.Door) {
	t.Parallel()
	c := newComputer(t)
	return c, c.OpenDoor(t, "--full-access")
}

func TestAnAgentThatIsMissingMakesNoJob(t *testing.T) {
	c, door := withFullAccess(t)
	reply := door.Do(t.Context(), "/codex/start", rig.Args{"prompt": "Hello"})
	reply.Want(t, http.StatusConflict, `"error_type":"agent_unavailable","started":false,"agents":[{"id":"codex"`)
	c.installCodex(t)
	listing := door.Do(t.Context(), "/agents", nil)
	listing.Want(t, http.StatusOK, `"default_agent":"codex"`)
	if agents := rig.Decode[jobs.Listing](t, listing.Body).Agents; agents[1].ID != "claude" || agents[1].Installed || strings.Contains(listing.Body, c.Dir) {
		t.Errorf("the listing is %s", listing.Body)
	}
	door.Do(t.Context(), "/agents/start", rig.Args{"prompt": "Hello", "interactive": true}).Want(t, http.StatusConflict, "update Codex")
	door.Do(t.Context(), "/capabilities", nil).Want(t, http.StatusOK, `"interactive_codex":true`)
}

func TestBadRequestsAreRefused(t *testing.T) {
	c, door := withFullAccess(t)
	empty := string(c.folder(t, ""))
	for _, bad := range []rig.Args{
		{"prompt": " \n"}, {"prompt": strings.Repeat("x", jobs.MaxPrompt+1)}, {"colour": "red"}, {"workspace_write": "yes"},
		{"agent": "nobody"}, {"cwd": "relative"}, {"cwd": ""}, {"cwd": empty + "/none"}, {"cwd": string(c.Home)},
	} {
		args := rig.Args{"prompt": "Hello", "agent": "mock"}
		maps.Copy(args, bad)
		door.Do(t.Context(), "/agents/start", args).Want(t, http.StatusBadRequest, "error")
	}
	door.Do(t.Context(), "/codex/start", rig.Args{"prompt": "Hello", "agent": "codex"}).Want(t, http.StatusBadRequest, "agent")
	door.Do(t.Context(), "/agents/status?job_id=../x", nil).Want(t, http.StatusBadRequest, "unknown job_id")
	door.Do(t.Context(), "/agents/cancel", rig.Args{}).Want(t, http.StatusBadRequest, "job_id")
}

func TestTheRecordOfAJob(t *testing.T) {
	c, door := withFullAccess(t)
	empty := string(c.folder(t, ""))
	id := startAt(t, door, rig.Args{"prompt": strings.Repeat("é\"", jobs.MaxPrompt/3), "agent": "mock", "cwd": empty})
	status := poll(t, door, id)
	if size := len(encode(status.Final)); status.State != jobs.Completed || !status.Truncated || size > 8000 || size < 7990 {
		t.Errorf("the job is %s, with an answer of %d bytes", status.State, size)
	}
	keys := slices.Sorted(maps.Keys(rig.Decode[map[string]any](t, door.Do(t.Context(), "/agents/status?wait=0&job_id="+id, nil).Body)))
	const want = "agent cancel_requested created_at cwd error error_type exit_code final finished_at interactive job_id " +
		"output_truncated permission_denials sandbox state thread_id"
	if strings.Join(keys, " ") != want {
		t.Errorf("the record has %s", keys)
	}
	door.Do(t.Context(), "/agents/cancel", rig.Args{"job_id": id}).Want(t, http.StatusOK, `"state":"completed","agent":"mock","cancel_requested":false`)
	door.Do(t.Context(), "/codex/status?job_id="+id, nil).Want(t, http.StatusBadRequest, "not Codex's")
}

func TestHowCodexEnds(t *testing.T) {
	c, door := withFullAccess(t)
	c.installCodex(t)
	const (
		thread = `echo '{"type":"thread.started","thread_id":"t1"}'; `
		answer = thread + `echo '{"type":"item.completed","item":{"type":"agent_message","text":"Hi."}}'; `
	)
	for task, want := range map[string][]string{
		answer + `echo '{"type":"turn.completed"}'`: {`"state":"completed"`, `"final":"Hi."`, `"exit_code":0`},
		answer: {`"state":"failed"`, `"error_type":"missing_completion"`, `"exit_code":0`},
		thread + `echo '{"type":"turn.failed","error":{"message":"No."}}'; exit 3`: {`"error_type":"process_error"`, `"exit_code":3`},
	} {
		status := poll(t, door, startAt(t, door, rig.Args{"prompt": "Hello", "cwd": c.folder(t, task)}))
		contains(t, encode(status), append(want, `"agent":"codex"`, `"thread_id":"t1"`)...)
	}
}

func TestWritingNeedsALinkedWorktreeOrNoGit(t *testing.T) {
	c, door := withFullAccess(t)
	empty := string(c.folder(t, ""))
	primary, linked := string(c.folder(t, "")), filepath.Join(c.Dir, "linked")
	for _, args := range []string{"init", "-c user.name=t -c user.email=t@t.test commit --allow-empty -m t", "worktree add " + linked} {
		rig.Run(t, c.Command("git", append([]string{"-C", primary}, strings.Fields(args)...)...)).OK(t)
	}
	rig.WriteFile(t, filepath.Join(primary, "deep", "file"), "")
	broken := c.folder(t, "")
	rig.WriteFile(t, broken.path(".git"), "gitdir: /nowhere")
	for cwd, want := range map[string]int{primary: 400, primary + "/deep": 400, string(broken): 400, linked: 202, empty: 202} {
		door.Do(t.Context(), "/agents/start", rig.Args{"prompt": "Hello", "agent": "mock", "cwd": cwd, "workspace_write": true}).Want(t, want, "writ")
	}
	startAt(t, door, rig.Args{"prompt": "Hello", "agent": "mock", "cwd": primary})
}

func TestFullAccessAnswersItsOwnForms(t *testing.T) {
	c, door := withFullAccess(t)
	work := c.folder(t, askThenTouch)
	id := startAt(t, door, rig.Args{"prompt": "Hello", "agent": "script", "cwd": work, "interactive": true})
	accept := rig.Args{"job_id": id, "request_id": poll(t, door, id).Pending[0].ID, "response": rig.Args{"decision": "accept"}}
	c.OpenDoor(t, "--full-access").Do(t.Context(), "/agents/respond", accept).Want(t, http.StatusBadRequest, "unknown job_id")
	door.Do(t.Context(), "/agents/respond", accept).Want(t, http.StatusOK, `"accepted":true`)
	door.Do(t.Context(), "/agents/respond", accept).Want(t, http.StatusConflict, "not pending")
	if status := poll(t, door, id); status.State != jobs.Completed || !work.has("made") {
		t.Errorf("the job is %s", encode(status))
	}
}

func TestAFormPastTheBoundsIsNeverShortened(t *testing.T) {
	_, door := withFullAccess(t)
	id := startAt(t, door, rig.Args{"prompt": "mock:approve " + strings.Repeat("x", 4000), "agent": "mock", "interactive": true})
	contains(t, encode(poll(t, door, id)), `"error_type":"unsupported_approval"`)
}

func TestClaudeIsReadOnlyAndNotHeldToAChatsTurns(t *testing.T) {
	c := newComputer(t)
	rig.WriteFile(t, filepath.Join(c.Dir, "agents", "claude"), fakeClaude)
	work := c.folder(t, "")
	status := c.ended(t, c.start(t, work, "--agent", "claude"), jobs.Completed)
	contains(t, encode(status), `"permission_scope":"read-only-tools"`, "--max-turns 1000", "--tools Read,Grep,Glob", "--permission-prompts none")
	contains(t, c.Bridge(t, "job", "list").OK(t), `[{"job_id":"`+status.ID+`","state":"completed"`)
	contains(t, c.Bridge(t, "job", "status", status.ID[:8]).OK(t), status.ID, `"diagnostics_available":true`)
	contains(t, c.Bridge(t, "job", "cancel", status.ID[:4]).Stderr, "unknown job_id")
	c.Env = append(c.Env, "AGENT_BRIDGE_CLAUDE_CODE__MAX_TURNS=7")
	contains(t, c.ended(t, c.start(t, work, "--agent", "claude"), jobs.Completed).Final, "--max-turns 7 ")
}

func TestOnlyHTTPKeepsClaudeFromAsking(t *testing.T) {
	c, door := withFullAccess(t)
	rig.WriteFile(t, filepath.Join(c.Dir, "agents", "claude"), fakeClaude)
	args := rig.Args{"prompt": "Hello", "cwd": c.folder(t, ""), "interactive": true}
	contains(t, encode(poll(t, door, startAt(t, door, args))), `"agent":"claude"`, `"interactive":false`, "--permission-prompts none")

	owner, call := c.DialOwner(t), c.StartAgent(t).Go(t, "agent_start", args)
	owner.Approve(t, owner.Prompt(t))
	contains(t, encode(c.ended(t, rig.Decode[jobs.Status](t, call.Wait(t).OK(t)).ID, jobs.Completed)), `"interactive":true`, "--permission-prompt-tool stdio")
}

func TestAnAgentThatCannotAskTakesNoInteractiveJob(t *testing.T) {
	c, door := withFullAccess(t)
	rig.WriteFile(t, c.Home.Path("harnesses", "script", "harness.json"), strings.Replace(manifest, `"approvals":true`, `"approvals":false`, 1))
	args := rig.Args{"prompt": "Hello", "cwd": c.folder(t, finish), "interactive": true}
	door.Do(t.Context(), "/agents/start", args).Want(t, http.StatusConflict, "Script cannot ask")
	args["interactive"] = false
	c.ended(t, startAt(t, door, args), jobs.Completed)
}
