package service

import (
	"context"
	"slices"

	"bridge/internal/browser/lease"
	"bridge/internal/chat"
	"bridge/internal/chat/manager"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

// startChats runs before the socket answers, so that a service that is up has its channels up.
func (s *Service) startChats(dormant bool) {
	s.chats = manager.New(s.ctx, manager.Host{
		Home: s.home, DB: s.db, Config: s.config, Gate: s.gate, Agents: s.agents, Runs: s.runs, NextChange: s.changes.wait, NextSave: s.reconfigured.wait,
		Surface: func(from gate.CallerInfo, place string) chat.Controls { return s.surface(from.ID, from.Name, place) },
		HasTab: func(caller *gate.Caller) bool {
			return slices.ContainsFunc(s.browser.Leases.All(), func(l *lease.Lease) bool { return l.Caller == caller })
		},
	})
	if !dormant {
		s.chats.Start(&s.connections)
	}
}

func (s surface) Chats(ctx context.Context) ([]owner.ChatStatus, error) {
	return s.chats.Statuses(ctx), nil
}

func (s surface) SetUpChat(ctx context.Context, setup owner.ChatSetup) (owner.ChatSetupResult, error) {
	return s.chats.SetUp(ctx, setup, s.widen)
}

func (s surface) TestChat(ctx context.Context, channel string) error {
	return s.chats.Test(ctx, channel, s.from)
}

func (s surface) TurnOffChat(ctx context.Context, channel string) error {
	return s.chats.TurnOff(ctx, channel, s.from)
}
