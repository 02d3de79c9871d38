package gate

import (
	"context"

	"bridge/internal/audit"
	"bridge/internal/timing"
)

// Widening is an owner command that gives callers more, or shows what they must not see.
type Widening struct {
	// From is the surface that the command came from.
	From                    CallerInfo
	Action, Target, Summary string
	// Confirm is set when that surface does not prove that the owner is at it.
	Confirm *Question
	// Refusal is set when that surface may not give the command at all.
	Refusal error
	Run     func(context.Context) error
}

// Widen records and runs an owner command, once confirmed if it needs to be. It works while paused.
func (g *Gate) Widen(ctx context.Context, command Widening) error {
	entry := &audit.Entry{
		Caller: command.From.ID, CallerName: command.From.Name, Action: command.Action,
		Target: Legible(command.Target), Summary: Legible(command.Summary), Outcome: audit.Refused,
	}
	err := g.widen(ctx, command, entry)
	_ = g.finish(entry, err)
	return err
}

func (g *Gate) widen(ctx context.Context, command Widening, entry *audit.Entry) error {
	if command.Refusal != nil {
		return command.Refusal
	}
	if command.Confirm != nil {
		g.mu.Lock()
		confirming, stop := timing.Within(ctx, g.untilPause.Context)
		g.mu.Unlock()
		defer stop()
		if _, err := g.consult(confirming, command.From, "", command.Confirm, entry, nil); err != nil {
			return err
		}
	}
	if err := g.advance(entry, audit.Running); err != nil {
		return err
	}
	return command.Run(ctx)
}
