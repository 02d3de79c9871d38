package owner

import "context"

// OpenWindow implements API.
func (c *Client) OpenWindow(ctx context.Context) error {
	return c.command(ctx, "window", arguments{})
}
