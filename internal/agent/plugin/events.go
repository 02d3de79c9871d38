package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/form"
)

const maxChoices = 20

type frame struct {
	agent.Event
	Options json.RawMessage
}

// relay passes a plug-in's events on, and has its requests answered.
type relay struct {
	turn *agent.Turn
	// reply sends a decision. The route is "approvals" or "choices".
	reply   func(route string, decision program.Object)
	problem string
	failed  error
}

func runRequest(turn *agent.Turn) program.Object {
	request := program.Object{"prompt": turn.Prompt, "workspace": turn.Folder, "mode": turn.Mode, "confined": turn.Confined, "config": turn.Config}

	if turn.Resume != "" {
		request["sessionId"] = turn.Resume
	}
	if len(turn.Attachments) > 0 {
		request["attachments"] = turn.Attachments
	}
	return request
}

func (r *relay) handle(f *frame, _ []byte) (over bool) {
	switch f.Type {
	case agent.Text:
		r.turn.Say(f.Text)
	case agent.ToolStart:
		r.turn.StartTool(f.ToolCallID, f.Name, f.Detail)
	case agent.ToolEnd:
		r.turn.Emit(agent.Event{Type: f.Type, ToolCallID: f.ToolCallID, Name: f.Name, Detail: f.Detail, OK: f.OK})
	case agent.Artifact:
		r.turn.Emit(agent.Event{Type: f.Type, Path: f.Path, Mime: f.Mime})
	case agent.Usage:
		r.turn.Emit(agent.Event{Type: f.Type, InputTokens: f.InputTokens, OutputTokens: f.OutputTokens, CostUSD: f.CostUSD})
	case agent.Error:
		r.problem = f.Message
		r.turn.Warn(f.Message)
	case agent.ApprovalRequest:
		r.turn.Answer(f.ID, func(ctx context.Context) { r.approve(ctx, f) })
	case agent.ChoiceRequest:
		r.turn.Answer(f.ID, func(ctx context.Context) { r.choose(ctx, f) })
	case agent.Done:
		r.turn.SetSession(f.SessionID, f.Model)
		r.turn.SetAnswer(f.Text, f.StopReason)
		if f.ExitCode == nil {
			r.failed = agent.Fail(agent.MissingCompletion, `%s sent a "done" without an exitCode`, r.turn.Name)
		} else if *f.ExitCode != 0 {
			failure := r.turn.Failed(cmp.Or(f.Message, r.problem))
			failure.ExitCode, r.failed = min(*f.ExitCode, 255), failure
		}
		return true
	}
	return false
}

func (r *relay) approve(ctx context.Context, f *frame) {
	decision := "deny"
	if r.turn.AskPermission(ctx, "take a step that needs approval", f.Prompt) {
		decision = "approve"
	}
	r.reply("approvals", program.Object{"id": f.ID, "decision": decision})
}

func (r *relay) choose(ctx context.Context, f *frame) {
	var offered []struct{ ID, Label string }
	if json.Unmarshal(f.Options, &offered) != nil || len(offered) == 0 || len(offered) > maxChoices || !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(f.ID) {
		r.turn.Unsupported("a choice needs a plain id and 1 to 20 options")
		return
	}
	var options []form.Option
	for _, option := range offered {
		options = append(options, form.Option{Value: option.ID, Label: option.Label})
	}
	values := r.turn.AskQuestions(ctx, form.Question("choice", f.Prompt, options, false))
	r.reply("choices", program.Object{"id": f.ID, "optionId": values["choice"]})
}
