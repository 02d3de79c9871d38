package owner

import (
	"context"
	"encoding/json"

	"bridge/internal/gate"
	"bridge/internal/remote"
	"bridge/internal/remote/account"
	"bridge/internal/wire"
)

// Remote is the part of the API that concerns remote access.
// Tokens and pairing codes go only to the surface that was allowed to ask for them, never into State.
type Remote interface {
	// Foreground holds a door open until ctx ends, and shows each change of its address.
	Foreground(ctx context.Context, request remote.ForegroundRequest, show func(remote.Opening)) error
	// Pair shows a code, and returns once the owner has confirmed it in their account.
	Pair(ctx context.Context, request remote.PairRequest, show func(account.Code)) error
	Unpair(ctx context.Context) error
	SetFullAccess(ctx context.Context, full bool) error
	// Permissions are those of the service's own process.
	Permissions(ctx context.Context) (map[string]string, error)
	// RequestPermission opens the named permission's panel. With no name, it has the system ask.
	RequestPermission(ctx context.Context, name string) error
}

// report is the progress of a method that has something to show, or a confirmation to wait for.
type report[T any] struct {
	gate.Prompt
	Shown *T `json:"shown,omitempty"`
}

func showTo[T any](request *wire.Request) func(T) {
	return func(shown T) { _ = request.Progress(report[T]{Shown: &shown}) }
}

func follow[T any](ctx context.Context, c *Client, method string, args arguments, show func(T)) error {
	return explainClosed(c.conn.Stream(ctx, method, args, nil, func(raw json.RawMessage) {
		var progress report[T]
		switch {
		case json.Unmarshal(raw, &progress) != nil:
		case progress.Shown != nil:
			show(*progress.Shown)
		default:
			c.waiting(progress.Prompt)
		}
	}))
}

// Foreground implements API.
func (c *Client) Foreground(ctx context.Context, request remote.ForegroundRequest, show func(remote.Opening)) error {
	return follow(ctx, c, "foreground", arguments{Foreground: request}, show)
}

// Pair implements API.
func (c *Client) Pair(ctx context.Context, request remote.PairRequest, show func(account.Code)) error {
	return follow(ctx, c, "pair", arguments{Pairing: request}, show)
}

// Unpair implements API.
func (c *Client) Unpair(ctx context.Context) error { return c.command(ctx, "unpair", arguments{}) }

// SetFullAccess implements API.
func (c *Client) SetFullAccess(ctx context.Context, full bool) error {
	return c.command(ctx, "access", arguments{FullAccess: full})
}

// Permissions implements API.
func (c *Client) Permissions(ctx context.Context) (map[string]string, error) {
	return call[map[string]string](ctx, c, "permissions", arguments{})
}

// RequestPermission implements API.
func (c *Client) RequestPermission(ctx context.Context, name string) error {
	return c.command(ctx, "request_permission", arguments{ID: name})
}
