package owner

import (
	"context"
	"slices"

	"bridge/internal/chat"
	"bridge/internal/gate"
)

// ChatManager sets the channels up. It is an interface because chat, as an owner surface, imports this package.
type ChatManager interface {
	Statuses(ctx context.Context) []ChatStatus
	SetUp(ctx context.Context, setup ChatSetup, widen func(context.Context, gate.Widening, gate.Question) error) (ChatSetupResult, error)
	Test(ctx context.Context, channel string, from gate.CallerInfo) error
	TurnOff(ctx context.Context, channel string, from gate.CallerInfo) error
}

// Chats tries each link of each channel that is on.
var Chats = query("chats", quick, func(ctx context.Context, s Surface) ([]ChatStatus, error) { return s.Chats.Statuses(ctx), nil })

// SetUpChat saves a channel's settings and turns it on.
var SetUpChat = request("set-up-chat", widens, func(ctx context.Context, s Surface, setup ChatSetup) (ChatSetupResult, error) {
	return s.Chats.SetUp(ctx, setup, s.widenAsking)
})

// TestChat sends the owner a test message on a channel.
var TestChat = command("test-chat", 0, func(ctx context.Context, s Surface, channel string) error {
	return s.Chats.Test(ctx, channel, s.from)
})

// TurnOffChat disconnects a channel, and forgets its keys and its owner.
var TurnOffChat = command("turn-off-chat", 0, func(ctx context.Context, s Surface, channel string) error {
	return s.Chats.TurnOff(ctx, channel, s.from)
})

// Workspace is the folder that chat runs work in, which the service's own environment may set.
var Workspace = query("workspace", quick|fromDatabase, func(ctx context.Context, s Surface) (string, error) { return s.Config.Workspace(ctx) })

// ChatControls returns the methods that a chat's commands call.
func (b *Backend) ChatControls(from gate.CallerInfo, place string) chat.Controls {
	return chatControls{b.Trusted(from.ID, from.Name, place)}
}

type chatControls struct{ API }

func (c chatControls) Pause(ctx context.Context) error  { return Pause(ctx, c) }
func (c chatControls) Resume(ctx context.Context) error { return Resume(ctx, c) }
func (c chatControls) Stop(ctx context.Context) error   { return Stop(ctx, c) }

// ChatSetup holds changes to a channel's settings, by the keys of its fields.
type ChatSetup struct {
	Channel  string         `json:"channel"`
	Settings map[string]any `json:"settings,omitempty"`
}

// ChatSetupResult says how the owner proves who they are. Its code is empty if Bridge knows already.
type ChatSetupResult struct {
	Code string `json:"code,omitempty"`
	// To is where to send the code: "@my_bot", for instance.
	To string `json:"to,omitempty"`
	// Agent says which agent chat runs, or what keeps it from running one.
	Agent string `json:"agent"`
}

// ChatStatus is one channel's state. It holds no secret and no id of the owner's.
type ChatStatus struct {
	Channel     string `json:"channel"`
	Name        string `json:"name"`
	On          bool   `json:"on"`
	SendPrompts bool   `json:"sendPrompts"`
	// Linking is true while a code from set-up waits to be sent.
	Linking bool         `json:"linking"`
	Checks  []chat.Check `json:"checks"`
}

// Broken returns the first link that does not work, or nil.
func (s ChatStatus) Broken() *chat.Check {
	if i := slices.IndexFunc(s.Checks, func(check chat.Check) bool { return !check.OK }); i >= 0 {
		return &s.Checks[i]
	}
	return nil
}

// LacksOnlyOwner reports whether all links work but the last, which the code from set-up mends.
func (s ChatStatus) LacksOnlyOwner() bool {
	return len(s.Checks) > 1 && s.Broken() == &s.Checks[len(s.Checks)-1]
}
