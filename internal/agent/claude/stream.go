package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

type toolUse struct {
	Name string `json:"tool_name"`
	ID   string `json:"tool_use_id"`
}

type frame struct {
	Type, Subtype, Model string
	SessionID            string `json:"session_id"`
	Parent               string `json:"parent_tool_use_id"`
	toolUse

	Event   struct{ Delta struct{ Type, Text string } }
	Message struct{ Content []block }
	Error   string

	RequestID string `json:"request_id"`
	Request   request

	Result     string
	Errors     []string
	IsError    bool      `json:"is_error"`
	StopReason string    `json:"stop_reason"`
	Cost       float64   `json:"total_cost_usd"`
	Denials    []toolUse `json:"permission_denials"`
	Usage      program.Usage
}

type block struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
}

type stream struct {
	turn    *agent.Turn
	process *program.Process
	// tools names the calls under way.
	tools    map[string]string
	streamed bool
	denials  int
	failed   error
}

func (s *stream) handle(f *frame, _ []byte) (over bool) {
	switch {
	case f.Type == "control_request":
		s.turn.Answer(f.RequestID, func(ctx context.Context) { s.respond(ctx, f.RequestID, f.Request) })
	case f.Type == "control_cancel_request":
		s.turn.Withdraw(f.RequestID)
	case f.Subtype == "permission_denied":
		s.denials++
		s.denied(f.toolUse)
	case f.Parent != "":
		// A sub-agent's steps are not part of the answer.
	case f.Subtype == "init":
		s.turn.SetSession(f.SessionID, f.Model)
	case f.Type == "stream_event" && f.Event.Delta.Type == "text_delta":
		s.streamed = true
		s.turn.Say(f.Event.Delta.Text)
	case f.Type == "assistant" && f.Error == "", f.Type == "user":
		for _, block := range f.Message.Content {
			s.block(f.Type, block)
		}
	case f.Type == "result":
		s.conclude(f)
		return true
	}
	return false
}

func (s *stream) block(role string, b block) {
	switch {
	case b.Type == "text" && role == "assistant":
		if !s.streamed {
			s.turn.Say(b.Text)
		}
		s.streamed = false
		s.turn.EndMessage()
	case b.Type == "tool_use":
		s.tools[b.ID] = b.Name
		s.turn.StartTool(b.ID, b.Name, agent.MainArgument(b.Input))
	case b.Type == "tool_result":
		s.turn.EndTool(b.ToolUseID, s.tools[b.ToolUseID], !b.IsError)
		delete(s.tools, b.ToolUseID)
	}
}

func (s *stream) denied(use toolUse) {
	s.turn.Denied(use.ID, agent.Call{Tool: use.Name, Effect: effectOf(use.Name)}.Action())
}

// conclude does not trust the subtype "success", which also follows a failed sign-in.
func (s *stream) conclude(f *frame) {
	s.turn.SetSession(f.SessionID, "")
	s.turn.Emit(f.Usage.Event(f.Cost))
	for i, use := range f.Denials {
		if use.ID != "" || i >= s.denials {
			s.denied(use)
		}
	}
	switch {
	case f.Subtype == "error_max_turns":
		s.failed = s.turn.Failed(`it reached its limit of turns; raise the setting "maxTurns"`)
	case f.IsError || f.Subtype != "success":
		s.failed = s.turn.Failed(cmp.Or(strings.Join(f.Errors, "; "), f.Result, f.Subtype))
	case strings.TrimSpace(f.Result) == "":
		s.failed = s.turn.Failed("it gave no answer")
	default:
		s.turn.SetAnswer(f.Result, f.StopReason)
	}
}
