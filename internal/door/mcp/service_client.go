package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

const (
	greetTimeout = 5 * time.Second
	redialEvery  = 500 * time.Millisecond
	// A service that has refused this caller is unlikely to change its mind soon.
	redialRefusedEvery = 30 * time.Second
)

var (
	errNoService = errors.New(`Bridge is not running, so nothing was done; ask its owner to open the Bridge app ` +
		`(bridge-tray) or run "bridge serve", then call again`)
	errCut = fmt.Errorf("%w: the link to Bridge dropped during the call, which was not repeated; "+
		"check whether it took effect before you call again", gate.ErrUnknown)
)

// serviceClient is the Backend that reaches a service over its local socket.
type serviceClient struct {
	lifetime context.Context
	dial     func(context.Context) (net.Conn, error)
	key      string

	mu   sync.Mutex
	conn *wire.Conn
}

// newServiceClient returns once a running service has registered the caller. The client lasts until ctx ends.
func newServiceClient(ctx context.Context, dial func(context.Context) (net.Conn, error), key string) *serviceClient {
	c := &serviceClient{lifetime: ctx, dial: dial, key: key}
	conn, err := c.connect()
	go c.stayConnected(conn, err)
	return c
}

// stayConnected redials without waiting for a call, so that the owner sees this caller and can attach a tab to it.
func (c *serviceClient) stayConnected(conn *wire.Conn, err error) {
	for {
		if err == nil {
			<-conn.Context().Done()
		}
		pause := redialEvery
		if _, refused := errors.AsType[*wire.Error](err); refused {
			pause = redialRefusedEvery
		}
		if !timing.Sleep(c.lifetime, pause) {
			return
		}
		conn, err = c.connect()
	}
}

// connect returns the live connection, making one if there is none.
func (c *serviceClient) connect() (*wire.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil && c.conn.Context().Err() == nil {
		return c.conn, nil
	}
	ctx, cancel := context.WithTimeout(c.lifetime, greetTimeout)
	defer cancel()
	socket, err := c.dial(ctx)
	if errors.Is(err, platform.ErrOtherUser) {
		return nil, err
	}
	if err != nil {
		return nil, errNoService
	}
	if err := wire.Greet(ctx, socket, wire.RoleCaller, c.key); err != nil {
		if _, refused := errors.AsType[*wire.Error](err); refused {
			return nil, err
		}
		return nil, fmt.Errorf(`Bridge does not answer (%w), so nothing was done; its owner can run "bridge doctor"`, err)
	}
	conn := wire.NewConn(socket, wire.MaxFrame)
	go func() {
		defer context.AfterFunc(c.lifetime, conn.Close)()
		_ = conn.Serve(nil)
	}()
	c.conn = conn
	return conn, nil
}

func (c *serviceClient) Call(ctx context.Context, action string, input json.RawMessage, report func(gate.Progress)) (gate.Result, error) {
	conn, err := c.connect()
	if err != nil {
		return gate.Result{}, err
	}
	var result gate.Result
	err = conn.Stream(ctx, action, input, &result, func(raw json.RawMessage) {
		var progress gate.Progress
		if json.Unmarshal(raw, &progress) == nil {
			report(progress)
		}
	})
	if errors.Is(err, wire.ErrClosed) {
		err = errCut
	}
	return result, err
}
