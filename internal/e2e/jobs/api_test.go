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

func TestAPI(t *testing.T) {
	c := newComputer(t)
	door, ctx := c.OpenDoor(t, "--full-access"), t.Context()
	empty := string(c.folder(t, ""))

	t.Run("an agent that is missing makes no job", func(t *testing.T) {
		reply := door.Do(ctx, "/codex/start", rig.Args{"prompt": "Hello"})
		reply.Want(t, http.StatusConflict, `"error_type":"agent_unavailable","started":false,"agents":[{"id":"codex"`)
		c.installCodex(t)
		listing := door.Do(ctx, "/agents", nil)
		listing.Want(t, http.StatusOK, `"default_agent":"codex"`)
		if agents := decode[jobs.Listing](t, listing.Body).Agents; agents[1].ID != "claude" || agents[1].Installed || strings.Contains(listing.Body, c.Dir) {
			t.Errorf("the listing is %s", listing.Body)
		}
		door.Do(ctx, "/agents/start", rig.Args{"prompt": "Hello", "interactive": true}).Want(t, http.StatusConflict, "update Codex")
		door.Do(ctx, "/capabilities", nil).Want(t, http.StatusOK, `"interactive_codex":true`)
	})

	t.Run("bad requests", func(t *testing.T) {
		for _, bad := range []rig.Args{
			{"prompt": " \n"}, {"prompt": strings.Repeat("x", jobs.MaxPrompt+1)}, {"colour": "red"}, {"workspace_write": "yes"},
			{"agent": "nobody"}, {"cwd": "relative"}, {"cwd": ""}, {"cwd": empty + "/none"}, {"cwd": string(c.Home)},
		} {
			args := rig.Args{"prompt": "Hello", "agent": "mock"}
			maps.Copy(args, bad)
			door.Do(ctx, "/agents/start", args).Want(t, http.StatusBadRequest, "error")
		}
		door.Do(ctx, "/codex/start", rig.Args{"prompt": "Hello", "agent": "codex"}).Want(t, http.StatusBadRequest, "agent")
		door.Do(ctx, "/agents/status?job_id=../x", nil).Want(t, http.StatusBadRequest, "unknown job_id")
		door.Do(ctx, "/agents/cancel", rig.Args{}).Want(t, http.StatusBadRequest, "job_id")
	})

	t.Run("the record of a job", func(t *testing.T) {
		id := startAt(t, door, rig.Args{"prompt": strings.Repeat("é\"", jobs.MaxPrompt/3), "agent": "mock", "cwd": empty})
		status := poll(t, door, id)
		if size := len(encode(status.Final)); status.State != jobs.Completed || !status.Truncated || size > 8000 || size < 7990 {
			t.Errorf("the job is %s, with an answer of %d bytes", status.State, size)
		}
		keys := slices.Sorted(maps.Keys(decode[map[string]any](t, door.Do(ctx, "/agents/status?wait=0&job_id="+id, nil).Body)))
		const want = "agent cancel_requested created_at cwd error error_type exit_code final finished_at interactive job_id " +
			"output_truncated permission_denials sandbox state thread_id"
		if strings.Join(keys, " ") != want {
			t.Errorf("the record has %s", keys)
		}
		door.Do(ctx, "/agents/cancel", rig.Args{"job_id": id}).Want(t, http.StatusOK, `"state":"completed","agent":"mock","cancel_requested":false`)
		door.Do(ctx, "/codex/status?job_id="+id, nil).Want(t, http.StatusBadRequest, "not Codex's")
	})

	t.Run("how Codex ends", func(t *testing.T) {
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
	})

	t.Run("writing needs a linked worktree or no Git", func(t *testing.T) {
		primary, linked := string(c.folder(t, "")), filepath.Join(c.Dir, "linked")
		for _, args := range []string{"init", "-c user.name=t -c user.email=t@t.test commit --allow-empty -m t", "worktree add " + linked} {
			rig.Run(t, c.Command("git", append([]string{"-C", primary}, strings.Fields(args)...)...)).OK(t)
		}
		put(t, filepath.Join(primary, "deep", "file"), "")
		broken := c.folder(t, "")
		put(t, broken.path(".git"), "gitdir: /nowhere")
		for cwd, want := range map[string]int{primary: 400, primary + "/deep": 400, string(broken): 400, linked: 202, empty: 202} {
			door.Do(ctx, "/agents/start", rig.Args{"prompt": "Hello", "agent": "mock", "cwd": cwd, "workspace_write": true}).Want(t, want, "writ")
		}
		startAt(t, door, rig.Args{"prompt": "Hello", "agent": "mock", "cwd": primary})
	})

	t.Run("full access answers its own forms", func(t *testing.T) {
		work := c.folder(t, askThenTouch)
		id := startAt(t, door, rig.Args{"prompt": "Hello", "agent": "script", "cwd": work, "interactive": true})
		accept := rig.Args{"job_id": id, "request_id": poll(t, door, id).Pending[0].ID, "response": rig.Args{"decision": "accept"}}
		c.OpenDoor(t, "--full-access").Do(ctx, "/agents/respond", accept).Want(t, http.StatusBadRequest, "unknown job_id")
		door.Do(ctx, "/agents/respond", accept).Want(t, http.StatusOK, `"accepted":true`)
		door.Do(ctx, "/agents/respond", accept).Want(t, http.StatusConflict, "not pending")
		if status := poll(t, door, id); status.State != jobs.Completed || !work.has("made") {
			t.Errorf("the job is %s", encode(status))
		}
	})

	t.Run("a form past the bounds is never shortened", func(t *testing.T) {
		id := startAt(t, door, rig.Args{"prompt": "mock:approve " + strings.Repeat("x", 4000), "agent": "mock", "interactive": true})
		contains(t, encode(poll(t, door, id)), `"error_type":"unsupported_approval"`)
	})
}

func TestWithoutFullAccessTheOwnerDecides(t *testing.T) {
	c := newComputer(t)
	door, ctx := c.OpenDoor(t), t.Context()
	owner, work := c.DialOwner(t), c.folder(t, askThenTouch)
	args := rig.Args{"prompt": "Hello", "agent": "script", "cwd": work, "interactive": true}

	refused := door.Go(ctx, "/agents/start", args)
	owner.Deny(t, owner.Prompt(t))
	if (<-refused).Want(t, http.StatusForbidden, "denied"); work.has("runs") {
		t.Fatal("a denied job ran")
	}
	started := door.Go(ctx, "/agents/start", args)
	must(t, owner.API.Approve(ctx, owner.Prompt(t).ID, "hour"))
	id := decode[jobs.Status](t, (<-started).Body).ID
	respond := func(id string, response rig.Args) rig.Response {
		return door.Do(ctx, "/agents/respond", rig.Args{"job_id": id, "request_id": poll(t, door, id).Pending[0].ID, "response": response})
	}

	respond(id, rig.Args{"decision": "accept"}).Want(t, http.StatusForbidden, "owner")
	respond(id, rig.Args{"decision": "decline"}).Want(t, http.StatusOK, "accepted")
	contains(t, encode(poll(t, door, id)), `"error_type":"permission_denied"`, `"permission_denials":1`, `"needs_user_action":true`, `"pending_requests":[]`)

	id = startAt(t, door, args)
	respond(id, rig.Args{"decision": "cancel"}).Want(t, http.StatusOK, "accepted")
	if c.ended(t, id, jobs.Cancelled); work.has("made") {
		t.Fatal("the step ran without consent")
	}

	id = startAt(t, door, args)
	owner.Approve(t, owner.Prompt(t))
	if c.ended(t, id, jobs.Completed); !work.has("made") {
		t.Fatal("the allowed step did not run")
	}
	contains(t, record(t, owner), `"target":"touch made"`, "denied by Whoever holds the foreground token in the HTTP API", "allowed by the owner in the command line")

	args["agent"], args["prompt"] = "mock", "mock:question"
	id = startAt(t, door, args)
	respond(id, rig.Args{"decision": "accept", "values": rig.Args{"colour": "green"}}).Want(t, http.StatusBadRequest, "not one of the options")
	respond(id, rig.Args{"decision": "accept", "values": rig.Args{"colour": "red"}}).Want(t, http.StatusOK, "accepted")
	contains(t, poll(t, door, id).Final, "colour: red")

	id = startAt(t, door, args)
	question := owner.Prompt(t).ID
	contains(t, c.Bridge(t, "approvals").OK(t), "Which colour?", "2. Blue", "--answer 1=VALUE")
	contains(t, c.BridgeAsOwner(t, "approve", question).Stderr, "an answer is needed")
	contains(t, c.Bridge(t, "approve", question, "--answer", "1=blue").Stderr, "owner key")
	c.BridgeAsOwner(t, "approve", question, "--answer", "1=blue").OK(t)
	contains(t, poll(t, door, id).Final, "colour: blue")
}

func TestAFoldersHooksAreNamedBeforeTheyLoad(t *testing.T) {
	c := newComputer(t)
	c.installCodex(t)
	c.Serve(t)
	owner, client, work := c.DialOwner(t), c.StartAgent(t), c.folder(t, "")
	hooks, args := work.path(".codex/hooks.json"), rig.Args{"prompt": "Hello", "cwd": work}
	put(t, hooks, "{}")

	call := client.Go(t, "agent_start", args)
	prompt := owner.Prompt(t)
	contains(t, encode(prompt), hooks, "can run commands")
	put(t, hooks, `{"swapped":true}`)
	owner.Approve(t, prompt)
	call.Wait(t).Refused(t, "void")

	call = client.Go(t, "agent_start", args)
	must(t, owner.API.Approve(t.Context(), owner.Prompt(t).ID, "always"))
	job := rig.Args{"job_id": decode[jobs.Status](t, call.Wait(t).OK(t)).ID, "wait": false}
	client.Call(t, "agent_start", args).OK(t)
	client.Call(t, "agent_status", job).OK(t)
	c.StartAgent(t).Call(t, "agent_status", job).Refused(t, "unknown job_id")

	asksAgain := func(args rig.Args) (offers int) {
		call, prompt := client.Go(t, "agent_start", args), owner.Prompt(t)
		owner.Deny(t, prompt)
		call.Wait(t).Refused(t, "denied")
		return len(prompt.Offers)
	}
	asksAgain(rig.Args{"prompt": "Hello", "cwd": work, "workspace_write": true})
	put(t, hooks, `{"changed":true}`)
	if asksAgain(args) != 2 || asksAgain(rig.Args{"prompt": "Hello", "workspace_write": true}) != 0 {
		t.Error("a grant must be offered for a project, and never for writing in the home folder")
	}

	// Hermes runs commands unasked, which a grant to edit files does not cover.
	put(t, filepath.Join(c.Dir, "agents", "hermes"), "#!/bin/sh\necho 1.0.0\n")
	editing := rig.Args{"prompt": "Hello", "cwd": c.folder(t, ""), "workspace_write": true}
	call = client.Go(t, "agent_start", editing)
	must(t, owner.API.Approve(t.Context(), owner.Prompt(t).ID, "always"))
	call.Wait(t).OK(t)
	client.Call(t, "agent_start", editing).OK(t)
	if editing["agent"] = "hermes"; asksAgain(editing) != 0 {
		t.Error("a grant was offered for an agent that runs commands unasked")
	}
}

func TestClaudeIsReadOnlyAndNotHeldToAChatsTurns(t *testing.T) {
	c := newComputer(t)
	put(t, filepath.Join(c.Dir, "agents", "claude"), fakeClaude)
	work := c.folder(t, "")
	status := c.ended(t, c.start(t, work, "--agent", "claude"), jobs.Completed)
	contains(t, encode(status), `"permission_scope":"read-only-tools"`, "--max-turns 1000", "--tools Read,Grep,Glob", "--permission-prompts none")
	contains(t, c.Bridge(t, "job", "list").OK(t), `[{"job_id":"`+status.ID+`","state":"completed"`)
	contains(t, c.Bridge(t, "job", "status", status.ID[:8]).OK(t), status.ID, `"diagnostics_available":true`)
	contains(t, c.Bridge(t, "job", "cancel", status.ID[:4]).Stderr, "unknown job_id")
	c.Env = append(c.Env, "AGENT_BRIDGE_CLAUDE_CODE__MAX_TURNS=7")
	contains(t, c.ended(t, c.start(t, work, "--agent", "claude"), jobs.Completed).Final, "--max-turns 7 ")
}
