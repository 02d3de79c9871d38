package remote

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"sync"
	"sync/atomic"

	"bridge/internal/gate"
	"bridge/internal/remote/tunnel"
	"bridge/internal/settings"
)

// entrance is a door that accepts the name of its present public address, and of no earlier one.
type entrance struct {
	Door
	host atomic.Value
}

func (l *Link) openEntrance(caller *gate.Caller, token string, port int) (e *entrance, err error) {
	e = &entrance{}
	e.Door, err = l.OpenDoor(caller, token, port, func() string {
		host, _ := e.host.Load().(string)
		return host
	})
	return e, err
}

// expose gives a door a public address, and keeps the computer awake, until ctx ends or hide is called.
// hide returns once both have stopped. Call it before the door closes, so that no tunnel leads to a free port.
func (l *Link) expose(ctx context.Context, e *entrance, route settings.Route, report func(tunnel.Status)) (way *tunnel.Tunnel, hide func()) {
	ctx, stop := context.WithCancel(ctx)
	way = &tunnel.Tunnel{Home: l.Home, Route: route, Port: e.Port(), Report: func(status tunnel.Status) {
		if address, err := url.Parse(status.URL); err == nil {
			e.host.Store(address.Hostname())
		}
		report(status)
	}}
	var running sync.WaitGroup
	running.Go(func() { way.Run(ctx) })
	running.Go(func() { l.awake.hold(ctx) })
	return way, func() {
		stop()
		running.Wait()
		e.host.Store("")
	}
}

func newToken(size int) string {
	secret := make([]byte, size)
	_, _ = rand.Read(secret)
	return base64.RawURLEncoding.EncodeToString(secret)
}
