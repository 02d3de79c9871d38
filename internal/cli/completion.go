package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/browser/lease"
	"bridge/internal/chat/channels"
	"bridge/internal/clip"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/setup/hosts"
	"bridge/internal/store"
)

// completionTimeout keeps a hung service from freezing the shell.
const completionTimeout = 3 * time.Second

// choices lists what a word on the command line could be. It asks nothing, and reports no failure.
type choices func(ctx context.Context, home store.Home) []cobra.Completion

// argumentChoices are by command. "approve" has none, since Tab would fill in a request that its owner has not read.
var argumentChoices = map[string]choices{
	"awake": oneOf("on", "off"), "chat setup": channelChoices, "chat off": channelChoices, "permissions": permissionChoices,
	"deny": fromState(waiting), "revoke": fromState(granted, denied, connected), "detach": fromState(leased),
	"browser takeover": fromState(leased), "browser open": fromState(leased),
	"browser continue": fromState(leased), "browser extend": fromState(leased),
}

// flagChoices are by flag.
var flagChoices = map[string]choices{
	"browser": browserChoices, "to": fromState(connected), "harness": harnessChoices, "agent": harnessChoices, "models": harnessChoices,
	"permission-mode": oneOf("read-only", "ask", "write"), "effort": oneOf("low", "medium", "high"), "date-order": oneOf("dmy", "mdy", "ymd"),
}

func channelChoices(context.Context, store.Home) []cobra.Completion { return channels.IDs() }

// addCompletions teaches the shells' completion the arguments and flags of a command and of those below it.
func addCompletions(command *cobra.Command) {
	command.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	if list := argumentChoices[strings.TrimPrefix(command.CommandPath(), "bridge ")]; list != nil {
		command.ValidArgsFunction = list.completeOnlyArgument
	} else if words := strings.Fields(command.Use); len(words) == 2 {
		command.ValidArgsFunction = completePath(strings.Trim(words[1], "[]"))
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		complete := completePath(placeholder)
		if list := flagChoices[flag.Name]; list != nil && placeholder != "" {
			complete = list.complete
		}
		if complete != nil {
			_ = command.RegisterFlagCompletionFunc(flag.Name, complete)
		}
	})
	for _, below := range command.Commands() {
		addCompletions(below)
	}
}

// completePath goes by the word that stands for a value in the help. It is nil for a value that is no path.
func completePath(placeholder string) cobra.CompletionFunc {
	switch strings.ToLower(placeholder) {
	case "dir", "folder":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "file", "export":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return nil
}

func (list choices) complete(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	home, err := store.ChooseHome(cmd.Flag(stateDirFlag).Value.String())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return list(ctx, home), cobra.ShellCompDirectiveNoFileComp
}

func (list choices) completeOnlyArgument(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return list.complete(cmd, args, typed)
}

func oneOf(words ...string) choices {
	return func(context.Context, store.Home) []cobra.Completion { return words }
}

// described makes text from pages and agents safe for the terminal, and keeps it on its line.
func described[T any](items []T, describe func(T) (word, text string)) (completions []cobra.Completion) {
	for _, item := range items {
		word, text := describe(item)
		completions = append(completions, cobra.CompletionWithDesc(word, gate.Legible(strings.Join(strings.Fields(text), " "))))
	}
	return completions
}

func browserChoices(context.Context, store.Home) []cobra.Completion {
	return described(hosts.Browsers(), func(b hosts.Browser) (string, string) { return b.ID, b.Name })
}

func permissionChoices(context.Context, store.Home) []cobra.Completion {
	return described(platform.Permissions, func(p platform.Permission) (string, string) { return p.Name, p.Title })
}

func harnessChoices(_ context.Context, home store.Home) []cobra.Completion {
	registry, _ := harnesses.Load(home)
	return described(registry, func(h agent.Harness) (string, string) { return h.Manifest().ID, h.Manifest().Name })
}

func fromState(lists ...func(owner.State) []cobra.Completion) choices {
	return func(ctx context.Context, home store.Home) (completions []cobra.Completion) {
		state, _ := owner.GetState(ctx, &owner.Client{Home: home})
		for _, list := range lists {
			completions = append(completions, list(state)...)
		}
		return completions
	}
}

func waiting(state owner.State) []cobra.Completion {
	return described(state.Approvals, func(p gate.Prompt) (string, string) { return p.ID, p.CallerName + ": " + p.Summary })
}

func granted(state owner.State) []cobra.Completion {
	return described(state.Grants, func(g gate.Grant) (string, string) { return g.ID, g.HolderName + ": " + g.Label })
}

func denied(state owner.State) []cobra.Completion {
	return described(state.Denials, func(d gate.Denial) (string, string) { return d.ID, "Denied to " + d.CallerName + ": " + d.Summary })
}

func connected(state owner.State) []cobra.Completion {
	return described(state.Callers, func(c gate.CallerInfo) (string, string) { return c.ID, c.Name })
}

func leased(state owner.State) []cobra.Completion {
	return described(state.Leases, func(l lease.Info) (string, string) { return l.ID, clip.Ellipsis(l.Title, titleWidth) })
}
