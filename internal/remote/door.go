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

// publicDoor is a door that accepts the name of its present public address, and of no earlier one.
type publicDoor struct {
	Door
	host         atomic.Value
	stopWatching func() bool
}

// openDoor opens a door that closes by itself at shutdown, without waiting for its tunnel.
func (m *Manager) openDoor(caller *gate.Caller, token string, port int) (d *publicDoor, err error) {
	d = &publicDoor{}
	d.Door, err = m.OpenDoor(caller, token, port, func() string {
		host, _ := d.host.Load().(string)
		return host
	})
	if err == nil {
		d.stopWatching = context.AfterFunc(m.ctx, func() { _ = d.Door.Close() })
	}
	return d, err
}

func (d *publicDoor) Close() error {
	d.stopWatching()
	return d.Door.Close()
}

// expose gives a door a public address, and keeps the computer awake, until ctx ends or unexpose is called.
// unexpose returns once both have stopped. Call it before the door closes, so that no tunnel leads to a free port.
func (m *Manager) expose(ctx context.Context, d *publicDoor, route settings.Route, report func(tunnel.Status)) (t *tunnel.Tunnel, unexpose func()) {
	ctx, stop := context.WithCancel(ctx)
	t = &tunnel.Tunnel{Home: m.Home, Route: route, Port: d.Port(), Report: func(status tunnel.Status) {
		if address, err := url.Parse(status.URL); err == nil {
			d.host.Store(address.Hostname())
		}
		report(status)
	}}
	var running sync.WaitGroup
	running.Go(func() { t.Run(ctx) })
	running.Go(func() { m.keepAwake(ctx) })
	return t, func() {
		stop()
		running.Wait()
		d.host.Store("")
	}
}

func newToken(size int) string {
	secret := make([]byte, size)
	_, _ = rand.Read(secret)
	return base64.RawURLEncoding.EncodeToString(secret)
}
