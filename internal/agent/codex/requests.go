package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/form"
)

const methodNotFound = -32601

// request has the parameters of all that Codex asks.
type request struct {
	ItemID, Command, Cwd, Reason     string
	AvailableDecisions               []any
	NetworkApprovalContext           any
	AdditionalPermissions, GrantRoot any

	ServerName, Mode, Message string
	RequestedSchema           json.RawMessage
	Meta                      struct {
		Title       string `json:"tool_title,omitempty"`
		Description string `json:"tool_description,omitempty"`
		Params      any    `json:"tool_params,omitempty"`
	} `json:"_meta"`

	Questions []struct {
		ID, Question      string
		IsOther, IsSecret bool
		Options           []struct{ Label, Description string }
	}
}

func (s *session) requested(frame *serverFrame, line []byte) {
	var whole struct{ Params request }
	// A member that does not fit would be missing from the form.
	fits := json.Unmarshal(line, &whole) == nil
	r, changes := whole.Params, s.edits[whole.Params.ItemID]
	s.turn.Answer(string(frame.ID), func(ctx context.Context) {
		reply := message{ID: frame.ID}
		if fits && r.AdditionalPermissions == nil && r.GrantRoot == nil {
			reply.Result = s.answer(ctx, frame.Method, r, changes)
		}
		if reply.Result == nil {
			s.turn.Unsupported(agent.OneLine(frame.Method) + " that is more than simple consent")
			reply.Error = program.Object{"code": methodNotFound, "message": "Bridge cannot present this request."}
		}
		s.process.Send(reply)
	})
}

// answer returns nil for what no form can present.
func (s *session) answer(ctx context.Context, method string, r request, changes []change) any {
	switch method {
	case "item/commandExecution/requestApproval":
		if r.Command != "" && (r.AvailableDecisions == nil || slices.Contains(r.AvailableDecisions, "accept")) {
			return s.decide(ctx, r, agent.Runs, program.Object{"command": r.Command, "in": r.Cwd, "network": r.NetworkApprovalContext})
		}
	case "item/fileChange/requestApproval":
		shown := program.Object{}
		for _, change := range changes {
			shown[strings.TrimSpace(agent.Argument(change.Kind, "type")+" "+change.Path+movedTo(change))] = change.Diff
		}
		if len(shown) > 0 {
			return s.decide(ctx, r, agent.Edits, shown)
		}
	case "mcpServer/elicitation/request":
		if slices.Contains([]string{"form", "openai/form", "openaiForm"}, r.Mode) {
			text := r.ServerName + ": " + r.Message + "\n" + agent.FormatArguments(json.RawMessage(program.JSON(r.Meta)))
			return s.turn.Elicit(ctx, strings.TrimSpace(text), r.RequestedSchema)
		}
	case "item/tool/requestUserInput":
		return s.question(ctx, r)
	}
	return nil
}

func movedTo(c change) string {
	if path := agent.Argument(c.Kind, "move_path"); path != "" {
		return " and move it to " + path
	}
	return ""
}

func (s *session) decide(ctx context.Context, r request, effect agent.Effect, shown program.Object) any {
	if r.Reason != "" {
		shown["reason"] = r.Reason
	}
	if r.NetworkApprovalContext != nil {
		effect = agent.UsesWeb
	}
	if s.turn.Permit(ctx, agent.Call{ID: r.ItemID, Effect: effect, Input: json.RawMessage(program.JSON(shown))}) {
		return program.Object{"decision": form.Accept}
	}
	return program.Object{"decision": form.Decline}
}

func (s *session) question(ctx context.Context, r request) any {
	var fields []form.Field
	for _, question := range r.Questions {
		if question.IsSecret {
			return nil
		}
		fields = append(fields, form.Question(question.ID, question.Question, program.DescribedOptions(question.Options), question.IsOther))
	}
	answers := program.Object{}
	for id, value := range s.turn.AskQuestions(ctx, fields...) {
		answers[id] = program.Object{"answers": []any{value}}
	}
	return program.Object{"answers": answers}
}

// askAsync presents a question that Codex does not wait for.
func (s *session) askAsync(asked *item) {
	var fields []form.Field
	for i, question := range asked.Questions {
		fields = append(fields, form.Question(fmt.Sprint("question-", i+1), question.Title, program.Options(question.Options), true))
	}
	answer := make(chan string, 1)
	s.answers = append(s.answers, answer)
	s.turn.Answer("async "+asked.ID, func(ctx context.Context) {
		var text strings.Builder
		if values := s.turn.AskQuestions(ctx, fields...); values != nil {
			for _, field := range fields {
				fmt.Fprintf(&text, "\n\n%s\n%s", field.Label, values[field.ID])
			}
		}
		answer <- text.String()
	})
}
