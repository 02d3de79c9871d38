package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"bridge/internal/agent"
	"bridge/internal/agent/mock"
	"bridge/internal/agent/plugin"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/textfile"
)

const exitNoPrompt = 2

// modeKeys are the settings that choose the mode of any harness.
var modeKeys = []string{"permissionMode", "sandbox", "approvals"}

type askFlags struct {
	harness, manifest, url          string
	workspace, session              string
	model, effort, maxTurns, mode   string
	approvals, trust, list, browser bool
	config, attachments             []string
	timeout                         time.Duration
}

func (a *app) askAgent() *cobra.Command {
	var f askFlags
	command := &cobra.Command{
		Use:   "ask [flags] PROMPT",
		Short: "Give a prompt to a coding agent on this computer",
		Long: "Give a prompt to a coding agent on this computer. The prompt is the arguments, or else standard input.\n" +
			"The answer goes to standard output, and progress to standard error. A run is read-only unless you say otherwise.",
		Example: "  bridge ask --harness codex 'Where is the retry logic?'\n  bridge ask --harness claude-code --approvals 'Fix the failing test'",
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.list {
				return a.listHarnesses(cmd)
			}
			if f.url != "" && !cmd.Flags().Changed("harness") {
				f.harness = "http"
			}
			return a.runAgent(cmd, f, args)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.harness, "harness", mock.ID, "the `id` of the agent, from \"bridge harnesses\"")
	flags.StringVar(&f.workspace, "workspace", ".", "the `folder` to work in")
	flags.StringVar(&f.mode, "permission-mode", "", "the `mode`: read-only (the default), ask or write")
	flags.BoolVar(&f.approvals, "approvals", false, "ask before each change, where the run would be read-only")
	flags.BoolVar(&f.trust, "trust-folder", false, "let the agent load the folder's hooks and tool settings")
	flags.BoolVar(&f.browser, "browser", false, "ask for a tab first, and give the agent browser tools")
	flags.StringVar(&f.session, "session", "", "continue the session with this `id`")
	flags.StringArrayVar(&f.attachments, "attach", nil, "send a `file` with the prompt (repeatable)")
	flags.StringVar(&f.model, "model", "", "the model's `name`")
	flags.StringVar(&f.effort, "effort", "", "the `level` of reasoning: low, medium or high")
	flags.StringVar(&f.maxTurns, "max-turns", "", "the largest `number` of model turns")
	flags.DurationVar(&f.timeout, "timeout", 0, "stop the run after this long, such as 10m")
	flags.StringArrayVar(&f.config, "config", nil, "a setting of the harness, as `key=value` (repeatable; beats the other flags)")
	flags.StringVar(&f.manifest, "manifest", "", "run the plug-in that this harness.json `file` describes")
	flags.StringVar(&f.url, "url", "", "the `address` of an agent behind HTTP")
	flags.BoolVar(&f.list, "list", false, "list the harnesses instead")
	flags.BoolVar(&a.json, "json", false, "print each event as a line of JSON")
	return command
}

func (a *app) runAgent(cmd *cobra.Command, f askFlags, args []string) error {
	harness, err := a.chooseHarness(f)
	if err != nil {
		return err
	}
	request, err := f.request(harness.Manifest())
	if err != nil {
		return misused(cmd, err)
	}
	if request.Prompt, err = readPrompt(args); err != nil {
		return exitError{misused(cmd, err), exitNoPrompt}
	}
	if gate.PausedAt(a.home) {
		return gate.ErrPaused
	}
	if harness.Manifest().ID == mock.ID && !cmd.Flags().Changed("harness") {
		tell(`This is the mock, which only echoes. Choose an agent with --harness; "bridge harnesses" lists them.`)
	}
	ctx := untilSignal(cmd)
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	link := a.runLink("")
	link.Terminal, link.Alone = askersFor(request.Mode)
	link.Interactive, link.WantsTab = link.Alone != nil, f.browser
	done := link.Run(ctx, harness, request, a.newProgress().show)
	if done.Failed() {
		return exitError{errors.New(strings.Join(strings.Fields(done.Message), " ")), *done.ExitCode}
	}
	return nil
}

func (a *app) chooseHarness(f askFlags) (agent.Harness, error) {
	if f.manifest != "" {
		return plugin.Load(f.manifest)
	}
	return a.registry().Get(f.harness)
}

func readPrompt(args []string) (string, error) {
	prompt := strings.Join(args, " ")
	if len(args) == 0 && !isTerminal(os.Stdin) {
		piped, err := io.ReadAll(io.LimitReader(textfile.NewReader(os.Stdin), agent.MaxPrompt+1))
		if err != nil {
			return "", fmt.Errorf("read the prompt from standard input: %w", err)
		}
		if prompt = string(piped); len(piped) <= agent.MaxPrompt {
			prompt = strings.TrimRight(prompt, "\r\n")
		}
	}
	if !utf8.ValidString(prompt) {
		return "", errors.New("the prompt is not UTF-8; set the terminal to UTF-8, or give the prompt on standard input")
	}
	if strings.TrimSpace(prompt) == "" {
		return "", errors.New("give a prompt, as arguments or on standard input")
	}
	return prompt, nil
}

func (f askFlags) request(manifest agent.Manifest) (request agent.Request, err error) {
	given := agent.Config{"url": f.url, "model": f.model, "effort": f.effort, "maxTurns": f.maxTurns}
	for _, pair := range f.config {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return request, fmt.Errorf("--config takes key=value, not %q", pair)
		}
		given[key] = value
	}
	// A plug-in or a service may read settings that it does not declare.
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if manifest.Declares("binary") && !manifest.Declares(key) && given.String(key) != "" && !slices.Contains(modeKeys, key) {
			tell("%s has no setting %q, so that is ignored. It has %s.", manifest.Name, key, strings.Join(slices.Sorted(maps.Keys(manifest.Config.Properties)), ", "))
		}
	}
	request = agent.Request{Resume: f.session, TrustFolder: f.trust}
	if request.Config, err = manifest.Declared().Complete(given); err != nil {
		return request, err
	}
	// A harness's setting takes only that agent's names for the modes, and the flag takes all.
	modes := request.Config
	if f.mode != "" && given["permissionMode"] == nil && given["sandbox"] == nil {
		modes = agent.Config{"permissionMode": f.mode, "approvals": given["approvals"]}
	}
	if request.Mode, err = agent.ModeOf(modes); err != nil {
		return request, err
	}
	if f.approvals && request.Mode == agent.ReadOnly && given["approvals"] == nil {
		request.Mode = agent.AskFirst
	}
	for _, name := range f.attachments {
		path, err := filepath.Abs(name)
		if err != nil {
			return request, err
		}
		kind, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(path)), ";")
		request.Attachments = append(request.Attachments, agent.Attachment{Path: path, Mime: cmp.Or(kind, "application/octet-stream")})
	}
	request.Folder, err = filepath.Abs(fsguard.Expand(f.workspace))
	return request, err
}
