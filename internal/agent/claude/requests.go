package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/form"
)

type request struct {
	Subtype string
	toolUse
	Input json.RawMessage

	Mode, Message string
	Server        string          `json:"mcp_server_name"`
	Schema        json.RawMessage `json:"requested_schema"`
}

// effectOf never says Reads: Claude Code asks about a read only if it leaves the folder.
func effectOf(tool string) agent.Effect {
	switch tool {
	case "Bash", "PowerShell":
		return agent.Runs
	case "Edit", "Write", "NotebookEdit":
		return agent.Edits
	case "WebFetch", "WebSearch", "SandboxNetworkAccess":
		return agent.UsesWeb
	}
	return agent.Unknown
}

func (s *stream) respond(ctx context.Context, id string, r request) {
	response := program.Object{"subtype": "success", "request_id": id}
	switch {
	case r.Subtype == "can_use_tool" && r.Name == "AskUserQuestion":
		response["response"] = s.question(ctx, r)
	case r.Subtype == "can_use_tool":
		response["response"] = allow(r.Input)
		if refusal := s.turn.Refuse(ctx, agent.Call{ID: r.ID, Tool: r.Name, Effect: effectOf(r.Name), Input: r.Input}); refusal != "" {
			response["response"] = deny(refusal)
		}
	case r.Subtype == "elicitation" && (r.Mode == "" || r.Mode == "form"):
		elicited := s.turn.Elicit(ctx, r.Server+": "+r.Message, r.Schema)
		reply := program.Object{"action": elicited.Action}
		if response["response"] = reply; elicited.Content != nil {
			reply["content"] = elicited.Content
		}
	case r.Subtype == "elicitation":
		s.turn.Unsupported("a sign-in through a link")
		fallthrough
	default:
		response["subtype"], response["error"] = "error", "Bridge does not take this request."
	}
	s.process.Send(program.Object{"type": "control_response", "response": response})
}

func allow(input any) program.Object {
	return program.Object{"behavior": "allow", "updatedInput": input}
}

func deny(why string) program.Object { return program.Object{"behavior": "deny", "message": why} }

func (s *stream) question(ctx context.Context, r request) program.Object {
	var asked struct {
		Questions []struct {
			Question    string
			MultiSelect bool
			Options     []struct{ Label, Description string }
		}
	}
	program.Decode(r.Input, &asked)
	var fields []form.Field
	for i, question := range asked.Questions {
		fields = append(fields, form.Question(fmt.Sprint("question-", i+1), question.Question, program.DescribedOptions(question.Options), true))
		if question.MultiSelect {
			fields[i].Type = form.MultiselectField
		}
	}
	values := s.turn.AskQuestions(ctx, fields...)
	if values == nil {
		return deny("The question was not answered.")
	}
	answers := program.Object{}
	for _, field := range fields {
		answers[field.Label] = values[field.ID]
		if items, several := values[field.ID].([]any); several {
			labels := make([]string, len(items))
			for i, item := range items {
				labels[i] = fmt.Sprint(item)
			}
			answers[field.Label] = strings.Join(labels, ", ")
		}
	}
	input := program.Object{}
	program.Decode(r.Input, &input)
	input["answers"] = answers
	return allow(input)
}
