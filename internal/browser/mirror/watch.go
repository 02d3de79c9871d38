// Package mirror streams pictures of a leased tab. The extension paints secrets out before a picture
// leaves it, and nothing here writes one to disk.
package mirror

import (
	"context"
	"crypto/rand"
	"image"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
)

const leaveTimeout = 2 * time.Second

// Watch shows the tab live until ctx ends or the tab is lost, and returns which it was.
// paint gets the whole current picture, and must be done with it when it returns. Only then is
// the next frame asked for, so a slow viewer skips frames instead of falling behind.
func Watch(ctx context.Context, tab driver.Tab, paint func(*image.RGBA)) error {
	viewer := protocol.MirrorArgs{Viewer: rand.Text()}
	defer func() {
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
		defer cancel()
		// If this fails the tab is lost, which has ended its mirror too.
		_, _ = protocol.MirrorLeave.Call(leaving, tab, viewer)
	}()
	picture := &image.RGBA{}
	for {
		next, err := protocol.MirrorNext.Call(ctx, tab, viewer)
		if err != nil {
			return err
		}
		if len(next.Strips) == 0 {
			continue
		}
		if picture, err = applyPatch(next, picture); err != nil {
			return err
		}
		paint(picture)
	}
}
