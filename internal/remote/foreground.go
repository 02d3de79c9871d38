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
	// address is guarded by Link.mu.
	address string
}

// Foreground opens a door for whoever holds its token, until ctx ends. Its grants and commands end with it.
// A pause takes its tunnel down, and the gate refuses whatever reaches the port.
func (l *Link) Foreground(ctx context.Context, request ForegroundRequest, show func(Opening)) error {
	ctx, stop := timing.Within(ctx, l.ctx)
	defer stop()
	settings, err := l.Settings.Load()
	if err != nil {
		return err
	}
	door := &foregroundDoor{caller: l.Gate.Admit(gate.Identity{Name: "Whoever holds the foreground token", Door: doorName, Note: sharedNote})}
	defer l.Gate.Retire(door.caller)
	if request.FullAccess {
		if err := l.Gate.Grant(door.caller, l.FullAccess); err != nil {
			return err
		}
	}
	token, port := newToken(18), cmp.Or(settings.Port, usualPort)
	if request.Port != nil {
		port = *request.Port
	}
	entrance, err := l.openEntrance(door.caller, token, port)
	// The owner's proxy forwards to one port only.
	if err != nil && request.Port == nil && (request.NoTunnel || settings.PublicURL == "") {
		entrance, err = l.openEntrance(door.caller, token, 0)
	}
	if err != nil {
		return err
	}
	defer entrance.Close()
	l.update(func(*Status) { l.foreground = append(l.foreground, door) })
	defer l.update(func(*Status) {
		l.foreground = slices.DeleteFunc(l.foreground, func(other *foregroundDoor) bool { return other == door })
	})
	report := func(status tunnel.Status) {
		l.update(func(*Status) {
			if door.address = ""; status.Answers {
				door.address = status.URL
			}
		})
		show(Opening{Status: status, Token: token, Paused: l.Gate.Paused()})
	}
	if request.NoTunnel {
		report(tunnel.Status{URL: fmt.Sprintf("http://127.0.0.1:%d", entrance.Port()), Answers: true})
		<-ctx.Done()
		return nil
	}
	report(tunnel.Status{})
	return l.whileResumed(ctx, func(ctx context.Context) error {
		_, hide := l.expose(ctx, entrance, settings.Route, report)
		<-ctx.Done()
		hide()
		if errors.Is(context.Cause(ctx), gate.ErrPaused) {
			report(tunnel.Status{})
		}
		return nil
	})
}
