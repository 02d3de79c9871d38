package owner

import (
	"context"
	"slices"

	"bridge/internal/chat"
)

// Chat is the part of the API that sets up the owner's own chat.
type Chat interface {
	// Chats tries each link of each channel that is on.
	Chats(ctx context.Context) ([]ChatStatus, error)
	// SetUpChat saves a channel's settings and turns it on.
	SetUpChat(ctx context.Context, setup ChatSetup) (ChatSetupResult, error)
	// TestChat sends the owner a test message.
	TestChat(ctx context.Context, channel string) error
	// TurnOffChat disconnects a channel, and forgets its keys and its owner.
	TurnOffChat(ctx context.Context, channel string) error
}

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

// Chats implements API.
func (c *Client) Chats(ctx context.Context) ([]ChatStatus, error) {
	return call[[]ChatStatus](ctx, c, "chats", arguments{})
}

// SetUpChat implements API.
func (c *Client) SetUpChat(ctx context.Context, setup ChatSetup) (ChatSetupResult, error) {
	return call[ChatSetupResult](ctx, c, "chat-setup", arguments{ID: setup.Channel, Values: setup.Settings})
}

// TestChat implements API.
func (c *Client) TestChat(ctx context.Context, channel string) error {
	return c.command(ctx, "chat-test", arguments{ID: channel})
}

// TurnOffChat implements API.
func (c *Client) TurnOffChat(ctx context.Context, channel string) error {
	return c.command(ctx, "chat-off", arguments{ID: channel})
}
