// Package claude drives Claude Code over stream-json, with approvals as control requests on the same pipes.
package claude

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/fsguard"
	"bridge/internal/settings"
)

// Harness is Claude Code.
func Harness() program.Harness {
	return program.Harness{
		ID: "claude-code", Name: "Claude Code", Commands: []string{"claude"}, Override: "SHAPES_CLAUDE_BINARY",
		Places: []string{
			"~/.local/bin", "~/.claude/local", "~/.claude/local/node_modules/.bin", "/opt/homebrew/bin", "/usr/local/bin",
			"~/Library/Application Support/Claude/claude-code/*/*/claude.app/Contents/MacOS",
		},
		Install: `Run "npm install -g @anthropic-ai/claude-code".`, SignIn: `Run "claude auth login".`,
		Settings: []settings.Field{
			program.EffortSetting("xhigh", "max"),
			{Key: "maxTurns", Title: "Most model turns in a run", Default: 20},
			program.ModeSetting("plan", "acceptEdits", "manual", "dontAsk"),
		},
		Loads:        []string{".claude/settings.json", ".claude/settings.local.json", ".claude/agents", ".claude/commands", ".claude/skills", ".mcp.json"},
		CanSkipLoads: true, ReportsCost: true, Check: check, List: models, Play: play,
	}
}

func check(ctx context.Context, p program.Program) (agent.Status, string) {
	out := p.Outputs(ctx, []string{"--version"}, []string{"--help"}, []string{"auth", "status"})
	status, version := program.Supported(out[0], `(?m)^(\d+\.\d+\.\d+) \(Claude Code\)`, out[1], "--print", "--output-format", "--verbose",
		"--permission-prompts", "--permission-mode", "--tools", "--strict-mcp-config", "--mcp-config", "--disallowedTools")
	if status == agent.Ready {
		status = program.SignedIn(out[2], "loggedIn")
	}
	return status, version
}

// models lists the aliases that the help names under --model.
func models(ctx context.Context, h program.Harness, config agent.Config) ([]string, error) {
	sections, err := program.ListWith(`(?s)\n\s+--model <model>(.*?)(?:\n\s+-|$)`, "--help")(ctx, h, config)
	var names []string
	for _, match := range regexp.MustCompile(`'([\w.\[\]-]+)'`).FindAllStringSubmatch(strings.Join(sections, ""), -1) {
		names = append(names, match[1])
	}
	return names, err
}

func play(ctx context.Context, p program.Program, turn *agent.Turn) error {
	args := arguments(turn)
	if len(turn.Servers) > 0 {
		servers := program.Object{"mcpServers": program.ServerTable(turn, nil)}
		path, err := program.TempFile(turn, "mcp.json", []byte(program.JSON(servers)))
		if err != nil {
			return err
		}
		args = append(args, "--mcp-config", path)
	}
	process, err := p.Start(ctx, turn, args, nil)
	if err != nil {
		return err
	}
	process.Send(userMessage(turn))
	s := &stream{turn: turn, process: process, tools: map[string]string{}}
	err = program.Follow(process, s.handle)
	return cmp.Or(s.failed, err)
}

func arguments(turn *agent.Turn) []string {
	args := slices.Concat(
		[]string{"--print", "--output-format", "stream-json", "--input-format", "stream-json", "--verbose", "--include-partial-messages"},
		program.Flag("--model", turn.Model), program.Flag("--resume", turn.Resume),
		program.Flag("--effort", turn.Config.String("effort")), program.Flag("--max-turns", turn.Config.String("maxTurns")),
	)
	settings := program.Object{}
	switch turn.Mode {
	case agent.Write:
		args = append(args, "--permission-mode", "acceptEdits")
		var rules []string
		for _, pattern := range fsguard.RunLater() {
			rules = append(rules, "Edit(**/"+pattern+")")
		}
		settings["permissions"] = program.Object{"ask": rules}
	case agent.AskFirst:
		args = append(args, "--permission-mode", "manual")
		// These beat the person's saved rules that allow.
		settings["permissions"] = program.Object{"ask": []string{"Bash", "PowerShell", "Edit", "Write", "NotebookEdit"}}
	default:
		args = append(args, "--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob")
	}
	if turn.Interactive() && turn.Mode != agent.ReadOnly {
		args = append(args, "--permission-prompt-tool", "stdio")
	} else {
		args = append(args, "--permission-prompts", "none")
	}
	if turn.Mode == agent.ReadOnly || turn.Confined || !turn.TrustFolder {
		args = append(args, "--strict-mcp-config")
	}
	if !turn.TrustFolder {
		args = append(args, "--setting-sources", "user")
	}
	if turn.Confined {
		args = append(args, "--disallowedTools", "WebFetch,WebSearch")
		settings["sandbox"] = program.Object{
			"enabled": true, "autoAllowBashIfSandboxed": false, "allowUnsandboxedCommands": false,
			"network": program.Object{"deniedDomains": []string{"*"}},
		}
	}
	if len(settings) > 0 {
		args = append(args, "--settings", program.JSON(settings))
	}
	for _, server := range turn.Servers {
		args = append(args, "--allowedTools", "mcp__"+server.Name)
	}
	return args
}

func userMessage(turn *agent.Turn) program.Object {
	var content []program.Object
	for _, image := range turn.Images {
		content = append(content, program.Object{"type": "image", "source": program.Object{"type": "base64", "media_type": image.Mime, "data": image.Base64}})
	}
	content = append(content, program.Object{"type": "text", "text": turn.Message()})
	return program.Object{"type": "user", "message": program.Object{"role": "user", "content": content}}
}
