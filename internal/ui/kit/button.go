package kit

import (
	"image/color"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Look is how much a button stands out.
type Look int

// The looks.
const (
	Plain Look = iota
	Primary
	Danger
	// Quiet and Chosen are the entries of a list to choose from.
	Quiet
	Chosen
)

// Button differs from Fyne's in that its focus is plain to see, Enter presses it, its label can wrap,
// and it can be held inert for a moment.
type Button struct {
	widget.DisableableWidget
	Label *Text

	look             Look
	content          fyne.CanvasObject
	press            func()
	hovered, focused bool

	hold time.Duration
	// holds counts calls of Hold, so that only the last one's timer ends it.
	holds int
	held  bool
	// downWhileHeld is set when the mouse went down during a hold; its release must not count either.
	downWhileHeld bool
}

// NewButton returns a button with a one-line label.
func NewButton(look Look, label string, press func()) *Button {
	text := Body(label).Bold().Unwrapped().Aligned(fyne.TextAlignCenter)
	return NewTile(look, text, text, press)
}

// NewTile returns a button with any content. The label, which is part of that content, takes the button's colour.
func NewTile(look Look, label *Text, content fyne.CanvasObject, press func()) *Button {
	b := &Button{Label: label, look: look, content: content, press: press}
	b.ExtendBaseWidget(b)
	return b
}

// SetLook changes how the button stands out.
func (b *Button) SetLook(look Look) {
	if look != b.look {
		b.look = look
		b.Refresh()
	}
}

// Hold makes the button ignore input for a while, so that a click or key meant for something else cannot press it.
// Such input starts the wait again, so a run of clicks never gets through.
func (b *Button) Hold(wait time.Duration) {
	b.holds++
	b.hold, b.held, b.downWhileHeld = wait, true, true
	b.Refresh()
	this := b.holds
	time.AfterFunc(wait, func() {
		fyne.Do(func() {
			if this == b.holds {
				b.held = false
				b.Refresh()
			}
		})
	})
}

func (b *Button) activate() {
	switch {
	case b.held:
		b.Hold(b.hold)
	case !b.Disabled():
		b.press()
	}
}

// Tapped implements fyne.Tappable.
func (b *Button) Tapped(*fyne.PointEvent) {
	if b.held || !b.downWhileHeld {
		b.activate()
	}
}

// MouseDown implements desktop.Mouseable.
func (b *Button) MouseDown(*desktop.MouseEvent) { b.downWhileHeld = b.held }

// MouseUp implements desktop.Mouseable.
func (*Button) MouseUp(*desktop.MouseEvent) {}

// MouseIn implements desktop.Hoverable.
func (b *Button) MouseIn(*desktop.MouseEvent) { b.hovered = true; b.Refresh() }

// MouseMoved implements desktop.Hoverable.
func (*Button) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (b *Button) MouseOut() { b.hovered = false; b.Refresh() }

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() { b.focused = true; b.Refresh() }

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() { b.focused = false; b.Refresh() }

// TypedRune implements fyne.Focusable.
func (*Button) TypedRune(rune) {}

// TypedKey presses the button on Space and Enter, and leaves other keys to its window.
func (b *Button) TypedKey(key *fyne.KeyEvent) {
	driver := fyne.CurrentApp().Driver()
	// Fyne leaves the focus on a button that has been taken off the screen; such a button has no position.
	if driver.AbsolutePositionForObject(b).IsZero() {
		return
	}
	if key.Name == fyne.KeySpace || key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter {
		b.activate()
	} else if typed := driver.CanvasForObject(b).OnTypedKey(); typed != nil {
		typed(key)
	}
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	face, glow := &canvas.Rectangle{CornerRadius: 7, StrokeWidth: 1}, &canvas.Rectangle{CornerRadius: 7}
	ring := &canvas.Rectangle{CornerRadius: 9, StrokeWidth: 2, FillColor: color.Transparent}
	paint := func() {
		var ink fyne.ThemeColorName
		face.FillColor, face.StrokeColor, ink = b.colours()
		b.Label.In(ink)
		glow.FillColor, ring.StrokeColor = theme.Color(theme.ColorNameHover), theme.Color(Accent)
		glow.Hidden, ring.Hidden = !b.hovered || b.held || b.Disabled(), !b.focused
	}
	paint()
	return repainting{widget.NewSimpleRenderer(container.NewStack(face, glow, Pad(-3, -3, ring), Pad(7, 14, b.content))), paint}
}

func (b *Button) colours() (fill, edge color.Color, ink fyne.ThemeColorName) {
	switch {
	case b.held || b.Disabled():
		return theme.Color(theme.ColorNameDisabledButton), theme.Color(Outline), theme.ColorNameDisabled
	case b.look == Primary:
		return theme.Color(Accent), theme.Color(Accent), theme.ColorNameForegroundOnPrimary
	case b.look == Quiet:
		return color.Transparent, color.Transparent, Ink
	case b.look == Chosen:
		return tint(Accent), color.Transparent, Accent
	case b.look == Danger:
		ink = Bad
	default:
		ink = Ink
	}
	return theme.Color(theme.ColorNameButton), theme.Color(theme.ColorNameInputBorder), ink
}
