package chat

import (
	"context"
	"fmt"

	"bridge/internal/gate"
)

// Owner is how the record names the owner in this channel.
func (c Channel) Owner() gate.CallerInfo {
	return gate.CallerInfo{ID: "chat", Identity: gate.Identity{Name: "The owner, in their " + c.Name + " chat"}}
}

// Place is how the record names where an answer was given.
func (c Channel) Place() string { return "the " + c.Name + " chat" }

// submit puts an action of this chat through the gate. It runs only once it is in the record, and a pause refuses or ends it.
func (c *Conversation) submit(ctx context.Context, action string, request gate.Request, run func(context.Context) error) error {
	// If this fails, so does Submit.
	request.Scope, _ = c.backend.Gate.UntilPause()
	request.Run = func(ctx context.Context, _ gate.Consent) (gate.Result, error) {
		err := run(ctx)
		if err != nil && ctx.Err() != nil {
			err = fmt.Errorf("%w (%w)", context.Cause(ctx), err)
		}
		return gate.Result{}, err
	}
	_, err := c.backend.Gate.Submit(ctx, c.backend.Caller, action, &request)
	return err
}

// recorded runs a step once it is in the record. Unlike submit, it works during a pause.
func (c *Conversation) recorded(ctx context.Context, action, summary string, run func() error) error {
	return c.backend.Gate.Widen(ctx, gate.Widening{From: c.channel.Owner(), Action: action, Summary: summary, Run: func(context.Context) error { return run() }})
}
