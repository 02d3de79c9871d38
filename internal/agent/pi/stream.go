package pi

import (
	"context"
	"encoding/json"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/form"
)

type frame struct {
	Type, Error string
	Success     bool
	Data        struct{ SessionID, Disposition string }

	AssistantMessageEvent struct{ Type, Delta string }
	// Message is a model's message, or the text of a dialog.
	Message json.RawMessage

	ToolCallID, ToolName string
	Args                 json.RawMessage
	IsError              bool

	ID, Method, Title, Placeholder string
	Options                        []string
}

type stream struct {
	turn    *agent.Turn
	process *program.Process
	usage   program.Usage
	cost    float64
	failed  error
}

func (s *stream) handle(f *frame, _ []byte) (over bool) {
	switch f.Type {
	case "response":
		s.turn.SetSession(f.Data.SessionID, "")
		if !f.Success {
			s.failed = s.turn.Failed(f.Error)
		}
		return !f.Success || f.Data.Disposition == "handled"
	case "message_update":
		if f.AssistantMessageEvent.Type == "text_delta" {
			s.turn.Say(f.AssistantMessageEvent.Delta)
		}
	case "message_end":
		s.messageEnded(f.Message)
	case "tool_execution_start":
		s.turn.StartTool(f.ToolCallID, f.ToolName, agent.MainArgument(f.Args))
	case "tool_execution_end":
		s.turn.EndTool(f.ToolCallID, f.ToolName, !f.IsError)
	case "extension_ui_request":
		s.turn.Answer(f.ID, func(ctx context.Context) { s.dialog(ctx, f) })
	case "extension_error":
		s.turn.Warn(f.Error)
	}
	return f.Type == "agent_settled"
}

// messageEnded lets the last message decide, since Pi retries after an error and exits with 0 either way.
func (s *stream) messageEnded(raw json.RawMessage) {
	var message struct {
		Role, Provider, Model, StopReason, ErrorMessage string
		Usage                                           program.Usage
	}
	var priced struct {
		Usage struct{ Cost struct{ Total float64 } }
	}
	if program.Decode(raw, &message); message.Role != "assistant" {
		return
	}
	program.Decode(raw, &priced)
	s.usage.Add(message.Usage)
	s.cost += priced.Usage.Cost.Total
	s.turn.EndMessage()
	s.turn.SetSession("", message.Provider+"/"+message.Model)
	s.turn.SetAnswer("", message.StopReason)
	if s.failed = nil; message.StopReason == "error" || message.StopReason == "aborted" {
		s.failed = s.turn.Failed(message.ErrorMessage)
	}
}

// dialog answers Bridge's own extension, and presents the dialogs of the person's.
func (s *stream) dialog(ctx context.Context, f *frame) {
	reply := program.Object{"type": "extension_ui_response", "id": f.ID}
	switch {
	case f.Method == "input" && f.Title == "bridge:permit":
		var call agent.Call
		if reply["value"] = agent.Refusal; json.Unmarshal([]byte(f.Placeholder), &call) == nil {
			reply["value"] = program.Verdict(ctx, s.turn, call, effectOf(call.Tool), "path")
		}
	case f.Method == "confirm":
		var text string
		program.Decode(f.Message, &text)
		reply["confirmed"] = s.turn.AskPermission(ctx, "go on with an extension's step", f.Title+"\n"+text)
	case f.Method == "select", f.Method == "input", f.Method == "editor":
		values := s.turn.AskQuestions(ctx, form.Question("answer", f.Title, program.Options(f.Options), false))
		reply["value"], reply["cancelled"] = values["answer"], values == nil
	default:
		return
	}
	s.process.Send(reply)
}

func effectOf(tool string) agent.Effect {
	switch tool {
	case "read", "grep", "find", "ls":
		return agent.Reads
	case "write", "edit":
		return agent.Edits
	case "bash", "powershell":
		return agent.Runs
	}
	return agent.Unknown
}
