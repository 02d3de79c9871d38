package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"bridge/internal/gate"
	"bridge/internal/remote/account"
	"bridge/internal/remote/tunnel"
	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	heartbeatEvery = 30 * time.Second
	staleAfter     = 90 * time.Second
	// pollEvery is how soon an open door notices the end of a sleep, or an edit of the settings.
	pollEvery = 2 * time.Second
)

// connect keeps the paired door open and announced until ctx ends. It fails only if the account revokes it.
func (m *Manager) connect(ctx context.Context, service account.Service, caller *gate.Caller) error {
	s := &session{Manager: m, caller: caller, device: account.Device{Service: service}}
	defer m.update(func(status *Status) { status.State, status.Status = Starting, tunnel.Status{} })
	for ctx.Err() == nil {
		err := s.run(ctx)
		if errors.Is(err, account.ErrRevoked) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			m.update(func(status *Status) { status.State, status.Status = Offline, tunnel.Status{Problem: err.Error()} })
			timing.Sleep(ctx, pollEvery)
		}
	}
	switch {
	case s.announced == "":
	case errors.Is(context.Cause(ctx), gate.ErrPaused):
		s.device.Offline(account.Endpoint{})
	default:
		s.device.Offline(account.Endpoint{URL: s.announced, Token: m.token})
	}
	return nil
}

// session is the time from a start or a resume to the next pause.
type session struct {
	*Manager
	caller *gate.Caller
	device account.Device
	// announced is the last address that the account service may know.
	announced string

	// Manager.mu guards these: the tunnel's status, the address of the last good heartbeat, and why the one after it failed.
	route            tunnel.Status
	accepted         string
	heartbeatProblem string
}

// run opens the door once. It returns nil when the settings call for another route.
func (s *session) run(ctx context.Context) error {
	// Faulty settings read as the defaults, which would put a tunnel in place of the owner's own proxy.
	settings, err := s.Settings.Load()
	if err != nil {
		return err
	}
	if settings.PublicURL != "" && settings.Port == 0 {
		return fmt.Errorf("public_url needs remote_port, to which your proxy forwards; add it to %s", s.Settings.Path())
	}
	if s.device.Credential == "" {
		s.device.Credential, err = s.Home.Secrets().Get(ctx, credentialName)
	}
	if errors.Is(err, store.ErrNoSecret) {
		return errors.New("this computer's credential is no longer saved; unpair it, then pair it again")
	} else if err != nil {
		return err
	}
	public, err := s.openDoor(s.caller, s.token, settings.Port)
	if err != nil {
		return err
	}
	moved := make(chan struct{}, 1)
	s.changeStatus(func() { s.route, s.accepted, s.heartbeatProblem = tunnel.Status{}, "", "" })
	t, unexpose := s.expose(ctx, public, settings.Route, func(route tunnel.Status) {
		s.changeStatus(func() { s.route = route })
		timing.Wake(moved)
	})
	defer public.Close()
	defer unexpose()
	return s.sendHeartbeats(ctx, t, moved)
}

func (s *session) sendHeartbeats(ctx context.Context, t *tunnel.Tunnel, moved <-chan struct{}) error {
	var last time.Time
	var lastAddress, lastAwake string
	for {
		s.mu.Lock()
		address := s.route.URL
		s.mu.Unlock()
		awake := s.keepAwakeState()
		if address != "" && (address != lastAddress || awake != lastAwake || wallSince(last) >= heartbeatEvery) {
			last, lastAwake = time.Now(), awake
			if err := s.heartbeat(ctx, address, awake); errors.Is(err, account.ErrRevoked) {
				return err
			} else if err == nil {
				t.ResetBackoff()
			}
		}
		lastAddress = address
		select {
		case <-moved:
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return nil
		}
		if settings, err := s.Settings.Load(); err == nil && settings.Route != t.Route {
			return nil
		}
	}
}

func (s *session) heartbeat(ctx context.Context, address, awake string) error {
	permissions := maps.Clone(s.CheckPermissions())
	permissions["background_service"], permissions["keep_awake"] = enabled, awake
	s.announced = address
	err := s.device.Heartbeat(ctx, account.Endpoint{URL: address, Token: s.token}, permissions)
	s.changeStatus(func() {
		if err != nil {
			s.accepted, s.heartbeatProblem = "", err.Error()
		} else {
			s.accepted, s.heartbeatProblem, s.status.Heartbeat = address, "", time.Now()
		}
	})
	return err
}

// changeStatus makes a change to the session, and derives the status from it.
func (s *session) changeStatus(change func()) {
	s.update(func(status *Status) {
		change()
		status.Status = s.route
		status.Problem = cmp.Or(s.heartbeatProblem, s.route.Problem)
		switch {
		case s.route.URL != "" && s.route.URL == s.accepted:
			status.State = Connected
		case status.Problem != "" || status.State == Connected || status.State == Reconnecting:
			status.State = Reconnecting
		default:
			status.State = Connecting
		}
	})
}
