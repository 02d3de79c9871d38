package act

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"time"

	"bridge/internal/browser/protocol"
)

const (
	// A prompt without its picture is better than a late prompt.
	pictureLimit = 3 * time.Second
	outlineLimit = 500 * time.Millisecond
)

// Picture shows the page with the plan's riskiest target outlined. It is nil if none can be had.
func (p *Plan) Picture(ctx context.Context) image.Image {
	ctx, cancel := context.WithTimeout(ctx, pictureLimit)
	defer cancel()
	picture, _ := withLock(ctx, p.page, func() (image.Image, error) {
		return p.page.picture(ctx, p.page.outline(ctx, p.riskiest().target)), nil
	})
	return picture
}

// pictureAfter shows the page after an action. If another call is using the page by then, the target goes without its outline.
func (p *Page) pictureAfter(ctx context.Context, t *target) image.Image {
	ctx, cancel := context.WithTimeout(ctx, pictureLimit)
	defer cancel()
	looking, stop := context.WithTimeout(ctx, outlineLimit)
	defer stop()
	outline, _ := withLock(looking, p, func() (*protocol.Rect, error) { return p.outline(looking, t), nil })
	return p.picture(ctx, outline)
}

func (p *Page) picture(ctx context.Context, outline *protocol.Rect) image.Image {
	shot, err := protocol.Screenshot.Call(ctx, p.tab, protocol.ScreenshotArgs{Outline: outline})
	if err != nil {
		return nil
	}
	picture, _ := jpeg.Decode(bytes.NewReader(shot.Data))
	return picture
}

func (p *Page) outline(ctx context.Context, t *target) *protocol.Rect {
	if t != nil && t.facts.Tag != "body" {
		if seen, err := p.look(ctx, *t, protocol.ViaField); err == nil && seen.spot != nil {
			if at, err := p.toTop(ctx, seen, *seen.spot); err == nil {
				return &at.Box
			}
		}
	}
	return nil
}
