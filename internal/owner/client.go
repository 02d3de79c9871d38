package owner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/store"
	"bridge/internal/wire"
)

// ErrNotRunning reports that no service answers for the state folder.
var ErrNotRunning = errors.New(`Bridge is not running; start "bridge-tray", or "bridge serve" where there is no display`)

// Client is the API over the local socket.
type Client struct {
	conn    *wire.Conn
	waiting func(gate.Prompt)
}

var _ API = (*Client)(nil)

// Dial connects to a state folder's service. key is the owner key, if there is one.
func Dial(ctx context.Context, home store.Home, key string) (*Client, error) {
	conn, err := Connect(ctx, home, wire.RoleOwner, key)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, waiting: func(gate.Prompt) {}}, nil
}

// Connect opens a link to a state folder's service, in any role that only makes calls.
func Connect(ctx context.Context, home store.Home, role wire.Role, key string) (*wire.Conn, error) {
	socket, err := platform.Dial(ctx, string(home))
	if errors.Is(err, platform.ErrOtherUser) {
		return nil, err
	} else if err != nil {
		return nil, ErrNotRunning
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	if err := wire.Greet(socket, role, key); err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("Bridge's service did not let this program in: %w", cmp.Or(context.Cause(ctx), err))
	}
	conn := wire.NewConn(socket, wire.MaxFrame)
	go func() { _ = conn.Serve(nil) }()
	return conn, nil
}

// Close drops the link, which withdraws any confirmation that it waits for.
func (c *Client) Close() { c.conn.Close() }

// OnWaiting sets what happens when a command starts to wait for its confirmation.
func (c *Client) OnWaiting(report func(gate.Prompt)) { c.waiting = report }

func call[Reply any](ctx context.Context, c *Client, method string, args arguments) (Reply, error) {
	var reply Reply
	err := c.conn.Stream(ctx, method, args, &reply, func(raw json.RawMessage) {
		var prompt gate.Prompt
		if json.Unmarshal(raw, &prompt) == nil {
			c.waiting(prompt)
		}
	})
	return reply, explainClosed(err)
}

func (c *Client) command(ctx context.Context, method string, args arguments) error {
	_, err := call[struct{}](ctx, c, method, args)
	return err
}

func explainClosed(err error) error {
	if errors.Is(err, wire.ErrClosed) {
		return fmt.Errorf(`Bridge's service went away (%w); run "bridge status"`, err)
	}
	return err
}

// Watch implements API.
func (c *Client) Watch(ctx context.Context, show func(State)) error {
	// show runs here and not on the read loop, so that it may call the client.
	newest, ended := make(chan State, 1), make(chan error, 1)
	go func() {
		ended <- c.conn.Stream(ctx, "watch", arguments{}, nil, func(raw json.RawMessage) {
			var state State
			if json.Unmarshal(raw, &state) != nil {
				return
			}
			select {
			case <-newest:
			default:
			}
			newest <- state
		})
	}()
	for {
		select {
		case state := <-newest:
			show(state)
		case err := <-ended:
			return explainClosed(err)
		}
	}
}

// State implements API.
func (c *Client) State(ctx context.Context) (State, error) {
	return call[State](ctx, c, "state", arguments{})
}

// Logs implements API.
func (c *Client) Logs(ctx context.Context, query audit.Query) ([]audit.Entry, error) {
	return call[[]audit.Entry](ctx, c, "logs", arguments{Query: query})
}

// Metrics implements API.
func (c *Client) Metrics(ctx context.Context) ([]metrics.Site, error) {
	return call[[]metrics.Site](ctx, c, "metrics", arguments{})
}

// Pause implements API.
func (c *Client) Pause(ctx context.Context) error { return c.command(ctx, "pause", arguments{}) }

// Resume implements API.
func (c *Client) Resume(ctx context.Context) error { return c.command(ctx, "resume", arguments{}) }

// Stop implements API.
func (c *Client) Stop(ctx context.Context) error { return c.command(ctx, "stop", arguments{}) }

// Approve implements API.
func (c *Client) Approve(ctx context.Context, id, offer string) error {
	return c.command(ctx, "approve", arguments{ID: id, Offer: offer})
}

// Answer implements API.
func (c *Client) Answer(ctx context.Context, id string, values map[string]any) error {
	return c.command(ctx, "answer", arguments{ID: id, Values: values})
}

// Deny implements API.
func (c *Client) Deny(ctx context.Context, id string) error {
	return c.command(ctx, "deny", arguments{ID: id})
}

// Revoke implements API.
func (c *Client) Revoke(ctx context.Context, id string) error {
	return c.command(ctx, "revoke", arguments{ID: id})
}

// Tabs implements API.
func (c *Client) Tabs(ctx context.Context) ([]lease.Tab, error) {
	return call[[]lease.Tab](ctx, c, "tabs", arguments{})
}

// Attach implements API.
func (c *Client) Attach(ctx context.Context, request lease.Attachment) (lease.Info, error) {
	return call[lease.Info](ctx, c, "attach", arguments{Attachment: request})
}

// Steer implements API.
func (c *Client) Steer(ctx context.Context, id string, step lease.Step) error {
	return c.command(ctx, "steer", arguments{ID: id, Step: step})
}
