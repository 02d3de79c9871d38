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

// Options say what to add to a screenshot.
type Options struct {
	// Outline, unless empty, is a rectangle to mark and to crop the picture around, in CSS pixels of the top viewport.
	Outline image.Rectangle
}

// Picture is an encoded image. Its longer side has at most 1,568 pixels.
type Picture struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Screenshot takes a picture of the tab's viewport. The tab may be in the background.
func Screenshot(ctx context.Context, tab driver.Tab, options Options) (Picture, error) {
	args := map[string]any{}
	if box := options.Outline; !box.Empty() {
		args["outline"] = map[string]int{"left": box.Min.X, "top": box.Min.Y, "right": box.Max.X, "bottom": box.Max.Y}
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
