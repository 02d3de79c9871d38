package owner

import (
	"context"
	"errors"
	"fmt"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/gate"
	"bridge/internal/machine"
	"bridge/internal/store"
)

const (
	pauseSummary = "Pause Bridge"
	stopSummary  = "Stop everything"
)

// Pause closes every door until Resume.
var Pause = action("pause", quick, func(_ context.Context, s Surface) error {
	defer s.record("pause", "", pauseSummary)
	return s.Gate.Pause()
})

// Stop is Pause that also ends leases, commands, jobs and full control.
var Stop = action("stop", quick, func(_ context.Context, s Surface) error {
	defer s.record("stop", "", stopSummary)
	// The gate reaches only what its callers hold, which leaves out a tab that waits for a caller,
	// and the commands and jobs of an earlier service.
	defer s.Browser.DetachAll(gate.ErrStopped)
	defer machine.EndCommands(s.Home)
	s.Dashboard.Close()
	return errors.Join(s.Gate.Stop(), s.Jobs.CancelAll())
})

// Resume lets agents in again. Without the owner key it fails even if Bridge is not paused.
var Resume = action("resume", widens, func(ctx context.Context, s Surface) error {
	if !s.Gate.Paused() && s.refusal == nil {
		return nil
	}
	return s.Widen(ctx, gate.Widening{Action: "resume", Summary: "Resume Bridge, so that agents can ask again", Run: func(context.Context) error { return s.Gate.Resume() }})
})

// Halted is the outcome of a pause or a stop that holds.
type Halted struct {
	// State is nil if no service runs.
	State *State
	// Unrecorded says why the record lacks it.
	Unrecorded error
}

// Pause is the method Pause, made to hold with no service, a hung service, a full disk or a damaged database.
func (c *Client) Pause(ctx context.Context) (Halted, error) {
	return c.halt(ctx, Pause, "pause", pauseSummary, gate.PauseAt, func() error {
		machine.SuspendCommands(c.Home)
		return nil
	})
}

// Stop is the method Stop, made to hold in the same way.
func (c *Client) Stop(ctx context.Context) (Halted, error) {
	return c.halt(ctx, Stop, "stop", stopSummary, gate.StopAt, func() error {
		machine.EndCommands(c.Home)
		if c.Home.HasDatabase() && store.With(c.Home, func(db *store.DB) error { return jobs.Table{Home: c.Home, DB: db}.CancelAll() }) == nil {
			return nil
		}
		return jobs.FlagAll(c.Home)
	})
}

// halt first marks the state folder, for a service that is about to start, or that hangs and gets restarted.
// If no service then carries the action out, fallback does what it can from this process.
func (c *Client) halt(ctx context.Context, action Action, name, summary string, mark func(store.Home) error, fallback func() error) (Halted, error) {
	unmarked := c.Home.Create()
	if unmarked == nil {
		unmarked = mark(c.Home)
	}
	var state State
	err := action(ctx, c)
	if err == nil {
		state, err = GetState(ctx, c)
	}
	if err == nil {
		return Halted{State: &state}, nil
	}
	if failure := fallback(); failure != nil {
		err = failure
	}
	if !errors.Is(err, ErrNotRunning) {
		return Halted{}, fmt.Errorf("the %s may not have taken effect: %w", name, err)
	} else if unmarked != nil {
		return Halted{}, fmt.Errorf(`Bridge is not running, and would not start paused: %w; run "bridge doctor"`, unmarked)
	}
	entry := &audit.Entry{Caller: "command", CallerName: "A command, while Bridge was not running", Action: name, Summary: summary, Outcome: audit.Done}
	return Halted{Unrecorded: store.With(c.Home, func(db *store.DB) error { return audit.Append(db, entry) })}, nil
}
