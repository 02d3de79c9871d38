package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"bridge/internal/agent/runs"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/machine"
)

const longPoll = 20 * time.Second

type (
	startInput struct {
		Prompt      string  `json:"prompt"`
		Cwd         *string `json:"cwd,omitempty" jsonschema:"absolute or ~/…; default: the home folder"`
		Write       bool    `json:"workspace_write,omitempty" jsonschema:"edit files; not in a primary Git checkout"`
		Interactive bool    `json:"interactive,omitempty" jsonschema:"let it ask the owner"`
		Browser     bool    `json:"browser,omitempty" jsonschema:"ask the owner for a tab for it"`
		Agent       string  `json:"agent,omitempty" jsonschema:"from agent_list; default auto"`
	}
	jobInput struct {
		ID string `json:"job_id"`
	}
	statusInput struct {
		jobInput
		Wait *bool `json:"wait,omitempty" jsonschema:"up to 20 s; default true"`
	}
	respondInput struct {
		jobInput
		Request  string      `json:"request_id"`
		Response form.Answer `json:"response"`
	}
)

// Actions declares the agent actions. A nil power can list them, but not run them.
func (p *Power) Actions() []gate.Action {
	respond := gate.Declare("agent_respond", "Answer a job's form.", gate.Destroys, p.planRespond)
	respond.Unlisted = true
	return []gate.Action{
		gate.Declare("agent_list", "List the owner's coding agents, and which are ready.", gate.Reads, p.planList),
		gate.Declare("agent_start", "Start a background task in a coding agent, read-only by default. Returns a job_id.", gate.Destroys, p.planStart),
		gate.Declare("agent_status", "Get a job's state, and its answer once it has ended.", gate.Reads, p.planStatus),
		gate.Declare("agent_cancel", "Cancel a job, and end all of its processes.", gate.Changes, p.planCancel),
		respond,
	}
}

// replying is a request whose result is data.
func replying[Data any](summary, target string, run func(context.Context, gate.Consent) (Data, error)) *gate.Request {
	return &gate.Request{Summary: summary, Target: target, Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		data, err := run(ctx, consent)
		if err != nil {
			return gate.Result{}, err
		}
		text, err := json.Marshal(data)
		return gate.Result{Text: string(text), Data: data}, err
	}}
}

func (p *Power) planList(context.Context, *gate.Caller, struct{}) (*gate.Request, error) {
	return replying("List the coding agents", "", func(ctx context.Context, _ gate.Consent) (Listing, error) {
		return discover(ctx, p.agents), nil
	}), nil
}

func (p *Power) planStart(ctx context.Context, caller *gate.Caller, in startInput) (*gate.Request, error) {
	user, _ := os.UserHomeDir()
	plan, err := draftPlan(ctx, p.agents, Options{
		Prompt: in.Prompt, Agent: in.Agent, Folder: *cmp.Or(in.Cwd, &user), Write: in.Write, Interactive: in.Interactive, WantsTab: in.Browser,
	})
	if unavailable, ok := errors.AsType[*Unavailable](err); ok {
		return &gate.Request{Summary: "Start a coding agent", Run: func(context.Context, gate.Consent) (gate.Result, error) {
			return gate.Result{Data: unavailable}, gate.Mark(unavailable, gate.ErrConflict)
		}}, nil
	} else if err != nil {
		return nil, err
	}
	shown := len(plan.manifest.FolderSettings(plan.Folder)) > 0
	request := replying(runs.Describe(plan.agent.Name, plan.mode(), plan.named), plan.Folder, func(_ context.Context, consent gate.Consent) (Status, error) {
		if plan.unusable != nil {
			return Status{}, plan.unusable
		}
		plan.TrustFolder = shown && (consent.Asked || consent.Grant.Kind == kindStart)
		starter := Starter{Name: caller.Name, Door: caller.Door, Client: caller.Client}
		if consent.Grant != nil {
			starter.Grant = consent.Grant.ID
		}
		job, err := p.Start(plan, starter, p.Settle)
		if err == nil {
			p.claim(job.ID, caller)
			p.cancelWith(consent.Work, job.ID)
		}
		return job.Status(), err
	})
	request.Ask = plan.question(ctx, p.Home, caller)
	return request, nil
}

func (p *Power) planStatus(_ context.Context, caller *gate.Caller, in statusInput) (*gate.Request, error) {
	job, err := p.jobOf(caller, in.ID)
	return replying("Check on job "+job.Short(), job.Folder, func(ctx context.Context, _ gate.Consent) (Status, error) {
		return p.await(ctx, job.ID, in.Wait == nil || *in.Wait)
	}), err
}

// await returns a job's status once there is something to do about it, or the long poll is over.
func (p *Power) await(ctx context.Context, id string, wait bool) (Status, error) {
	for over := time.After(longPoll); ; {
		changed := p.nextChange()
		status, err := p.status(id)
		if err != nil || !wait || status.State.Ended() || status.State == WaitingOnUser {
			return status, err
		}
		select {
		case <-changed:
		// A supervisor that is between services tells nobody.
		case <-time.After(time.Second):
		case <-over:
			wait = false
		case <-ctx.Done():
			return status, context.Cause(ctx)
		}
	}
}

// status says that a job waits only while its form can be answered.
func (p *Power) status(id string) (Status, error) {
	job, err := p.Get(id)
	status := job.Status()
	if pending, found := p.runs.Pending(id); found && !job.State.Ended() && !job.CancelRequested {
		status.State, status.Pending = WaitingOnUser, []form.Form{pending.Form}
	} else if status.State == WaitingOnUser {
		status.State = Running
	}
	return status, err
}

func (p *Power) planCancel(_ context.Context, caller *gate.Caller, in jobInput) (*gate.Request, error) {
	job, err := p.jobOf(caller, in.ID)
	return replying("Cancel job "+job.Short(), job.Folder, func(context.Context, gate.Consent) (Status, error) {
		job, err := p.Cancel(job.ID)
		return job.Status(), err
	}), err
}

var (
	errNotPending   = gate.Mark(errors.New("that request is not pending: it was answered or withdrawn, or its job is being cancelled; get the job's status"), gate.ErrConflict)
	errOwnerDecides = errors.New("only the computer's owner can allow this, since this caller does not have full access; " +
		"the request still waits for them in Bridge, and you may decline it")
)

func (p *Power) planRespond(_ context.Context, caller *gate.Caller, in respondInput) (*gate.Request, error) {
	job, err := p.jobOf(caller, in.ID)
	if err != nil {
		return nil, err
	}
	pending, found := p.runs.Pending(job.ID)
	if !found || pending.Form.ID != in.Request || job.CancelRequested {
		return nil, errNotPending
	}
	if err := pending.Form.Validate(in.Response); err != nil {
		return nil, gate.WithDetail(gate.BadInput("the response does not fit the form"), err.Error())
	}
	accepts := in.Response.Decision == form.Accept
	fullAccess := func(grant gate.Grant) bool { return caller.Holds(grant) && machine.IsFullAccess(grant) }
	if accepts && pending.Form.Kind != form.Input && !slices.ContainsFunc(p.gate.Grants(), fullAccess) {
		return nil, errOwnerDecides
	}
	summary := fmt.Sprintf("Answer job %s with %q", job.Short(), in.Response.Decision)
	return replying(summary, job.Folder, func(context.Context, gate.Consent) (map[string]any, error) {
		cancels := in.Response.Decision == form.Cancel
		if cancels {
			if _, err := p.Cancel(job.ID); err != nil {
				return nil, err
			}
		}
		answer := gate.Answer{Allow: accepts, Values: in.Response.Values, Reason: in.Response.Reason, Unproven: true, By: caller.Name, Surface: "the HTTP API"}
		if p.gate.Answer(pending.Prompt, answer) != nil && !cancels {
			return nil, errNotPending
		}
		return map[string]any{"job_id": job.ID, "request_id": in.Request, "accepted": true}, nil
	}), nil
}
