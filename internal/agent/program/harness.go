package program

import (
	"context"
	"regexp"
	"strings"
	"time"

	"bridge/internal/agent"
	"bridge/internal/settings"
)

// Harness is the agent.Harness of a program that streams, resumes, asks and takes MCP servers. Each adapter fills one in.
type Harness struct {
	ID, Name string
	// Commands are the names that it is installed under.
	Commands []string
	// Override names a variable that holds the only path to try. The setting "binary" beats it.
	Override string
	// Places are patterns of folders to try before PATH. "~" is the home folder.
	Places []string
	// Install says how to get it, and SignIn how to sign in.
	Install, SignIn string
	ProbeTimeout    time.Duration
	// Settings are those besides "binary" and "model".
	Settings []settings.Field
	// These are as in agent.Manifest.
	Loads                                               []string
	CanSkipLoads, RunsUnasked, AddsAnyFile, ReportsCost bool

	// Check probes one copy.
	Check func(ctx context.Context, p Program) (status agent.Status, version string)
	// List is nil if the agent has no list of models.
	List func(ctx context.Context, h Harness, config agent.Config) ([]string, error)
	// Play is Run, with the copy to run.
	Play func(ctx context.Context, p Program, turn *agent.Turn) error
}

// Manifest describes the harness.
func (h Harness) Manifest() agent.Manifest {
	can := agent.Capabilities{Streaming: true, Resume: true, Approvals: true, NativeMCP: true, ReportsCost: h.ReportsCost}
	manifest := agent.Builtin(h.ID, h.Name, can, append([]settings.Field{
		{Key: "binary", Title: "Program", Description: "The name or path of " + h.Name + ". Blank lets Bridge find it."},
		{Key: "model", Title: "Model", Description: "Blank leaves the choice to " + h.Name + "."},
	}, h.Settings...)...)
	manifest.Loads, manifest.CanSkipLoads, manifest.RunsUnasked = h.Loads, h.CanSkipLoads, h.RunsUnasked
	manifest.AddsAnyFile = h.AddsAnyFile
	if h.List != nil {
		manifest.ListModels = func(ctx context.Context, config agent.Config) ([]string, error) { return h.List(ctx, h, config) }
	}
	return manifest
}

// Run plays the turn.
func (h Harness) Run(ctx context.Context, turn *agent.Turn) error {
	p, err := h.find(ctx, turn.Config)
	if err != nil {
		return err
	}
	return h.Play(ctx, p, turn)
}

// ListWith is a List that runs a command, and joins with "/" the groups of each match of a pattern.
func ListWith(pattern string, args ...string) func(context.Context, Harness, agent.Config) ([]string, error) {
	return func(ctx context.Context, h Harness, config agent.Config) (names []string, err error) {
		p, err := h.find(ctx, config)
		if err != nil {
			return nil, err
		}
		output := p.Output(ctx, args...)
		if output.Code != 0 {
			return nil, agent.Fail(agent.ProcessError, `%s did not list its models; see whether "%s %s" works`, h.Name, h.Commands[0], strings.Join(args, " "))
		}
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(output.Stdout, -1) {
			names = append(names, strings.Join(match[1:], "/"))
		}
		return names, nil
	}
}

// EffortSetting offers the levels of reasoning that all agents have, and more.
func EffortSetting(more ...any) settings.Field {
	return settings.Field{Key: "effort", Title: "Reasoning effort", Choices: append([]any{"low", "medium", "high"}, more...)}
}

// ApprovalsSetting is for an agent that has no name for the mode that asks.
func ApprovalsSetting() settings.Field {
	return settings.Field{Key: "approvals", Title: "Ask before changes", Description: "Turns a read-only run into one that asks.", Default: false}
}

// ModeSetting offers the agent's own names for the modes. The first is the default.
func ModeSetting(names ...any) settings.Field {
	return settings.Field{Key: "permissionMode", Title: "Permissions", Default: names[0], Choices: names}
}
