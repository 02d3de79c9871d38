package program

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"bridge/internal/agent"
	"bridge/internal/form"
)

// Object is a JSON object that is sent to an agent.
type Object = map[string]any

// JSON encodes plain data.
func JSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// Flag gives a flag with its value, or nothing if the value is empty.
func Flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}

// TempFile writes a file into a private folder of its own, which is deleted when the turn ends.
func TempFile(turn *agent.Turn, name string, content []byte) (string, error) {
	folder, err := os.MkdirTemp("", "bridge")
	if err == nil {
		turn.Cleanup(func() { _ = os.RemoveAll(folder) })
		err = os.WriteFile(filepath.Join(folder, name), content, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("write a temporary file for the run: %w", err)
	}
	return filepath.Join(folder, name), nil
}

// ServerTable gives the turn's MCP servers in the shape that most agents share, each with the extra members.
func ServerTable(turn *agent.Turn, extra Object) Object {
	table := Object{}
	for _, server := range turn.Servers {
		entry := Object{"command": server.Command, "args": append([]string{}, server.Args...)}
		if len(server.Env) > 0 {
			entry["env"] = server.Env
		}
		maps.Copy(entry, extra)
		table[server.Name] = entry
	}
	return table
}

// ToolTimeout is how long an agent should wait for a tool of a per-run server, which may wait for a person.
const ToolTimeout = 10 * time.Minute

// Options are the choices of a question that an agent asks.
func Options(labels []string) (options []form.Option) {
	for _, label := range labels {
		options = append(options, form.Described(label, ""))
	}
	return options
}

// DescribedOptions is Options for choices that explain themselves.
func DescribedOptions(choices []struct{ Label, Description string }) (options []form.Option) {
	for _, choice := range choices {
		options = append(options, form.Described(choice.Label, choice.Description))
	}
	return options
}

// Verdict decides a call that Bridge's code inside an agent reports. pathKey names the argument that holds a file's path.
func Verdict(ctx context.Context, turn *agent.Turn, call agent.Call, effect agent.Effect, pathKey string) string {
	call.Effect, call.Paths = effect, []string{agent.Argument(call.Input, pathKey)}
	if turn.ServesTool(call.Tool) {
		return "allow"
	}
	return cmp.Or(turn.Refuse(ctx, call), "allow")
}
