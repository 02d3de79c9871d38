package owner

import (
	"context"
	"errors"
	"time"

	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// answerTimeout keeps a hung service from hanging a command.
const answerTimeout = 10 * time.Second

var (
	errNoAnswer = errors.New("no answer came in time; quit Bridge and start it again")
	errWrongKey = errors.New(`that is not the owner key; if it is lost, stop the service and run "bridge serve" or "bridge install" again for a new one`)
)

// Client is the API of a state folder, whether or not its service runs. Without one, a method does what its
// traits say, or fails with ErrNotRunning. A Client serves one goroutine.
type Client struct {
	Home store.Home
	// Key is the owner key. AskKey, if set, is called when the service wants another.
	Key    string
	AskKey func() (string, error)
	// Waiting, if set, is told of each confirmation that a method starts to wait for.
	Waiting func(gate.Prompt)
	// Start starts a service in this process.
	Start func() (Service, error)
}

// Service is a service that runs in this process.
type Service interface {
	Terminal() API
	Close() error
}

// Invoke implements API.
func (c *Client) Invoke(ctx context.Context, name string, input any, progress func(any)) (output any, err error) {
	invoke := func(api API) (err error) {
		output, err = api.Invoke(ctx, name, input, progress)
		return err
	}
	m := methods[name]
	switch output, err = c.invokeLive(ctx, name, input, progress); {
	case !errors.Is(err, ErrNotRunning):
	case m.has(needsHistory) && !c.Home.HasDatabase():
		err = nil
	case m.has(startsService):
		err = c.host(invoke)
	case m.has(fromDatabase):
		err = store.With(c.Home, func(db *store.DB) error {
			return invoke(Surface{Backend: &Backend{Home: c.Home, DB: db, Config: settings.NewStore(c.Home, db, nil), Metrics: metrics.NewCounter(db)}})
		})
	}
	return output, err
}

// WithService runs several methods on the running service, or else on one that lasts until they are done.
func (c *Client) WithService(do func(API) error) error {
	if err := do(c); !errors.Is(err, ErrNotRunning) {
		return err
	}
	return c.host(do)
}

func (c *Client) host(do func(API) error) error {
	service, err := c.Start()
	if err != nil {
		return err
	}
	return errors.Join(do(service.Terminal()), service.Close())
}

func (c *Client) invokeLive(ctx context.Context, name string, input any, progress func(any)) (any, error) {
	output, err := c.dialAndInvoke(ctx, name, input, progress)
	if !errors.Is(err, ErrKeyNeeded) || c.AskKey == nil {
		return output, err
	}
	if c.Key, err = c.AskKey(); err != nil {
		return nil, err
	}
	if output, err = c.dialAndInvoke(ctx, name, input, progress); errors.Is(err, ErrKeyNeeded) {
		err = errWrongKey
	}
	return output, err
}

func (c *Client) dialAndInvoke(ctx context.Context, name string, input any, progress func(any)) (any, error) {
	limited, cancel := context.WithTimeoutCause(ctx, answerTimeout, errNoAnswer)
	defer cancel()
	conn, err := Dial(limited, c.Home, c.Key)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if conn.waiting = c.Waiting; methods[name].has(quick) {
		ctx = limited
	}
	return conn.Invoke(ctx, name, input, progress)
}
