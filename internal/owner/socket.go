package owner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/store"
	"bridge/internal/wire"
)

// ErrNotRunning reports that no service answers for the state folder.
var ErrNotRunning = errors.New(`Bridge is not running; start "bridge-tray", or "bridge serve" where there is no display`)

var errMalformed = errors.New(`the request is malformed; use the "bridge" command`)

// interim is what a method sends before it returns: its own progress, or else a confirmation that it waits for.
type interim[T any] struct {
	gate.Prompt
	Progress T `json:"progress,omitempty"`
}

// ServeCommand answers a command on the local socket.
func (b *Backend) ServeCommand(peer wire.Peer) error {
	s := b.commandLine(peer.StartedBy, peer.Key)
	return peer.Accept(wire.MaxFrame).Serve(func(ctx context.Context, request *wire.Request) (any, error) {
		if request.IsNotice() {
			return nil, errMalformed
		}
		ctx = gate.OnWaiting(ctx, func(prompt gate.Prompt) {
			_ = request.Progress(gate.Prompt{ID: prompt.ID, Summary: prompt.Summary, Expires: prompt.Expires})
		})
		return s.Invoke(ctx, request.Method, request.Body, func(progress any) { _ = request.Progress(interim[any]{Progress: progress}) })
	})
}

// Connect opens a connection to a state folder's service, in any role that only makes calls.
func Connect(ctx context.Context, home store.Home, role wire.Role, key string) (*wire.Conn, error) {
	socket, err := platform.Dial(ctx, string(home))
	if errors.Is(err, platform.ErrOtherUser) {
		return nil, err
	} else if err != nil {
		return nil, ErrNotRunning
	}
	if err := wire.Greet(ctx, socket, role, key); err != nil {
		return nil, fmt.Errorf("Bridge's service did not let this program in: %w", err)
	}
	conn := wire.NewConn(socket, wire.MaxFrame)
	go func() { _ = conn.Serve(nil) }()
	return conn, nil
}

// Conn is the API over one connection. Closing it withdraws any confirmation that it waits for.
type Conn struct {
	*wire.Conn
	waiting func(gate.Prompt)
}

// Dial connects to a running service. key is the owner key, if there is one.
func Dial(ctx context.Context, home store.Home, key string) (Conn, error) {
	conn, err := Connect(ctx, home, wire.RoleOwner, key)
	return Conn{Conn: conn}, err
}

// Invoke implements API.
func (c Conn) Invoke(ctx context.Context, name string, input any, progress func(any)) (any, error) {
	if !methods[name].has(latestOnly) {
		return c.invoke(ctx, name, input, progress)
	}
	// progress runs here and not on the read loop, so that it may be slow, or call another method.
	latest, ended := make(chan any, 1), make(chan error, 1)
	go func() {
		_, err := c.invoke(ctx, name, input, func(report any) {
			select {
			case <-latest:
			default:
			}
			latest <- report
		})
		ended <- err
	}()
	for {
		select {
		case report := <-latest:
			progress(report)
		case err := <-ended:
			return nil, err
		}
	}
}

func (c Conn) invoke(ctx context.Context, name string, input any, progress func(any)) (any, error) {
	var output json.RawMessage
	err := c.Stream(ctx, name, input, &output, func(raw json.RawMessage) {
		switch report, err := decode[interim[json.RawMessage]](raw); {
		case err != nil:
		case report.Progress != nil:
			progress(report.Progress)
		case c.waiting != nil:
			c.waiting(report.Prompt)
		}
	})
	if errors.Is(err, wire.ErrClosed) {
		err = fmt.Errorf(`Bridge's service went away (%w); run "bridge status"`, err)
	}
	return output, err
}
