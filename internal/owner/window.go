package owner

import (
	"context"
	"fmt"

	"bridge/internal/dashboard"
	"bridge/internal/gate"
)

// OpenWindow brings up the tray app's window.
var OpenWindow = action("window", 0, func(_ context.Context, s Surface) error {
	if s.Host != Tray {
		return fmt.Errorf("Bridge is already running with no window, as %q; end that, then start the app again", s.Host)
	}
	s.record("window", "", "Open Bridge's window")
	s.windowWanted.Raise()
	return nil
})

// WindowWanted returns a channel that the next OpenWindow closes.
func (b *Backend) WindowWanted() <-chan struct{} { return b.windowWanted.Next() }

// OpenDashboard makes the dashboard listen. The link goes only to the surface that asked.
var OpenDashboard = query("dashboard", widens, func(ctx context.Context, s Surface) (link dashboard.SignInLink, err error) {
	open := gate.Widening{Action: "dashboard", Summary: "Sign in to the settings dashboard", Run: func(context.Context) (err error) {
		link, err = s.Dashboard.Open()
		return err
	}}
	err = s.widenAsking(ctx, open, gate.Question{Details: []gate.Detail{
		{Label: "Whoever signs in can", Value: "Choose which programs run as agents, what they may do, and whose messages count as yours"},
	}})
	return link, err
})
