package screen

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xinerama"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// x11 is a connection to the X server.
type x11 struct {
	library
	conn    *xgb.Conn
	root    xproto.Window
	pidName xproto.Atom
	// origin is the main display's corner in the root window.
	origin   image.Point
	keys     *keymap
	borrowed bool
}

// The library logs each connection that needs no authority file, and its setup writes to shared tables.
var (
	silence    = sync.OnceFunc(func() { xgb.Logger.SetOutput(io.Discard) })
	connecting sync.Mutex
)

func openDesktop() (desktop, error) {
	switch {
	// XWayland would show, and reach, only some of the windows.
	case os.Getenv("WAYLAND_DISPLAY") != "" || os.Getenv("XDG_SESSION_TYPE") == "wayland":
		return nil, errors.New("this is a Wayland session, where Bridge cannot find windows or send input; use the browser tools, or ask the owner to log in to an X11 session")
	case os.Getenv("DISPLAY") == "":
		return nil, errors.New("Bridge runs with no display; use the other tools, or ask the owner to start it in a desktop session")
	}
	return connect()
}

func connect() (*x11, error) {
	silence()
	conn, err := xgb.NewConn()
	if err != nil {
		return nil, fmt.Errorf("open the display: %w; ask the owner to start Bridge in their desktop session", err)
	}
	connecting.Lock()
	x := &x11{conn: conn, root: xproto.Setup(conn).DefaultScreen(conn).Root}
	if err := x.prepare(); err != nil {
		x.close()
		return nil, fmt.Errorf("prepare the display: %w; the X server needs its XTEST and XINERAMA extensions", err)
	}
	return x, nil
}

func (x *x11) prepare() error {
	if err := errors.Join(xtest.Init(x.conn), xinerama.Init(x.conn)); err != nil {
		return err
	}
	// Without it, Bridge could not tell its own windows.
	if x.pidName = x.atom("_NET_WM_PID"); x.pidName == xproto.AtomNone {
		return errors.New("it gave no name for _NET_WM_PID")
	}
	screens, err := xinerama.QueryScreens(x.conn).Reply()
	if err == nil && len(screens.ScreenInfo) > 0 {
		x.origin = image.Pt(int(screens.ScreenInfo[0].XOrg), int(screens.ScreenInfo[0].YOrg))
	}
	return err
}

func (x *x11) close() {
	if x.borrowed {
		time.AfterFunc(remapTime, resetSpareKeys)
	}
	x.conn.Close()
	connecting.Unlock()
}

// windows takes the root's children, so that a window includes the frame around it.
func (x *x11) windows() ([]window, error) {
	tree, err := xproto.QueryTree(x.conn, x.root).Reply()
	if err != nil {
		return nil, err
	}
	var shown []window
	for _, child := range tree.Children {
		// These fail for a window that has just gone.
		state, err := xproto.GetWindowAttributes(x.conn, child).Reply()
		if err != nil || state.MapState != xproto.MapStateViewable {
			continue
		}
		if at, err := xproto.GetGeometry(x.conn, xproto.Drawable(child)).Reply(); err == nil {
			border := 2 * int(at.BorderWidth)
			bounds := image.Rect(0, 0, int(at.Width)+border, int(at.Height)+border).Add(image.Pt(int(at.X), int(at.Y)))
			shown = append(shown, window{bounds.Sub(x.origin), x.owner(child)})
		}
	}
	return shown, nil
}

// owner returns the process of the innermost window in w that names one, since a frame may name the window manager.
func (x *x11) owner(w xproto.Window) int {
	if tree, err := xproto.QueryTree(x.conn, w).Reply(); err == nil {
		for _, child := range tree.Children {
			if pid := x.owner(child); pid != 0 {
				return pid
			}
		}
	}
	if pid := x.numbers(w, x.pidName); len(pid) > 0 {
		return int(pid[0])
	}
	return 0
}

func (x *x11) focus() (int, error) {
	focus, err := xproto.GetInputFocus(x.conn).Reply()
	if err != nil {
		return 0, err
	}
	w := focus.Focus
	// With no window manager, keys follow the pointer.
	if w == xproto.InputFocusPointerRoot || w == x.root {
		pointer, err := xproto.QueryPointer(x.conn, x.root).Reply()
		if err != nil {
			return 0, err
		}
		w = pointer.Child
	}
	return x.owner(w), nil
}

func (x *x11) fake(kind, detail byte, at image.Point) error {
	return xtest.FakeInputChecked(x.conn, kind, detail, 0, x.root, int16(at.X), int16(at.Y), 0).Check()
}

func (x *x11) move(to image.Point) error { return x.fake(xproto.MotionNotify, 0, to.Add(x.origin)) }

func (x *x11) tapButton(number byte) error {
	return errors.Join(x.fake(xproto.ButtonPress, number, image.Point{}), x.fake(xproto.ButtonRelease, number, image.Point{}))
}

func (x *x11) click(_ image.Point, b button, _ int) error { return x.tapButton(byte(b) + 1) }

func (x *x11) scroll(notch image.Point) error {
	return x.tapButton(map[image.Point]byte{{Y: -1}: 4, {Y: 1}: 5, {X: -1}: 6, {X: 1}: 7}[notch])
}
