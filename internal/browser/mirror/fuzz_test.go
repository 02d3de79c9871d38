package mirror

import (
	"bytes"
	"image"
	"math"
	"testing"

	"golang.org/x/image/webp"

	"bridge/internal/browser/protocol"
)

// A strip that is taken covers its own rectangle, and no more.
func FuzzPatch(f *testing.F) {
	f.Add(halves, 32, 16)
	f.Add(halves, math.MaxInt, 0)
	f.Add(halves[:24], 0, 0)
	f.Fuzz(func(t *testing.T, webP []byte, x, y int) {
		picture, err := applyPatch(protocol.Patch{Width: 48, Height: 47, Strips: []protocol.Strip{{X: x, Y: y, WebP: webP}}}, &image.RGBA{})
		if err != nil {
			return
		}
		header, _ := webp.DecodeConfig(bytes.NewReader(webP))
		for i := range 48 * 47 {
			at := image.Pt(i%48, i/48)
			if (picture.RGBAAt(at.X, at.Y).A == 255) != at.In(image.Rect(x, y, x+header.Width, y+header.Height)) {
				t.Fatalf("a strip of %d by %d at %d,%d left %v at %v", header.Width, header.Height, x, y, picture.RGBAAt(at.X, at.Y), at)
			}
		}
	})
}
