package commandcode

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strconv"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/platform"
)

//go:embed mod.js
var modSource []byte

const (
	// maxCall is far above what a form can show, so that a large write is still judged by its path.
	maxCall = 64 << 20
	// modMargin keeps the mod waiting until Bridge's own deadline has passed.
	modMargin = 2 * time.Second
)

// startGuard writes the mod, and decides each tool call that it reports over a private socket.
func startGuard(turn *agent.Turn) (mod string, env map[string]string, err error) {
	if mod, err = program.TempFile(turn, "bridge.js", modSource); err != nil {
		return "", nil, err
	}
	listener, err := platform.Listen(filepath.Dir(mod))
	if err != nil {
		return "", nil, fmt.Errorf("listen for Command Code's tool calls: %w", err)
	}
	turn.Cleanup(func() { _ = listener.Close() })
	timeout := cmp.Or(turn.AnswerWithin, agent.DefaultAnswerWithin)
	if seconds, err := strconv.Atoi(turn.Config.String("approvalTimeoutSeconds")); err == nil {
		timeout = min(timeout, time.Duration(seconds)*time.Second)
	}
	turn.Answer("guard", func(context.Context) {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			turn.Answer(rand.Text(), func(ctx context.Context) { decide(ctx, turn, conn, timeout) })
		}
	})
	setup := program.Object{"socket": listener.Addr().String(), "timeoutMs": (timeout + modMargin).Milliseconds(), "servers": program.ServerTable(turn, nil)}
	return mod, map[string]string{"BRIDGE_MOD": program.JSON(setup)}, nil
}

func decide(ctx context.Context, turn *agent.Turn, conn net.Conn, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var call agent.Call
	if json.NewDecoder(io.LimitReader(conn, maxCall)).Decode(&call) != nil {
		return
	}
	go func() {
		// A mod that hangs up has blocked the call already.
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	_, _ = io.WriteString(conn, program.Verdict(ctx, turn, call, effectOf(call.Tool), "file_path"))
}

func effectOf(tool string) agent.Effect {
	switch tool {
	case "read_file", "read_directory", "glob", "grep", "shell_output", "shell_tasks", "get_diagnostics", "search_tools",
		"todo_write", "task_create", "task_update", "task_list", "task_get", "task_output":
		return agent.Reads
	case "write_file", "edit_file":
		return agent.Edits
	case "shell_command", "powershell", "monitor_command":
		return agent.Runs
	case "web_search", "web_fetch":
		return agent.UsesWeb
	case "agent", "run_command", "enter_worktree", "cron_create", "schedule_wakeup":
		return agent.Escapes
	}
	return agent.Unknown
}
