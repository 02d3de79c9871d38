package owner

import (
	"context"

	"bridge/internal/agent/jobs"
)

// Jobs implements API.
func (c *Client) Jobs(ctx context.Context) ([]jobs.Job, error) {
	return call[[]jobs.Job](ctx, c, "jobs", arguments{})
}

// CancelJob implements API.
func (c *Client) CancelJob(ctx context.Context, id string) error {
	return c.command(ctx, "cancel-job", arguments{ID: id})
}
