package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"bridge/internal/audit"
)

// CollectAction is what a door calls before it hands out a result that it has kept for its client.
// It takes the call's ticket. Its own result is empty, or else the words to give in place of the kept one.
const CollectAction = "bridge_wait"

const (
	// A door keeps the result only of a call that has outlasted its client's patience, and not for long.
	slowCall       = 30 * time.Second
	keepTicketsFor = 20 * time.Minute
)

// CollectInput is the input of CollectAction. A call that has not ended has no ticket yet.
type CollectInput struct {
	Ticket string `json:"ticket"`
}

// outcome is a call that has run, with what decides whether its caller may still learn the result.
type outcome struct {
	caller      *Caller
	entry       *audit.Entry
	work, scope context.Context
}

func (o outcome) withheld(cause error) error {
	return fmt.Errorf("%s ran and is recorded as %s, but its result is withheld: %w", o.entry.Action, o.entry.Outcome, cause)
}

// hasContent reports whether a call's end tells more than the record does.
func hasContent(result Result, err error) bool {
	_, detail := errors.AsType[*detailed](err)
	return detail || result.Text != "" || result.Image != nil || result.Data != nil
}

// awaitDelivery waits out a pause. It fails if the owner has stopped everything, or revoked what the call ran under.
func (g *Gate) awaitDelivery(ctx context.Context, o outcome) error {
	for o.work.Err() == nil {
		g.mu.Lock()
		paused, resumed := g.paused, g.resumed.Next()
		g.mu.Unlock()
		if !paused {
			g.issueTicket(ctx, o)
			return nil
		}
		select {
		case <-resumed:
		case <-o.work.Done():
		case <-ctx.Done():
			return o.withheld(ErrPaused)
		}
	}
	return o.withheld(context.Cause(o.work))
}

func (g *Gate) issueTicket(ctx context.Context, o outcome) {
	if time.Since(o.entry.Time) < slowCall {
		return
	}
	ticket := rand.Text()
	g.tickets.Store(ticket, o)
	time.AfterFunc(keepTicketsFor, func() { g.tickets.Delete(ticket) })
	Report(ctx, Progress{Ticket: ticket})
}

func (g *Gate) planCollect(_ context.Context, caller *Caller, in CollectInput) (*Request, error) {
	reply := func(summary, text string) (*Request, error) {
		return &Request{Summary: summary, Run: func(context.Context, Consent) (Result, error) { return Result{Text: text}, nil }}, nil
	}
	if in.Ticket == "" {
		return reply("Wait for an earlier call", "")
	}
	kept, _ := g.tickets.Load(in.Ticket)
	o, known := kept.(outcome)
	if !known || o.caller != caller {
		return reply("Withhold the result of an earlier call", "the call ran, but its result is withheld, as Bridge has restarted since; check what it did before you call again")
	}
	// A pause ends a lease's scope, but only holds the lease.
	for _, needed := range []context.Context{o.work, o.scope} {
		if cause := firstEnding(needed); cause != nil && !errors.Is(cause, ErrPaused) {
			return reply("Withhold the result of: "+o.entry.Summary, o.withheld(cause).Error())
		}
	}
	return reply("Collect the result of: "+o.entry.Summary, "")
}
