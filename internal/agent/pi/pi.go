// Package pi drives Pi in its RPC mode. Pi has no sandbox and never asks, so an extension hands each tool call to Bridge.
package pi

import (
	"cmp"
	"context"
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/settings"
)

//go:embed extension.js
var extension []byte

// modelRow matches a provider and a model, and not the heading above them.
const modelRow = `(?m)^(\S+) {2,}(\S+) {2,}\d`

// Harness is Pi.
func Harness() program.Harness {
	return program.Harness{
		ID: "pi", Name: "Pi", Commands: []string{"pi"}, ProbeTimeout: program.SlowStart,
		Install: `With Node.js 22 or later, run "npm install -g @earendil-works/pi-coding-agent".`, SignIn: `Run "pi", then /login.`,
		Settings:     []settings.Field{program.EffortSetting("xhigh"), program.ModeSetting("read-only", "ask", "write")},
		Loads:        []string{".pi/settings.json", ".pi/mcp.json", ".pi/extensions"},
		CanSkipLoads: true, ReportsCost: true, Check: check, List: program.ListWith(modelRow, "--list-models"), Play: play,
	}
}

// check relies on Pi listing only the models whose provider is signed in.
func check(ctx context.Context, p program.Program) (agent.Status, string) {
	out := p.Outputs(ctx, []string{"--version"}, []string{"--list-models"})
	status, version := program.AtLeast(out[0], program.BareVersion, "1.0.0")
	switch {
	case status != agent.Ready:
	case out[1].Code != 0:
		status = agent.CheckFailed
	case !regexp.MustCompile(modelRow).MatchString(out[1].Stdout):
		status = agent.AuthRequired
	}
	return status, version
}

func play(ctx context.Context, p program.Program, turn *agent.Turn) error {
	args := arguments(turn)
	// Loading an extension is slow, and a run that has only tools that read needs none.
	if turn.Mode != agent.ReadOnly || len(turn.Servers) > 0 {
		path, err := program.TempFile(turn, "bridge.js", extension)
		if err != nil {
			return err
		}
		args = append(args, "--extension", path)
	}
	servers := program.ServerTable(turn, program.Object{"exposure": "direct", "timeout": program.ToolTimeout.Seconds()})
	process, err := p.Start(ctx, turn, args, map[string]string{"BRIDGE_SERVERS": program.JSON(servers)})
	if err != nil {
		return err
	}
	shown := []program.Object{}
	for _, image := range turn.Images {
		shown = append(shown, program.Object{"type": "image", "data": image.Base64, "mimeType": image.Mime})
	}
	process.Send(program.Object{"type": "get_state"})
	process.Send(program.Object{"type": "prompt", "message": turn.Message(), "images": shown})

	s := &stream{turn: turn, process: process}
	err = program.Follow(process, s.handle)
	turn.Emit(s.usage.Event(s.cost))
	return cmp.Or(s.failed, err)
}

func arguments(turn *agent.Turn) []string {
	args := slices.Concat([]string{"--mode", "rpc"},
		program.Flag("--model", turn.Model), program.Flag("--session", turn.Resume), program.Flag("--thinking", turn.Config.String("effort")))
	if turn.Mode == agent.ReadOnly {
		tools := []string{"read", "grep", "find", "ls"}
		for _, server := range turn.Servers {
			tools = append(tools, "mcp__"+server.Name+"__*")
		}
		args = append(args, "--tools", strings.Join(tools, ","))
	}
	if !turn.TrustFolder {
		return append(args, "--no-approve")
	}
	return append(args, "--approve")
}
