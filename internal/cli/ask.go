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
	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/plugin"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/store"
	"bridge/internal/textfile"
)

const exitNoPrompt = 2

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
			return store.With(a.home, func(db *store.DB) error {
				if f.list {
					return a.listHarnesses(cmd, db)
				}
				return a.runAgent(cmd, db, f, args)
			})
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.harness, "harness", "auto", "the `id` of the agent, from \"bridge harnesses\"; auto is the default agent")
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

func (a *app) runAgent(cmd *cobra.Command, db *store.DB, f askFlags, args []string) error {
	prompt, err := readPrompt(args)
	if err != nil {
		return exitError{misused(cmd, err), exitNoPrompt}
	}
	if gate.PausedAt(a.home) {
		return gate.ErrPaused
	}
	ctx := untilSignal(cmd)
	chosen, err := a.chooseAgent(ctx, db, f)
	if err != nil {
		return err
	}
	request, err := f.request(chosen)
	if err != nil {
		return misused(cmd, err)
	}
	if request.Prompt = prompt; f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	runner := a.runner(db, "")
	runner.WantsTab = f.browser
	if runner.Terminal, runner.Offline = askersFor(request.Mode); runner.Offline != nil {
		request.Ask = runner.Ask
	}
	shown := &progress{app: a, live: isTerminal(os.Stdout)}
	if done := runner.Run(ctx, chosen, request, shown.show); done.Failed() {
		return exitError{errors.New(strings.Join(strings.Fields(done.Message), " ")), *done.ExitCode}
	}
	return nil
}

func (a *app) chooseAgent(ctx context.Context, db *store.DB, f askFlags) (*harnesses.Agent, error) {
	// A manifest gets no saved settings, since it could claim the id of a plug-in that has secrets.
	if f.manifest != "" {
		harness, err := plugin.Load(f.manifest)
		return &harnesses.Agent{Harness: harness}, err
	}
	if f.url != "" && harnesses.IsDefault(f.harness) {
		f.harness = "http"
	}
	a.tellFaultyPlugins()
	chosen, err := a.resolver(db).Resolve(ctx, f.harness)
	if err == nil && harnesses.IsDefault(f.harness) {
		tell("agent: %s", chosen.Manifest().Name)
	}
	return chosen, err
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

func (f askFlags) request(chosen *harnesses.Agent) (request agent.Request, err error) {
	manifest := chosen.Manifest()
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
		if manifest.Declares("binary") && !manifest.Declares(key) && given.String(key) != "" && !agent.IsModeKey(key) {
			tell("%s has no setting %q, so that is ignored. It has %s.", manifest.Name, key, strings.Join(slices.Sorted(maps.Keys(manifest.Config.Properties)), ", "))
		}
	}
	merged := maps.Clone(given)
	for key, value := range chosen.Config {
		if given.String(key) == "" {
			merged[key] = value
		}
	}
	request = agent.Request{Resume: f.session, TrustFolder: f.trust}
	if request.Config, err = manifest.Declared().Complete(merged); err != nil {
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
