package mirror

import (
	"encoding/base64"
	"image"
	"image/color"
	"strings"
	"testing"

	"bridge/internal/browser/protocol"
)

// halves is a lossy WebP of 16 by 16 pixels: white on the left and black on the right.
var halves, _ = base64.StdEncoding.DecodeString("UklGRioAAABXRUJQVlA4IB4AAABQAQCdASoQABAAAIAIJaQABHQAAP60///+GCAAAAA=")

func TestAPatchChangesOnlyItsRectangle(t *testing.T) {
	red := color.RGBA{R: 255, A: 255}
	picture := image.NewRGBA(image.Rect(0, 0, 48, 48))
	picture.SetRGBA(31, 16, red)
	picture, err := applyPatch(protocol.Patch{Width: 48, Height: 48, Strips: []protocol.Strip{{X: 32, Y: 16, WebP: halves}, {X: 32, Y: 32, WebP: halves}}}, picture)
	if err != nil {
		t.Fatal(err)
	}
	white, black := color.RGBA{255, 255, 255, 255}, color.RGBA{A: 255}
	for at, want := range map[image.Point]color.RGBA{{31, 16}: red, {32, 15}: {}, {32, 16}: white, {47, 16}: black, {32, 47}: white} {
		if got := picture.RGBAAt(at.X, at.Y); got != want {
			t.Errorf("the pixel at %v is %v, want %v", at, got, want)
		}
	}
}

func TestABrokenPatchIsRefused(t *testing.T) {
	for name, broken := range map[string]protocol.Patch{
		"too large":     {Width: 1 << 20, Height: 1 << 20, Strips: []protocol.Strip{{X: 0, Y: 0, WebP: halves}}},
		"past the edge": {Width: 48, Height: 48, Strips: []protocol.Strip{{X: 33, Y: 0, WebP: halves}}},
		"before it":     {Width: 48, Height: 48, Strips: []protocol.Strip{{X: 0, Y: -1, WebP: halves}}},
		"cut short":     {Width: 48, Height: 48, Strips: []protocol.Strip{{X: 0, Y: 0, WebP: halves[:24]}}},
	} {
		if _, err := applyPatch(broken, &image.RGBA{}); err == nil || !strings.Contains(err.Error(), "broken mirror frame") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
