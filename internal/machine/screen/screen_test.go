package screen

import (
	"errors"
	"image"
	"os"
	"runtime"
	"strings"
	"testing"

	"bridge/internal/gate"
)

// twoDisplays has a large display to the left of the main one, and notes its input.
type twoDisplays struct {
	desktop
	shown   []window
	focused int
	pointer image.Point
	written string
}

func (*twoDisplays) displays() ([]image.Rectangle, error) {
	return []image.Rectangle{image.Rect(0, 0, 1024, 768), image.Rect(-3840, -200, 0, 1960)}, nil
}

func (*twoDisplays) capture(bounds image.Rectangle) (*image.RGBA, error) {
	return image.NewRGBA(image.Rectangle{Max: bounds.Size()}), nil
}

func (d *twoDisplays) windows() ([]window, error) { return d.shown, nil }
func (d *twoDisplays) focus() (int, error)        { return d.focused, nil }
func (d *twoDisplays) move(to image.Point) error  { d.pointer = to; return nil }
func (d *twoDisplays) write(char rune) error      { d.written += string(char); return nil }
func (*twoDisplays) close()                       {}

func (d *twoDisplays) power(asking func() bool) *Power {
	return &Power{asking: asking, leasing: func(int) bool { return false }, open: func() (desktop, error) { return d, nil }}
}

func run(t *testing.T, p *Power, in input) error {
	request, err := p.planInput(t.Context(), nil, in)
	if err == nil {
		_, err = request.Run(t.Context(), gate.Consent{})
	}
	return err
}

func TestASecondDisplayIsMappedBothWays(t *testing.T) {
	d := &twoDisplays{shown: []window{{image.Rect(-300, -200, 0, 100), os.Getpid()}}}
	p := d.power(func() bool { return false })
	move := func(x, y int) error { return run(t, p, input{Action: "move", Display: 2, X: &x, Y: &y}) }
	if err := move(1279, 719); err != nil || d.pointer != image.Pt(-2, 1959-1) {
		t.Errorf("the last pixel led to %v, %v", d.pointer, err)
	}
	if err := move(1280, 0); !errors.Is(err, gate.ErrInput) {
		t.Errorf("a point past the picture gave %v", err)
	}
	if err := move(1200, 50); !errors.Is(err, errOver) {
		t.Errorf("a point on Bridge's window gave %v", err)
	}
	picture, err := p.shoot(t.Context(), d, image.Rect(-3840, -200, 0, 1960))
	if err != nil || picture.At(3540, 299) != cover.C || picture.At(3539, 299) == cover.C {
		t.Errorf("the cover is not where the window is (%v)", err)
	}
}

func TestTypingStopsHalfway(t *testing.T) {
	for cause, interrupt := range map[error]func(*twoDisplays) bool{
		errAsking:  func(d *twoDisplays) bool { return len(d.written) == 2 },
		errFocused: func(d *twoDisplays) bool { d.focused = len(d.written) * os.Getpid(); return false },
	} {
		d := &twoDisplays{}
		err := run(t, d.power(func() bool { return interrupt(d) }), input{Action: "type", Text: "abcd"})
		if !errors.Is(err, cause) || d.written != "ab" || !strings.Contains(err.Error(), "2 of 4") {
			t.Errorf("typed %q and gave %v, want two letters and %v", d.written, err, cause)
		}
	}
}

func TestAnEventThatHadToWaitIsCheckedAgain(t *testing.T) {
	for _, opens := range []bool{false, true} {
		d, tries := &twoDisplays{}, 0
		err := d.power(func() bool { return opens && tries > 0 }).send(t.Context(), d, nil, func(d desktop) error {
			if tries++; tries == 1 {
				return errRemapped
			}
			return d.write('é')
		})
		if opens != errors.Is(err, errAsking) || opens != (d.written == "") {
			t.Errorf("a prompt opens: %t; typed %q and gave %v", opens, d.written, err)
		}
	}
}

func TestTheRecordNamesOnlyKeysThatWriteNothing(t *testing.T) {
	for keys, named := range map[string]bool{"Control+S": true, "ctrl++": true, "F12": true, "ArrowUp": true, "Q": false, "Shift+7": false, "Control+Alt+Q": false} {
		if g, err := pressing(keys); err != nil || strings.Contains(g.summary, keys) != named {
			t.Errorf("%s is recorded as %q (%v)", keys, g.summary, err)
		}
	}
	for _, keys := range []string{"", "plum", "Control+", "F13", "Hyper+A"} {
		if _, err := pressing(keys); !errors.Is(err, errKeys) {
			t.Errorf("%q gave %v", keys, err)
		}
	}
}

func TestNoUsableDisplayIsExplained(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has Wayland, and sessions with no display")
	}
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	for session, want := range map[string]string{"wayland": "Wayland", "tty": "no display"} {
		t.Setenv("XDG_SESSION_TYPE", session)
		if _, err := openDesktop(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("in a %s session: %v", session, err)
		}
	}
}
