package program

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/settings"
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

// Scratch writes a file for one run into a private folder of its own, which remove deletes.
func Scratch(name string, content []byte) (path string, remove func(), err error) {
	folder, err := os.MkdirTemp("", "bridge")
	if err == nil {
		path, remove = filepath.Join(folder, name), func() { _ = os.RemoveAll(folder) }
		if err = os.WriteFile(path, content, 0o700); err == nil {
			return path, remove, nil
		}
		remove()
	}
	return "", nil, fmt.Errorf("write a temporary file for the run: %w", err)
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

// Requests answers an agent's requests in the background, so that its stream is read while a person thinks.
type Requests struct {
	open    sync.Map
	running sync.WaitGroup
}

// Answer runs answer with a context that ends if the request is withdrawn.
func (r *Requests) Answer(ctx context.Context, id string, answer func(context.Context)) {
	r.Withdraw(id)
	ctx, withdraw := context.WithCancel(ctx)
	r.open.Store(id, &withdraw)
	r.running.Go(func() {
		defer withdraw()
		defer r.open.CompareAndDelete(id, &withdraw)
		answer(ctx)
	})
}

// Withdraw takes back a request, if it still waits.
func (r *Requests) Withdraw(id string) {
	if withdraw, open := r.open.Load(id); open {
		(*withdraw.(*context.CancelFunc))()
	}
}

// Close withdraws all requests, and waits for their answers.
func (r *Requests) Close() {
	r.open.Range(func(id, _ any) bool {
		r.Withdraw(id.(string))
		return true
	})
	r.running.Wait()
}

// ToolPatience is how long an agent should wait for a tool of a per-run server, which may wait for a person.
const ToolPatience = 10 * time.Minute

// ApprovalsSetting is for an agent that has no name for the mode that asks.
func ApprovalsSetting() settings.Field {
	return settings.Field{Key: "approvals", Title: "Ask before changes", Description: "Turns a read-only run into one that asks.", Default: false}
}

// ModeSetting offers the agent's own names for the modes. The first is the default.
func ModeSetting(names ...any) settings.Field {
	return settings.Field{Key: "permissionMode", Title: "Permissions", Default: names[0], Choices: names}
}
