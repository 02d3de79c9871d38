package codex

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"bridge/internal/agent"
)

// item is one step of a turn. Exec spells its names in snake case, and the app-server in camel case.
type item struct {
	ID, Type, Text, Status string
	Message                string
	Command, Query         string
	ExitCode               int
	ExecExitCode           json.RawMessage `json:"exit_code"`
	Changes                json.RawMessage
	Server, Tool           string
	Arguments              json.RawMessage
	Result                 struct{ Content []struct{ Text string } }
	Delivery               string
	Questions              []struct {
		Title   string
		Options []string
	}
}

func (i *item) kind() string { return strings.ToLower(strings.ReplaceAll(i.Type, "_", "")) }

type change struct {
	Path, Diff string
	Kind       json.RawMessage
}

func (i *item) changes() (changes []change) {
	_ = json.Unmarshal(i.Changes, &changes)
	return changes
}

// tool has no name if the item is not a tool call.
func (i *item) tool() (name, detail string) {
	switch i.kind() {
	case "commandexecution":
		return "shell", i.Command
	case "filechange":
		var paths []string
		for _, change := range i.changes() {
			paths = append(paths, change.Path)
		}
		return "edit", strings.Join(paths, ", ")
	case "mcptoolcall":
		return "mcp__" + i.Server + "__" + i.Tool, agent.MainArgument(i.Arguments)
	case "websearch":
		return "web_search", i.Query
	}
	return "", ""
}

func (i *item) started(turn *agent.Turn) {
	if name, detail := i.tool(); name != "" {
		turn.StartTool(i.ID, name, detail)
	}
}

// completed emits the item's end. Streamed says that its text has been emitted already.
func (i *item) completed(turn *agent.Turn, streamed bool) {
	switch name, _ := i.tool(); {
	case name != "":
		// In exec, a command that was rejected has failed without an exit code.
		code := string(i.ExecExitCode)
		if i.Status == "declined" || i.Status == "failed" && code == "null" || i.refusedByPolicy() {
			turn.Denied(i.ID, cmp.Or(map[string]string{"shell": "run a command", "edit": "change a file"}[name], "use "+name))
		}
		turn.EndTool(i.ID, name, i.Status != "failed" && i.Status != "declined" && i.ExitCode == 0 && (code == "" || code == "0"))
	case i.kind() == "agentmessage":
		if !streamed {
			turn.Say(i.Text)
		}
		turn.EndMessage()
	case i.kind() == "error":
		turn.Warn(i.Message)
	}
}

// refusedByPolicy recognises the refusals of Codex's own browser and computer tools, which have no event.
func (i *item) refusedByPolicy() bool {
	if i.Server != "cua_repl" || i.Status != "failed" {
		return false
	}
	refusal := regexp.MustCompile(`^(Browser Use rejected this action due to browser security policy\.|Computer Use is not allowed to use the app '.*' for safety reasons\.$)`)
	for _, part := range i.Result.Content {
		if refusal.MatchString(part.Text) {
			return true
		}
	}
	return false
}
