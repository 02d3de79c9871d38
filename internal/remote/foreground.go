package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"bridge/internal/gate"
	"bridge/internal/remote/tunnel"
	"bridge/internal/timing"
)

const usualPort = 8078

// ForegroundRequest is the owner's choices for a door without a pairing.
type ForegroundRequest struct {
	NoTunnel bool `json:"noTunnel,omitempty"`
	// Port is nil for the usual one, and zero for any.
	Port       *int `json:"port,omitempty"`
	FullAccess bool `json:"fullAccess,omitempty"`
}

// Opening is how to reach a foreground door. Its token must reach only the owner.
type Opening struct {
	tunnel.Status
	Token string `json:"token"`
	// Paused is set while a pause keeps the tunnel down.
	Paused bool `json:"paused,omitempty"`
}

type foregroundDoor struct {
	caller *gate.Caller
	// address is guarded by Manager.mu.
	address string
}

// Foreground opens a door for whoever holds its token, until ctx ends. Its grants and commands end with it.
// A pause takes its tunnel down, and the gate refuses whatever reaches the port.
func (m *Manager) Foreground(ctx context.Context, request ForegroundRequest, show func(Opening)) error {
	ctx, stop := timing.Within(ctx, m.ctx)
	defer stop()
	settings, err := m.Settings.Load()
	if err != nil {
		return err
	}
	door := &foregroundDoor{caller: m.Gate.Admit(gate.Identity{Name: "Whoever holds the foreground token", Door: doorName, Note: sharedNote})}
	defer m.Gate.Retire(door.caller)
	if request.FullAccess {
		if err := m.Gate.Grant(door.caller, m.FullAccess); err != nil {
			return err
		}
	}
	token, port := newToken(18), cmp.Or(settings.Port, usualPort)
	if request.Port != nil {
		port = *request.Port
	}
	public, err := m.openDoor(door.caller, token, port)
	// The owner's proxy forwards to one port only.
	if err != nil && request.Port == nil && (request.NoTunnel || settings.PublicURL == "") {
		public, err = m.openDoor(door.caller, token, 0)
	}
	if err != nil {
		return err
	}
	defer public.Close()
	m.update(func(*Status) { m.foreground = append(m.foreground, door) })
	defer m.update(func(*Status) {
		m.foreground = slices.DeleteFunc(m.foreground, func(other *foregroundDoor) bool { return other == door })
	})
	report := func(status tunnel.Status) {
		m.update(func(*Status) {
			if door.address = ""; status.Answers {
				door.address = status.URL
			}
		})
		show(Opening{Status: status, Token: token, Paused: m.Gate.Paused()})
	}
	if request.NoTunnel {
		report(tunnel.Status{URL: fmt.Sprintf("http://127.0.0.1:%d", public.Port()), Answers: true})
		<-ctx.Done()
		return nil
	}
	report(tunnel.Status{})
	return m.whileResumed(ctx, func(ctx context.Context) error {
		_, unexpose := m.expose(ctx, public, settings.Route, report)
		<-ctx.Done()
		unexpose()
		if errors.Is(context.Cause(ctx), gate.ErrPaused) {
			report(tunnel.Status{})
		}
		return nil
	})
}
