// Package mirror gets pictures of a leased tab: one at a time, or as a live stream. The extension
// paints secrets out before a picture leaves it, and nothing here writes one to disk.
package mirror

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
)

// Picture is an encoded image. Its longer side has at most 1,568 pixels.
type Picture protocol.Picture

// Screenshot takes a picture of the tab's viewport. The tab may be in the background.
// If there is an outline, the picture is cropped around it and marks it.
func Screenshot(ctx context.Context, tab driver.Tab, outline *protocol.Rect) (Picture, error) {
	picture, err := protocol.Screenshot.Call(ctx, tab, protocol.ScreenshotArgs{Outline: outline})
	return Picture(picture), err
}

// Decode returns the picture's pixels.
func (p Picture) Decode() (image.Image, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(p.Data))
	if err != nil {
		return nil, fmt.Errorf("the browser sent a broken picture: %w; take another", err)
	}
	return decoded, nil
}
