package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

//go:embed shell.sh
var guardedShell []byte

// OpenCode works without a sign-in, through its free models.
func OpenCode() program.Harness {
	return overACP(program.Harness{
		ID: "opencode", Name: "OpenCode", Commands: []string{"opencode"}, Places: []string{"~/.opencode/bin"}, Install: `Run "npm install -g opencode-ai".`,
		Loads: []string{"opencode.json", "opencode.jsonc", ".opencode"}, CanSkipLoads: true, List: program.ListWith(`(?m)^(\S+/\S+)$`, "models"),
		Check: func(ctx context.Context, p program.Program) (agent.Status, string) {
			return program.AtLeast(p.Output(ctx, "--version"), program.BareVersion, "1.19.0")
		},
	}, launchOpenCode)
}

// launchOpenCode puts the rules in an agent of Bridge's own, which no other settings override.
// The last rule that matches wins, and "*" is encoded first.
func launchOpenCode(turn *agent.Turn) (launch, error) {
	const name, variable = "bridge", "OPENCODE_CONFIG_CONTENT"
	otherwise := "ask"
	if turn.Mode == agent.ReadOnly {
		otherwise = "deny"
	}
	rules := program.Object{
		"*": otherwise, "read": program.Object{"*": "allow", "*.env": otherwise, "*.env.*": otherwise, "*.env.example": "allow"},
		"grep": "allow", "glob": "allow", "list": "allow", "todowrite": "allow",
		// A sub-agent would follow rules of its own, and nothing answers the question tool over ACP.
		"task": "deny", "question": "deny",

		"bash": "deny",
	}
	if turn.Confined {
		rules["webfetch"], rules["websearch"], rules["codesearch"] = "deny", "deny", "deny"
	}
	for _, server := range turn.Servers {
		rules[server.Name+"_*"] = "allow"
	}
	config := program.Object{}
	program.Decode([]byte(cmp.Or(turn.Env[variable], os.Getenv(variable))), &config)
	config["default_agent"], config["agent"] = name, program.Object{name: program.Object{"mode": "primary", "permission": rules}}
	start := launch{
		args: []string{"acp"},
		// OpenCode also serves HTTP on loopback, to anyone unless it has a password.
		env:   map[string]string{"OPENCODE_SERVER_PASSWORD": rand.Text()},
		setUp: []call{{sdk.AgentMethodSessionSetMode, program.Object{"modeId": name}}},
	}
	if !turn.TrustFolder {
		start.env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
	}
	if turn.Model != "" {
		start.setUp = append(start.setUp, call{sdk.AgentMethodSessionSetConfigOption, program.Object{"configId": "model", "value": turn.Model}})
	}
	// Windows could not run the guard.
	if turn.Mode != agent.ReadOnly && runtime.GOOS != "windows" {
		shell, err := program.TempFile(turn, "bash", guardedShell)
		if err != nil {
			return start, err
		}
		config["shell"], rules["bash"] = shell, "ask"
		start.allowed = func(call agent.Call) { leaveTicket(filepath.Dir(shell), call) }
	}
	start.env[variable] = program.JSON(config)
	return start, nil
}

// leaveTicket lets guardedShell run a command once. If it fails, the command does not run.
func leaveTicket(folder string, call agent.Call) {
	if call.Effect == agent.Runs {
		_ = os.WriteFile(filepath.Join(folder, "ticket"+rand.Text()), []byte(agent.Argument(call.Input, "command")), 0o600)
	}
}

// Gemini is Google's Gemini CLI, which has no command that reports its sign-in.
func Gemini() program.Harness {
	return overACP(program.Harness{
		ID: "gemini", Name: "Gemini CLI", Commands: []string{"gemini"}, Loads: []string{".gemini", ".env"},
		Install: `Run "npm install -g @google/gemini-cli".`, SignIn: `Run "gemini", and choose how to sign in.`, Check: checkGemini,
	}, launchGemini)
}

// checkGemini looks for what selects a way to sign in, and opens no credential.
func checkGemini(ctx context.Context, p program.Program) (agent.Status, string) {
	status, version := program.AtLeast(p.Output(ctx, "--version"), program.BareVersion, "0.72.0")
	home, _ := os.UserHomeDir()
	settings, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json"))
	if status == agent.Ready && os.Getenv("GEMINI_API_KEY") == "" && !strings.Contains(string(settings), `"selectedType"`) {
		status = agent.AuthRequired
	}
	return status, version
}

// launchGemini gives the rules as an administrator's, which beat the person's. Should Gemini ignore them,
// its default mode still asks before each change.
func launchGemini(turn *agent.Turn) (launch, error) {
	var policy strings.Builder
	rule := func(priority int, decision, tools, more string) {
		fmt.Fprintf(&policy, "[[rule]]\npriority = %d\ndecision = %q\ntoolName = %s\n%s\n", priority, decision, tools, more)
	}
	rule(1, "ask_user", `"*"`, "")
	rule(2, "allow", `["read_file", "read_many_files", "list_directory", "glob", "grep_search", "write_todos", "update_topic"]`, "")
	rule(2, "deny", `["invoke_agent", "enter_plan_mode", "exit_plan_mode", "ask_user"]`, "")
	if turn.Confined {
		rule(2, "deny", `["web_fetch", "google_web_search"]`, "")
	}
	if turn.Mode == agent.ReadOnly {
		rule(2, "deny", `["run_shell_command", "write_file", "replace", "web_fetch", "google_web_search"]`, "")
	}
	for _, server := range turn.Servers {
		rule(2, "allow", `"*"`, fmt.Sprintf("mcpName = %q\n", server.Name))
	}
	path, err := program.TempFile(turn, "bridge.toml", []byte(policy.String()))
	return launch{
		args: append([]string{"--acp", "--skip-trust", "--approval-mode", "default", "--admin-policy", path}, program.Flag("--model", turn.Model)...),
		// A resumed session would keep its mode.
		setUp: []call{{sdk.AgentMethodSessionSetMode, program.Object{"modeId": "default"}}},
	}, err
}

// Hermes is Nous Research's agent.
func Hermes() program.Harness {
	return overACP(program.Harness{
		ID: "hermes", Name: "Hermes", Commands: []string{"hermes"}, RunsUnasked: true, Install: `Install Hermes Agent with its "acp" extra.`,
		Check: func(ctx context.Context, p program.Program) (agent.Status, string) {
			out := p.Outputs(ctx, []string{"acp", "--version"}, []string{"acp", "--check"})
			status, version := program.Supported(out[0], `(\d+\.\d+\.\d+)`, out[1])
			if status == agent.Ready && out[1].Code != 0 {
				status = agent.Unsupported
			}
			return status, version
		},
	}, launchHermes)
}

func launchHermes(turn *agent.Turn) (launch, error) {
	const caveat = "Hermes runs commands unasked unless it deems them dangerous"
	if turn.Mode != agent.Write || turn.Confined {
		return launch{}, agent.Fail(agent.Unavailable, "%s, so Bridge cannot confine it or keep it from making changes; use the mode write, or another agent", caveat)
	}
	turn.Warn(caveat + ".")
	start := launch{args: []string{"acp"}}
	if turn.Model != "" {
		start.setUp = []call{{"session/set_model", program.Object{"modelId": turn.Model}}}
	}
	return start, nil
}
