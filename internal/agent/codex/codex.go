// Package codex drives OpenAI's Codex: through "codex exec", or through "codex app-server" when a run may ask.
package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/settings"
)

// OldestInteractive is the first version whose app-server Bridge can ask through.
const OldestInteractive = "0.160.0"

const versionPattern = `(?m)^codex-cli (\d+\.\d+\.\d+)`

// Harness is Codex.
func Harness() program.Harness {
	return program.Harness{
		ID: "codex", Name: "Codex", Commands: []string{"codex"}, Override: "SHAPES_CODEX_BINARY",
		Places:  []string{"/Applications/ChatGPT.app/Contents/Resources/codex-cli/bin", "/Applications/Codex.app/Contents/Resources"},
		Install: `Run "npm install -g @openai/codex".`, SignIn: `Run "codex login".`,
		Settings: []settings.Field{
			program.EffortSetting("xhigh"),
			{Key: "ignoreUserConfig", Title: "Ignore config.toml", Description: "Such a run cannot ask for approval.", Default: false},
			{Key: "sandbox", Title: "Sandbox", Default: "read-only", Choices: []any{"read-only", "workspace-write"}},
			program.ApprovalsSetting(),
		},
		Loads:        []string{".codex/config.toml", ".codex/hooks.json", ".codex/rules"},
		CanSkipLoads: true, AddsAnyFile: true, Check: check, List: models, Play: play,
	}
}

func check(ctx context.Context, p program.Program) (agent.Status, string) {
	ctx, cancel := context.WithCancel(ctx)
	var probing sync.WaitGroup
	defer probing.Wait()
	defer cancel()
	signInOptional := make(chan bool, 1)
	probing.Go(func() { signInOptional <- needsNoSignIn(ctx, p) })
	out := p.Outputs(ctx, []string{"--version"}, []string{"exec", "--help"}, []string{"login", "status"})
	status, version := program.Supported(out[0], versionPattern, out[1], "--json", "--sandbox", "--ephemeral")
	login := out[2]
	switch said := regexp.MustCompile(`(?m)^(Logged in|API key configured)`).MatchString(login.Stdout + "\n" + login.Stderr); {
	case status != agent.Ready, login.Code == 0 && said:
		return status, version
	case login.Code != 0 && login.Code != 1:
		return agent.CheckFailed, version
	case <-signInOptional:
		return agent.Ready, version
	}
	return agent.AuthRequired, version
}

// CanAsk reports whether the copy that a probe found has an app-server that Bridge can ask through.
func CanAsk(ctx context.Context, found agent.Availability) bool {
	p, err := program.At(found.Program)
	return err == nil && program.CompareVersions(found.Version, OldestInteractive) >= 0 &&
		strings.Contains(p.Output(ctx, "app-server", "--help").Stdout, "--listen")
}

// needsNoSignIn finds a Codex that has a provider of its own, which "login status" calls signed out.
func needsNoSignIn(ctx context.Context, p program.Program) bool {
	var account struct{ RequiresOpenaiAuth *bool }
	query(ctx, p, "account/read", program.Object{}, &account)
	return account.RequiresOpenaiAuth != nil && !*account.RequiresOpenaiAuth
}

// query makes one call to an app-server of its own. It leaves result alone if no answer comes.
func query(ctx context.Context, p program.Program, method string, params program.Object, result any) {
	requests := []any{
		message{ID: "start", Method: "initialize", Params: introduction()},
		message{Method: "initialized"},
		message{ID: "query", Method: method, Params: params},
	}
	p.Exchange(ctx, []string{"app-server"}, requests, func(line []byte) bool {
		var reply struct {
			ID     string
			Result json.RawMessage
		}
		if program.Decode(line, &reply); reply.ID != "query" {
			return false
		}
		program.Decode(reply.Result, result)
		return true
	})
}

// models reads the catalogue that Codex keeps, which it first writes when it is used.
func models(context.Context, program.Harness, agent.Config) ([]string, error) {
	home, _ := os.UserHomeDir()
	data, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "models_cache.json"))
	var cache struct {
		Models []struct{ Slug, Visibility string }
	}
	program.Decode(data, &cache)
	var names []string
	for _, model := range cache.Models {
		if model.Visibility == "list" {
			names = append(names, agent.OneLine(model.Slug))
		}
	}
	return names, nil
}

// play uses exec for every read-only run, since only exec can ignore the person's rules, which let commands out of the sandbox.
func play(ctx context.Context, p program.Program, turn *agent.Turn) error {
	profile, err := writeProfile(ctx, p, turn)
	if err != nil {
		return err
	}
	if turn.Interactive() && turn.Mode != agent.ReadOnly && !turn.Config.Bool("ignoreUserConfig") {
		return runServer(ctx, p, turn, profile)
	}
	return runExec(ctx, p, turn, profile)
}

func sandbox(turn *agent.Turn) string {
	if turn.Mode == agent.Write {
		return "workspace-write"
	}
	return "read-only"
}

// overrides gives the settings of one run, and the environment that they refer to. JSON's strings and arrays are TOML too.
func overrides(turn *agent.Turn) (args []string, env map[string]string) {
	set := func(key string, value any) { args = append(args, "-c", key+"="+program.JSON(value)) }
	set("sandbox_workspace_write.writable_roots", []string{})
	if effort := turn.Config.String("effort"); effort != "" {
		set("model_reasoning_effort", effort)
	}
	if turn.Confined {
		set("sandbox_workspace_write.network_access", false)
		set("web_search", "disabled")
	}
	if !turn.TrustFolder {
		args = append(args, "-c", "projects={"+program.JSON(turn.Folder)+`={trust_level="untrusted"}}`)
	}
	env = map[string]string{}
	for _, server := range turn.Servers {
		table := "mcp_servers." + server.Name + "."
		set(table+"command", server.Command)
		set(table+"args", append([]string{}, server.Args...))
		set(table+"env_vars", slices.AppendSeq([]string{}, maps.Keys(server.Env)))
		set(table+"default_tools_approval_mode", "approve")
		set(table+"tool_timeout_sec", program.ToolTimeout.Seconds())
		set(table+"required", true)
		maps.Copy(env, server.Env)
	}
	return args, env
}
