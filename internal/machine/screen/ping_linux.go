package screen

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const pingTimeout = 3 * time.Second

func (x *x11) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(x.conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return xproto.AtomNone
	}
	return reply.Atom
}

// numbers reads a window's property that is a list of 32-bit values.
func (x *x11) numbers(w xproto.Window, name xproto.Atom) (values []uint32) {
	property, err := xproto.GetProperty(x.conn, false, w, name, xproto.AtomAny, 0, 64).Reply()
	if err != nil || property.Format != 32 {
		return nil
	}
	for value := range slices.Chunk(property.Value, 4) {
		values = append(values, xgb.Get32(value))
	}
	return values
}

// waitForProgram waits until the active program has read all that it was sent, if it is one that answers pings.
func (x *x11) waitForProgram() {
	protocols, ping := x.atom("WM_PROTOCOLS"), uint32(x.atom("_NET_WM_PING"))
	active := x.numbers(x.root, x.atom("_NET_ACTIVE_WINDOW"))
	if len(active) == 0 || !slices.Contains(x.numbers(xproto.Window(active[0]), protocols), ping) {
		return
	}
	// The answer goes to the root window.
	xproto.ChangeWindowAttributes(x.conn, x.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify})
	w, deadline := xproto.Window(active[0]), time.Now().Add(pingTimeout)
	// Chromium reads the keyboard map on a second connection, which has had its turn by the second answer.
	for range 2 {
		stamp := rand.Uint32() //nolint:gosec // it only pairs an answer with its ping
		message := xproto.ClientMessageEvent{Format: 32, Window: w, Type: protocols, Data: xproto.ClientMessageDataUnionData32New([]uint32{ping, stamp, active[0], 0, 0})}
		if xproto.SendEventChecked(x.conn, false, w, xproto.EventMaskNoEvent, string(message.Bytes())).Check() != nil {
			return
		}
		x.awaitAnswer(stamp, deadline)
	}
}

func (x *x11) awaitAnswer(stamp uint32, deadline time.Time) {
	for time.Now().Before(deadline) {
		event, _ := x.conn.PollForEvent()
		if answer, ok := event.(xproto.ClientMessageEvent); ok && answer.Data.Data32[1] == stamp {
			return
		} else if event == nil {
			time.Sleep(time.Millisecond)
		}
	}
}
