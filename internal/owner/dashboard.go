package owner

import (
	"context"

	"bridge/internal/dashboard"
)

// Configuration is the part of the API that concerns the settings of harnesses and channels.
type Configuration interface {
	// OpenDashboard makes the dashboard listen. The link goes only to the surface that asked.
	OpenDashboard(ctx context.Context) (dashboard.Link, error)
	// Workspace is the folder that chat runs work in, which the service's own environment may set.
	Workspace(ctx context.Context) (string, error)
}

// OpenDashboard implements API.
func (c *Client) OpenDashboard(ctx context.Context) (dashboard.Link, error) {
	return call[dashboard.Link](ctx, c, "dashboard", arguments{})
}

// Workspace implements API.
func (c *Client) Workspace(ctx context.Context) (string, error) {
	return call[string](ctx, c, "workspace", arguments{})
}
