package service

import (
	"context"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/chat/channels"
	"bridge/internal/dashboard"
	"bridge/internal/gate"
)

func (s *Service) newDashboard() *dashboard.Dashboard {
	signedIn := s.surface("dashboard", "The owner, in the dashboard", "the dashboard")
	return dashboard.New(dashboard.Host{
		Config: s.config, Channels: channels.Sections(), Reserve: s.browser.Leases.Reserve, Paused: s.gate.Paused,
		IsOn:      func(channel string) bool { return s.chats.IsOn(channel) },
		Harnesses: func() (agent.Registry, error) { return harnesses.Load(s.home) },
		Widen: func(ctx context.Context, change gate.Widening) error {
			return signedIn.widen(ctx, change, gate.Question{})
		},
		Theme: func() string {
			settings, _ := s.settings.Load()
			return settings.Theme
		},
	})
}

func (s surface) OpenDashboard(ctx context.Context) (link dashboard.Link, err error) {
	open := gate.Widening{Action: "dashboard", Summary: "Sign in to the settings dashboard", Run: func(context.Context) (err error) {
		link, err = s.dashboard.Open()
		return err
	}}
	err = s.widen(ctx, open, gate.Question{Details: []gate.Detail{
		{Label: "Whoever signs in can", Value: "Choose which programs run as agents, what they may do, and whose messages count as yours"},
	}})
	return link, err
}

func (s surface) Workspace(ctx context.Context) (string, error) { return s.config.Workspace(ctx) }
