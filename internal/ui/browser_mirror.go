package ui

import (
	"context"
	"image"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"bridge/internal/browser/lease"
	"bridge/internal/timing"
	"bridge/internal/ui/kit"
)

// mirror shows what the agent sees of a tab. Frames are made only while it is on show and its lease is active.
type mirror struct {
	ctx     context.Context
	service Service
	id      string
	content fyne.CanvasObject

	picture *canvas.Image
	frame   *image.RGBA
	message *kit.Text
	state   lease.State
	stop    context.CancelFunc
}

func newMirror(ctx context.Context, service Service, id string) *mirror {
	m := &mirror{
		ctx: ctx, service: service, id: id, stop: func() {}, message: kit.Hint("").Aligned(fyne.TextAlignCenter),
		picture: &canvas.Image{FillMode: canvas.ImageFillContain, ScaleMode: canvas.ImageScaleFastest},
	}
	m.content = kit.Column(6,
		kit.Grow(kit.Frame(kit.Sunken, kit.AtLeast(0, 120, container.NewStack(kit.Pad(6, 6, m.picture), container.NewCenter(kit.AtLeast(420, 0, m.message)))))),
		kit.Caption("Live mirror. Passwords, card numbers and codes are painted out, and nothing is recorded."),
	)
	return m
}

func (m *mirror) update(l lease.Info) {
	if l.State == m.state {
		return
	}
	m.state = l.State
	m.stop()
	if l.State != lease.Active {
		m.say("The mirror is off while no agent can see this tab.")
		return
	}
	m.say("Waiting for the first picture…")
	var ctx context.Context
	ctx, m.stop = context.WithCancel(m.ctx)
	go m.watch(ctx)
}

// watch starts again after a failure, since the agent works on whether or not the person sees it.
func (m *mirror) watch(ctx context.Context) {
	const retryAfter = 3 * time.Second
	for ctx.Err() == nil {
		if err := m.service.Mirror(ctx, m.id, func(frame *image.RGBA) { onUI(ctx, func() { m.paint(frame) }) }); err != nil {
			onUI(ctx, func() { m.say("The mirror stopped, and Bridge is starting it again. " + sentence(err.Error())) })
		}
		timing.Sleep(ctx, retryAfter)
	}
}

func (m *mirror) say(message string) {
	m.picture.Hide()
	m.message.Set(message)
	kit.Shown(m.message, true)
}

// paint copies the frame, which is the service's again once this returns.
func (m *mirror) paint(frame *image.RGBA) {
	if m.frame == nil {
		m.frame = &image.RGBA{}
	}
	m.frame.Pix, m.frame.Stride, m.frame.Rect = append(m.frame.Pix[:0], frame.Pix...), frame.Stride, frame.Rect
	m.picture.Image = m.frame
	kit.Shown(m.message, false)
	m.picture.Show()
	m.picture.Refresh()
}
