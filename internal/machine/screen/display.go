package screen

import (
	"cmp"
	"errors"
	"image"

	"github.com/kbinani/screenshot"

	"bridge/internal/gate"
)

// longestSide keeps a picture below the size at which models shrink it, which would shift their coordinates.
const longestSide = 1280

// library is the part of a desktop that is the same on every system.
type library struct{}

func (library) displays() ([]image.Rectangle, error) {
	all := make([]image.Rectangle, screenshot.NumActiveDisplays())
	for i := range all {
		all[i] = screenshot.GetDisplayBounds(i)
	}
	if len(all) == 0 {
		return nil, errors.New("Bridge sees no display; run bridge-tray in a desktop session")
	}
	return all, nil
}

func (library) capture(bounds image.Rectangle) (*image.RGBA, error) {
	return screenshot.CaptureRect(bounds)
}

// display is one of count displays. Its picture's size follows from its bounds alone.
type display struct {
	number, count int
	bounds        image.Rectangle
}

// findDisplay counts from 1, and takes 0 for the first.
func findDisplay(d desktop, number int) (display, error) {
	all, err := d.displays()
	if err != nil {
		return display{}, err
	}
	if number = cmp.Or(number, 1); number < 1 || number > len(all) {
		return display{}, gate.BadInput("there is no display %d; choose from 1 to %d", number, len(all))
	}
	return display{number, len(all), all[number-1]}, nil
}

func (d display) picture() image.Rectangle {
	size := d.bounds.Size()
	if longest := max(size.X, size.Y); longest > longestSide {
		size = size.Mul(longestSide).Div(longest)
	}
	return image.Rectangle{Max: size}
}

// locate maps the middle of one of the picture's pixels back to the desktop.
func (d display) locate(at image.Point) (image.Point, error) {
	picture := d.picture()
	if !at.In(picture) {
		return at, gate.BadInput("that point is outside the picture of display %d; x is below %d, and y below %d", d.number, picture.Dx(), picture.Dy())
	}
	scale := func(value, from, to int) int { return (2*value + 1) * to / (2 * from) }
	return d.bounds.Min.Add(image.Pt(scale(at.X, picture.Dx(), d.bounds.Dx()), scale(at.Y, picture.Dy(), d.bounds.Dy()))), nil
}
