package act

import (
	"context"
	"image"
	"time"

	"bridge/internal/browser/mirror"
	"bridge/internal/browser/protocol"
)

// A prompt without its picture is better than a late prompt.
const pictureLimit = 3 * time.Second

// Picture shows the page with the plan's riskiest target outlined. It is nil if none can be had.
func (p *Plan) Picture(ctx context.Context) image.Image {
	ctx, cancel := context.WithTimeout(ctx, pictureLimit)
	defer cancel()
	picture, _ := withLock(ctx, p.page, func() (image.Image, error) {
		shot, err := mirror.Screenshot(ctx, p.page.tab, p.outline(ctx))
		if err != nil {
			return nil, err
		}
		return shot.Decode()
	})
	return picture
}

func (p *Plan) outline(ctx context.Context) *protocol.Rect {
	if t := p.riskiest().target; t != nil && t.facts.Tag != "body" {
		if seen, err := p.page.look(ctx, *t, protocol.ViaField); err == nil && seen.spot != nil {
			if at, err := p.page.toTop(ctx, seen, *seen.spot); err == nil {
				return &at.Box
			}
		}
	}
	return nil
}
