package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/gate"
	"bridge/internal/machine"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/store"
)

// halt is a command that must hold whether or not a service answers.
type halt struct {
	use, short string
	// done is for the owner, and summary for the record.
	done, summary string
	order         func(owner.API, context.Context) error
	// mark leaves word for the next service.
	mark func(store.Home) error
	// unaided is what the command can do without a service.
	unaided func() error
}

func (a *app) pause() *cobra.Command {
	return a.halting(halt{
		use: "pause", short: "Cut off every agent until you resume", done: "Paused. Tabs are on hold, commands are suspended and waiting requests are denied.",
		summary: owner.PauseSummary, order: owner.API.Pause, mark: gate.PauseAt, unaided: func() error { machine.SuspendCommands(a.home); return nil },
	})
}

func (a *app) stop() *cobra.Command {
	return a.halting(halt{
		use: "stop", short: "Pause, and also end leases, commands, jobs and full control", done: `Stopped everything. Bridge stays paused until "bridge resume".`,
		summary: owner.StopSummary, order: owner.API.Stop, mark: gate.StopAt, unaided: a.endWork,
	})
}

func (a *app) halting(h halt) *cobra.Command {
	return a.printsData(&cobra.Command{
		Use: h.use, Short: h.short, Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The mark comes first, for a service that is about to start or that hangs and gets restarted.
			marking := a.home.Create()
			if marking == nil {
				marking = h.mark(a.home)
			}
			state, err := fetch(a, cmd, func(api owner.API, ctx context.Context) (owner.State, error) {
				if err := h.order(api, ctx); err != nil {
					return owner.State{}, err
				}
				return api.State(ctx)
			})
			if err == nil {
				return a.confirm(strings.TrimSpace(h.done + " " + state.JobsNote()))
			}
			switch failure := h.unaided(); {
			case failure != nil:
				return fmt.Errorf("the %s may not have taken effect: %w", h.use, failure)
			case !errors.Is(err, owner.ErrNotRunning):
				return fmt.Errorf("the %s may not have taken effect: %w", h.use, err)
			case marking != nil:
				return fmt.Errorf(`Bridge is not running, and would not start paused: %w; run "bridge doctor"`, marking)
			}
			if err := a.recordHalt(h); err != nil {
				tell("The %s holds, but is not in the record: %s.", h.use, gate.Legible(err.Error()))
			}
			return a.confirm("Bridge is not running. It will start paused.")
		},
	})
}

// endWork is the part of Stop that needs no service.
func (a *app) endWork() error {
	machine.EndCommands(a.home)
	if a.hasDatabase() && a.withJobs(jobs.Table.CancelAll) == nil {
		return nil
	}
	return jobs.FlagAll(a.home)
}

func (a *app) recordHalt(h halt) error {
	db, err := store.Open(a.home)
	if err != nil {
		return err
	}
	return errors.Join(audit.Append(db, &audit.Entry{
		Caller: "command", CallerName: "A command, while Bridge was not running", Action: h.use, Summary: h.summary, Outcome: audit.Done,
	}), db.Close())
}

// sweep is run for a Bridge program that has died, to end the commands and agents that it was running.
func sweep() *cobra.Command {
	return &cobra.Command{Use: platform.SweepCommand + " NAME...", Hidden: true, Args: takes(1, math.MaxInt), Run: func(_ *cobra.Command, names []string) {
		for _, name := range names {
			platform.KillDetached(name)
		}
	}}
}
