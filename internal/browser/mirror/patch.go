package mirror

import (
	"bytes"
	"errors"
	"fmt"
	"image"

	"golang.org/x/image/webp"
	"golang.org/x/sync/errgroup"

	"bridge/internal/browser/protocol"
)

// maxSide is well above any picture that the extension makes.
const maxSide = 4096

// applyPatch draws a patch on picture, or on a new one if the size has changed.
func applyPatch(p protocol.Patch, picture *image.RGBA) (*image.RGBA, error) {
	if min(p.Width, p.Height) <= 0 || max(p.Width, p.Height) > maxSide {
		return nil, broken(fmt.Errorf("its size is %d by %d", p.Width, p.Height))
	}
	if whole := image.Rect(0, 0, p.Width, p.Height); picture.Rect != whole {
		picture = image.NewRGBA(whole)
	}
	var drawing errgroup.Group
	for _, strip := range p.Strips {
		drawing.Go(func() error { return drawStrip(strip, picture) })
	}
	if err := drawing.Wait(); err != nil {
		return nil, broken(err)
	}
	return picture, nil
}

func broken(cause error) error {
	return fmt.Errorf("the browser sent a broken mirror frame: %w; open the mirror again", cause)
}

func drawStrip(s protocol.Strip, picture *image.RGBA) error {
	header, err := webp.DecodeConfig(bytes.NewReader(s.WebP))
	if err != nil {
		return err
	}
	if min(s.X, s.Y) < 0 || header.Width > picture.Rect.Dx()-s.X || header.Height > picture.Rect.Dy()-s.Y {
		return errors.New("it does not fit its picture")
	}
	decoded, err := webp.Decode(bytes.NewReader(s.WebP))
	if err != nil {
		return err
	}
	part, ok := decoded.(*image.YCbCr)
	if !ok || part.Rect.Size() != image.Pt(header.Width, header.Height) {
		return errors.New("it is not a plain lossy WebP")
	}
	for y := range header.Height {
		convertRow(picture.Pix[picture.PixOffset(s.X, s.Y+y):], part, y)
	}
	return nil
}

// convertRow turns BT.601 video levels, where white is 235, into RGBA. The image package would
// read them as full range, and show white as grey.
func convertRow(out []byte, from *image.YCbCr, y int) {
	luma := from.Y[y*from.YStride:][:from.Rect.Dx()]
	blue, red := from.Cb[y/2*from.CStride:], from.Cr[y/2*from.CStride:]
	for x, level := range luma {
		l, u, v := 298*(int32(level)-16)+128, int32(blue[x/2])-128, int32(red[x/2])-128
		pixel := out[4*x : 4*x+4 : 4*x+4]
		pixel[0], pixel[1], pixel[2], pixel[3] = clamp(l+409*v), clamp(l-100*u-208*v), clamp(l+516*u), 0xff
	}
}

func clamp(scaled int32) byte { return byte(min(max(scaled>>8, 0), 0xff)) }
