package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bridge/internal/form"
	"bridge/internal/fsguard"
)

// Effect is what a tool does. A tool that a harness does not know has the zero Effect, which is never taken as harmless.
type Effect int

// The effects.
const (
	Unknown Effect = iota
	Reads
	Edits
	Runs
	UsesWeb
	// Escapes would act where Bridge is not asked, as a sub-agent may. It is always refused.
	Escapes
)

// Call is a tool call that waits for Bridge's decision.
type Call struct {
	ID, Tool string
	Effect   Effect
	// Input is all of the call's arguments.
	Input json.RawMessage
	// Paths are the files that an edit changes. An edit without any is always asked about.
	Paths []string
}

// Action words the call for a form or a refusal: "run a command".
func (c Call) Action() string {
	switch c.Effect {
	case Edits:
		return "change a file"
	case Runs:
		return "run a command"
	case UsesWeb:
		return "use the web"
	}
	return fmt.Sprintf("use %q", OneLine(c.Tool))
}

// Permit applies the mode to a call, asking where the mode says to.
func (t *Turn) Permit(ctx context.Context, call Call) bool { return t.Refuse(ctx, call) == "" }

// Refuse is Permit for an agent that can be told why. It returns words for the model, or "" if the call may go on.
func (t *Turn) Refuse(ctx context.Context, call Call) string {
	var answer form.Answer
	switch {
	case call.Effect == Escapes, call.Effect == UsesWeb && t.Confined:
	case call.Effect == Reads:
		return ""
	case call.Effect == Edits && t.Mode == Write && t.mayEdit(call.Paths):
		return ""
	default:
		if answer = t.Ask(ctx, form.PermissionForm(t.Name+" wants to "+call.Action(), FormatArguments(call.Input))); answer.Decision == form.Accept {
			return ""
		}
	}
	t.Denied(call.ID, call.Action())
	return strings.TrimSpace(Refusal + " " + answer.Reason)
}

// Refusal is what the model is told about a call that Permit refused.
const Refusal = "Bridge did not allow this. Do not try another way to do it."

// ServesTool reports whether a name, of the form mcp__server__tool, is that of a tool from the request's servers.
func (t *Turn) ServesTool(name string) bool {
	return slices.ContainsFunc(t.Servers, func(server MCPServer) bool { return strings.HasPrefix(name, "mcp__"+server.Name+"__") })
}

func (t *Turn) mayEdit(paths []string) bool {
	guard := fsguard.New()
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !guard.AgentMayEdit(t.Folder, path) })
}

// leadingKeys name the arguments that say most about a call, best first.
func leadingKeys() []string {
	return []string{"command", "cmd", "file_path", "filePath", "filepath", "path", "url", "pattern", "query", "description"}
}

// FormatArguments writes out all of a call's arguments. The lines of a long value are indented, so none can pass for an argument.
func FormatArguments(input json.RawMessage) string {
	var arguments map[string]json.RawMessage
	if json.Unmarshal(input, &arguments) != nil {
		return string(input)
	}
	var lines []string
	for _, key := range slices.Concat(leadingKeys(), slices.Sorted(maps.Keys(arguments))) {
		raw, unwritten := arguments[key]
		delete(arguments, key)
		if !unwritten || string(raw) == "null" {
			continue
		}
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = indent(raw)
		}
		if strings.Contains(value, "\n") {
			value = "\n" + strings.TrimSuffix(value, "\n")
		} else {
			value = " " + value
		}
		lines = append(lines, strings.ReplaceAll(key+":"+value, "\n", "\n  "))
	}
	return strings.Join(lines, "\n")
}

// indent leaves a value with very many brackets on one line, since indentation grows with the square of the depth.
func indent(raw json.RawMessage) string {
	const mostBrackets = 100
	var out bytes.Buffer
	if bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) > mostBrackets {
		_ = json.Compact(&out, raw)
	} else {
		_ = json.Indent(&out, raw, "", "  ")
	}
	return out.String()
}

// Argument returns the first of the keys that a call has as text.
func Argument(input json.RawMessage, keys ...string) string {
	var arguments map[string]any
	_ = json.Unmarshal(input, &arguments)
	for _, key := range keys {
		if text, _ := arguments[key].(string); text != "" {
			return text
		}
	}
	return ""
}

// MainArgument is the one argument that says most about a call.
func MainArgument(input json.RawMessage) string { return Argument(input, leadingKeys()...) }
