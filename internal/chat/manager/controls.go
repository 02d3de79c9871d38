package manager

import (
	"context"
	"fmt"

	"bridge/internal/agent/runs"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

// backend is one channel's chat.Backend: an owner surface, and the caller that its runs are.
type backend struct {
	*Manager
	owner.API
	from    gate.CallerInfo
	place   string
	session *runs.Session
}

// ownerIn is how the record names the owner in a channel's chat.
func ownerIn(channel string) gate.CallerInfo {
	return gate.CallerInfo{ID: "chat", Identity: gate.Identity{Name: "The owner, in their " + channel + " chat"}}
}

func (m *Manager) newBackend(channel string) backend {
	from, place := ownerIn(channel), "the "+channel+" chat"
	return backend{m, m.Surface(from, place), from, place, m.Runs.Open("Your " + channel + " chat")}
}

func (b backend) Prompts() ([]gate.Prompt, <-chan struct{}) {
	changed := b.NextChange()
	return b.Gate.Prompts(), changed
}

func (b backend) Owns(prompt gate.Prompt) bool { return prompt.Caller == b.session.Caller.ID }

func (b backend) Answer(id string, answer gate.Answer) error {
	answer.Surface = b.place
	return b.Gate.Answer(id, answer)
}

func (b backend) Verdict(id string) string { return b.Gate.Verdict(id) }

func (b backend) Paused() bool { return b.Gate.Paused() }

func (b backend) Confirm(ctx context.Context, summary string, details ...gate.Detail) error {
	_, err := b.Gate.Submit(ctx, b.session.Caller, "chat_message", &gate.Request{
		Summary: summary, Ask: &gate.Question{Details: details},
		Run: func(context.Context, gate.Consent) (gate.Result, error) { return gate.Result{}, nil },
	})
	return err
}

func (b backend) Screenshot(ctx context.Context) (*gate.Image, error) {
	caller := b.session.Caller
	if !b.HasTab(caller) {
		return nil, fmt.Errorf("no tab is attached to this chat; attach one to %q in Bridge's window", caller.Name)
	}
	result, err := b.Gate.Call(ctx, caller, "browser_screenshot", nil)
	return result.Image, err
}
