// Package screen is the power to see the desktop and to use its mouse and keyboard.
package screen

import (
	"image"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"bridge/internal/gate"
	"bridge/internal/machine"
	"bridge/internal/platform"
)

const offeredFor = 10 * time.Minute

// window is one that is on the screen, though others may cover it.
type window struct {
	bounds image.Rectangle
	pid    int
}

// desktop is one system's screen. Its coordinates are those of the screenshot library:
// they start at the top left corner of the main display.
type desktop interface {
	displays() ([]image.Rectangle, error)
	capture(image.Rectangle) (*image.RGBA, error)
	windows() ([]window, error)
	// focus returns the process whose window would get a key, or 0.
	focus() (int, error)
	move(image.Point) error
	// click presses and releases. count is 2 for the second click of a double one.
	click(at image.Point, b button, count int) error
	// scroll turns the wheel by one notch. Positive is right, or down.
	scroll(image.Point) error
	// press presses and releases, so that no key is down between two events.
	press(chord) error
	write(rune) error
	close()
}

// Power carries out the screen actions of one service.
type Power struct {
	// asking reports whether any request waits for the owner.
	asking func() bool
	// leasing reports whether a process is a browser that has a leased tab.
	leasing func(pid int) bool
	open    func() (desktop, error)
	// turn keeps the events of two calls apart.
	turn sync.Mutex
}

// New returns the power. leasing reports whether a process is a browser that has a leased tab.
func New(g *gate.Gate, leasing func(pid int) bool) *Power {
	return &Power{asking: func() bool { return len(g.Prompts()) > 0 }, leasing: leasing, open: openDesktop}
}

// Actions declares the screen actions. A nil power can list them, but not run them.
func (p *Power) Actions() []gate.Action {
	return []gate.Action{
		gate.Declare("machine_screenshot", "Take a picture of a display. For web pages, prefer the browser tools.", gate.Reads, p.planScreenshot),
		gate.Declare("machine_input", "Use the desktop's mouse or keyboard. x and y are pixels of machine_screenshot's picture.", gate.Destroys, p.planInput),
	}
}

// use runs work on one thread, since Windows keeps a thread's idea of a pixel.
func (p *Power) use(work func(desktop) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d, err := p.open()
	if err != nil {
		return err
	}
	defer d.close()
	return work(d)
}

// question asks about one request, and offers the like of it for a while.
func question(kind, label, warning string, details ...gate.Detail) *gate.Question {
	return &gate.Question{
		Warning: warning, Details: details,
		Offers:    []gate.Offer{{ID: "minutes", Label: "Allow this for 10 minutes", Grant: &gate.GrantSpec{Kind: kind, Label: label, For: offeredFor}}},
		CoveredBy: func(grant gate.Grant) bool { return grant.Kind == kind || machine.IsFullAccess(grant) },
	}
}

// isBridge also knows the tray of another state folder, whose prompts are no less the owner's.
func isBridge(pid int) bool {
	return pid == os.Getpid() || pid > 0 && strings.HasPrefix(platform.ProgramName(pid), "bridge-tray")
}
