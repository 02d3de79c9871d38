// Package cli holds the commands of the bridge program. They show state and pass on the owner's
// decisions; the service decides what is allowed.
package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/store"
	"bridge/internal/version"
)

const stateDirFlag = "state-dir"

// app is what every command works with.
type app struct {
	home  store.Home
	owner *owner.Client
	json  bool
}

// exitError is an error with an exit code of its own.
type exitError struct {
	error
	code int
}

// Main runs one command and returns the exit code.
func Main(args []string) int {
	root := new(app).root()
	root.SetArgs(args)
	if command, err := root.ExecuteC(); err != nil {
		printError(command, err)
		if exit, ok := errors.AsType[exitError](err); ok {
			return exit.code
		}
		return 1
	}
	return 0
}

func printError(command *cobra.Command, err error) {
	if command.Annotations[errorsAsJSON] == "" {
		fmt.Fprintln(os.Stderr, "bridge:", gate.Legible(err.Error()))
		return
	}
	line, _ := legibleJSON(map[string]string{"error": err.Error()})
	_, _ = os.Stderr.Write(line)
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group("bridge", "Give AI agents hands on this computer, with your consent")
	root.Version = version.Number
	root.SetVersionTemplate("bridge {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(misused)
	root.RunE = a.bareCommand
	stateDir := root.PersistentFlags().String(stateDirFlag, "", "use the state folder `DIR`, as "+store.HomeVariable+" does")
	root.PersistentPreRunE = func(*cobra.Command, []string) (err error) {
		a.home, err = store.ChooseHome(*stateDir)
		a.owner = newClient(a.home)
		return err
	}
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	section("Set up and run", a.serve(), a.mcp(), a.browser(), demoCommand())
	section("Reach this computer from anywhere", a.install(), a.uninstall(), a.pair(), a.unpair(), a.foreground(), a.awake(), a.permissions())
	section("See what happens", a.status(), a.doctor(), a.logs(), a.metrics(), a.evidence())
	section("Lend tabs", a.tabs(), a.attach(), a.detach())
	section("Run coding agents", a.askAgent(), a.job(), a.harnesses(), a.dashboard(), a.privateContext(), a.chat())
	section("Decide", a.approvals(), a.approve(), a.deny(), a.grants(), a.revoke(), a.block(), a.pause(), a.resume(), a.stop())
	addCompletions(root)
	root.AddCommand(sweep())
	return root
}

// newCommand takes the arguments that use shows: "deny ID", "detach [LEASE]", "logs [WORD]...".
func newCommand(use, short string, run func(*cobra.Command, []string) error) *cobra.Command {
	most := strings.Count(use, " ")
	least := most - strings.Count(use, "[")
	if strings.HasSuffix(use, "...") {
		most = math.MaxInt
	}
	return &cobra.Command{Use: use, Short: short, Args: takes(least, most), RunE: run}
}

// dataCommand is newCommand with the --json flag.
func (a *app) dataCommand(use, short string, run func(*cobra.Command, []string) error) *cobra.Command {
	command := newCommand(use, short, run)
	command.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return command
}

// group is a command that only holds others. Unlike cobra's own, it fails on an unknown one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: short, Args: noSubcommand, SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	command.AddCommand(commands...)
	return command
}

func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf(`there is no command %q; did you mean "%s %s"?`, args[0], cmd.CommandPath(), similar[0])
	}
	return misused(cmd, fmt.Errorf("there is no command %q", args[0]))
}

// takes accepts a number of arguments in a range, and otherwise shows the command's form.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch form := strings.TrimSuffix(cmd.UseLine(), " [flags]"); {
		case len(args) < least:
			return misused(cmd, fmt.Errorf("an argument is missing from %q", form))
		case len(args) > most:
			return misused(cmd, fmt.Errorf("%q is one argument too many for %q", args[most], form))
		}
		return nil
	}
}

func misused(cmd *cobra.Command, err error) error {
	return fmt.Errorf(`%w; see "%s --help"`, err, cmd.CommandPath())
}

// untilSignal returns a context that SIGINT or SIGTERM ends. A second signal kills the process.
func untilSignal(cmd *cobra.Command) context.Context {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}
