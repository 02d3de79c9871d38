package cli

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/owner"
	"bridge/internal/platform"
)

func (a *app) pause() *cobra.Command {
	return a.haltCommand("pause", "Cut off every agent until you resume", (*owner.Client).Pause,
		"Paused. Tabs are on hold, commands are suspended and waiting requests are denied.")
}

func (a *app) stop() *cobra.Command {
	return a.haltCommand("stop", "Pause, and also end leases, commands, jobs and full control", (*owner.Client).Stop,
		`Stopped everything. Bridge stays paused until "bridge resume".`)
}

func (a *app) haltCommand(use, short string, halt func(*owner.Client, context.Context) (owner.Halted, error), done string) *cobra.Command {
	return a.dataCommand(use, short, func(cmd *cobra.Command, _ []string) error {
		switch halted, err := halt(a.owner, cmd.Context()); {
		case err != nil:
			return err
		case halted.State != nil:
			return a.confirm(strings.TrimSpace(done + " " + halted.State.JobsNote()))
		case halted.Unrecorded != nil:
			tell("The %s holds, but is not in the record: %s.", use, halted.Unrecorded)
		}
		return a.confirm("Bridge is not running. It will start paused.")
	})
}

// sweep is run for a Bridge program that has died, to end the commands and agents that it was running.
func sweep() *cobra.Command {
	return &cobra.Command{Use: platform.SweepCommand + " NAME...", Hidden: true, Args: takes(1, math.MaxInt), Run: func(_ *cobra.Command, names []string) {
		for _, name := range names {
			platform.KillDetached(name)
		}
	}}
}
