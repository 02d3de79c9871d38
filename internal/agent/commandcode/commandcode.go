// Package commandcode drives Command Code in its headless mode. Bridge's checks come in a mod that is loaded for
// one run, so no settings file is ever changed.
package commandcode

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/settings"
)

// Harness is Command Code.
func Harness() program.Harness {
	return program.Harness{
		// Its third name, "cmd", is that of the Windows shell.
		ID: "cmd", Name: "Command Code", Commands: []string{"cmdc", "command-code"}, ProbeTimeout: program.SlowStart,
		Install: `With Node.js 22 or later, run "npm install -g command-code".`, SignIn: `Run "cmdc login".`,
		Settings: []settings.Field{
			program.EffortSetting(),
			{Key: "maxTurns", Title: "Most model turns in a run", Default: 100},
			program.ModeSetting("standard", "plan", "accept-edits"), program.ApprovalsSetting(),
			{Key: "approvalTimeoutSeconds", Title: "Longest wait for an approval, in seconds", Default: 600},
		},
		Loads: []string{".commandcode/settings.json", ".commandcode/settings.local.json", ".commandcode/mods", ".mcp.json"},
		List:  program.ListWith(`(?m)^\s*([a-z][\w.:-]*[/-][\w.:/-]+)(?: {2,}\S|$)`, "--list-models", "--no-auto-update"),
		Check: check, Play: play,
	}
}

func check(ctx context.Context, p program.Program) (agent.Status, string) {
	report := p.Output(ctx, "status", "--json")
	// It exits with 1 when signed out.
	status, version := program.AtLeast(program.Output{Stdout: report.Stdout, Code: min(report.Code, 0)}, `"version":\s*"(\d+\.\d+\.\d+)`, "1.0.0")
	if status == agent.Ready {
		status = program.SignedIn(report, "authenticated")
	}
	return status, version
}

type frame struct {
	Type, Subtype                    string
	SessionID, StopReason, FinalText string
	Error                            string
	Usage                            program.Usage
	Event                            struct {
		Type, SessionID, Model string
		Delta, Message         string
		ToolCallID, ToolName   string
		Input                  json.RawMessage
	}
}

func play(ctx context.Context, p program.Program, turn *agent.Turn) error {
	mod, env, err := startGuard(turn)
	if err != nil {
		return err
	}
	args := slices.Concat(
		[]string{"-p", "--output-format", "json", "--skip-onboarding", "--no-auto-update", "--mod", mod},
		program.Flag("--model", turn.Model), program.Flag("--resume", turn.Resume),
		program.Flag("--effort", turn.Config.String("effort")), program.Flag("--max-turns", turn.Config.String("maxTurns")),
	)
	// Nothing else lifts the headless refusal of writes and commands. The mod then decides on each.
	if turn.Mode == agent.Write || turn.Mode == agent.AskFirst && turn.Interactive() {
		args = append(args, "--yolo")
	}
	process, err := p.Start(ctx, turn, args, env)
	if err != nil {
		return err
	}
	process.WriteLast(turn.Message())

	var failed error
	guarded := false
	err = program.Follow(process, func(f *frame, _ []byte) bool {
		switch {
		case f.Type == "bridge_mod_loaded":
			guarded = true
		case f.Type == "result":
			failed = conclude(turn, f)
			return true
		case f.Type == "event" && (!guarded || f.Event.Type == "mod_error"):
			// Command Code skips a faulty mod and carries on. Its first event comes before it asks the model anything.
			process.Kill()
			failed = agent.Fail(agent.ProcessError, "Command Code was stopped, since Bridge's checks did not load or a mod failed; update it, or disable your mods")
			return true
		case f.Type == "event":
			relay(turn, f)
		}
		return false
	})
	return cmp.Or(failed, err)
}

func relay(turn *agent.Turn, f *frame) {
	switch e := f.Event; e.Type {
	case "run_start", "model_request_start":
		turn.SetSession(e.SessionID, e.Model)
	case "text_delta":
		turn.Say(e.Delta)
	case "message_end":
		turn.EndMessage()
	case "tool_queued":
		turn.StartTool(e.ToolCallID, e.ToolName, agent.MainArgument(e.Input))
	case "tool_hook_blocked", "tool_denied":
		turn.Denied(e.ToolCallID, agent.Call{Tool: e.ToolName, Effect: effectOf(e.ToolName)}.Action())
		fallthrough
	case "tool_completed", "tool_errored", "tool_error", "tool_failed":
		turn.EndTool(e.ToolCallID, e.ToolName, e.Type == "tool_completed")
	case "error":
		turn.Warn(e.Message)
	}
}

func conclude(turn *agent.Turn, f *frame) error {
	turn.SetSession(f.SessionID, "")
	turn.Emit(f.Usage.Event(0))
	turn.SetAnswer(f.FinalText, f.StopReason)
	if f.Subtype == "max_turns" {
		return turn.Failed(`it reached its limit of turns; raise the setting "maxTurns"`)
	}
	if f.Subtype != "success" {
		return turn.Failed(f.Error)
	}
	return nil
}
