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
)

// Picture is an encoded image. Its longer side has at most 1,568 pixels.
type Picture struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Screenshot takes a picture of the tab's viewport. The tab may be in the background.
// Unless outline is empty, the picture is cropped around it and marks it. It is in CSS pixels of the top viewport.
func Screenshot(ctx context.Context, tab driver.Tab, outline image.Rectangle) (Picture, error) {
	args := map[string]any{}
	if !outline.Empty() {
		args["outline"] = map[string]int{"left": outline.Min.X, "top": outline.Min.Y, "right": outline.Max.X, "bottom": outline.Max.Y}
	}
	var picture Picture
	err := tab.Call(ctx, "screenshot", args, &picture)
	return picture, err
}

// Decode returns the picture's pixels.
func (p Picture) Decode() (image.Image, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(p.Data))
	if err != nil {
		return nil, fmt.Errorf("the browser sent a broken picture: %w; take another", err)
	}
	return decoded, nil
}
