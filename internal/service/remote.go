package service

import (
	"context"
	"fmt"

	"bridge/internal/gate"
	"bridge/internal/machine"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/remote/account"
	"bridge/internal/timing"
)

func (s *Service) startRemote(dormant bool) (err error) {
	s.remote, err = remote.Start(s.ctx, remote.Host{
		Home: s.home, DB: s.db, Settings: s.settings, Gate: s.gate, FullAccess: machine.FullAccess,
		Changed: s.changes.raise, NextChange: s.changes.wait, Dormant: dormant,
		OpenDoor: func(caller *gate.Caller, token string, port int, publicHost func() string) (remote.Door, error) {
			return s.openRemoteDoor(caller, token, port, publicHost)
		},
	})
	return err
}

func accessMode(full bool) string {
	if full {
		return "with FULL ACCESS: it runs commands and changes files without asking"
	}
	return "which must ask you before it acts"
}

func (s surface) Foreground(ctx context.Context, request remote.ForegroundRequest, show func(remote.Opening)) error {
	reach := "the internet"
	if request.NoTunnel {
		reach = "this computer"
	}
	summary := fmt.Sprintf("Open the remote door to a caller on %s, %s", reach, accessMode(request.FullAccess))
	return s.widen(ctx, gate.Widening{Action: "foreground", Summary: summary, Run: func(ctx context.Context) error {
		return s.remote.Foreground(ctx, request, show)
	}}, gate.Question{})
}

func (s surface) Pair(ctx context.Context, request remote.PairRequest, show func(account.Code)) error {
	request, err := request.Complete()
	if err != nil {
		return err
	}
	ctx, stop := timing.Within(ctx, s.ctx)
	defer stop()
	summary := fmt.Sprintf("Pair this computer, as %q, with an account at %s, %s", request.Name, request.Service, accessMode(request.FullAccess))
	return s.widen(ctx, gate.Widening{Action: "pair", Target: request.Service, Summary: summary, Run: func(ctx context.Context) error {
		return s.remote.Pair(ctx, request, show)
	}}, gate.Question{})
}

func (s surface) Unpair(ctx context.Context) error {
	if s.remote.Status().State != remote.Unpaired {
		s.narrow("unpair", "", "Unpair this computer, and end its account's grants and jobs")
	}
	return s.remote.Unpair(ctx)
}

func (s surface) SetFullAccess(ctx context.Context, full bool) error {
	set := func(context.Context) error { return s.remote.SetFullAccess(full) }
	if full {
		return s.widen(ctx, gate.Widening{Action: "access", Summary: "Trust the paired account " + accessMode(true), Run: set}, gate.Question{})
	}
	err := set(ctx)
	if err == nil {
		s.narrow("access", "", "Take full access away from the paired account")
	}
	return err
}

func (s surface) Permissions(context.Context) (map[string]string, error) {
	return s.remote.CheckPermissions(), nil
}

// RequestPermission is no widening: the system itself asks the owner.
func (s surface) RequestPermission(ctx context.Context, name string) error {
	if s.gate.Paused() {
		return gate.ErrPaused
	}
	return platform.RequestPermission(ctx, name)
}
