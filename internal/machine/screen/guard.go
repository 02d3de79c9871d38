package screen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"
)

const (
	// closeTime is how long the dialog that allowed a call may take to leave the screen.
	closeTime  = 3 * time.Second
	closeCheck = 50 * time.Millisecond
	// settleTime lets a window manager act on one call, as by moving the focus, before the next is checked.
	settleTime = 100 * time.Millisecond
	// mostRemaps is more than the keys of one chord.
	mostRemaps = 8
)

var (
	errAsking  = errors.New("a request is waiting for the owner, and the desktop takes no input until they have answered; try again then")
	errOver    = errors.New("that point is on one of Bridge's own windows, which take no input from agents; ask the owner to close or move it")
	errFocused = errors.New("one of Bridge's own windows has the focus, and they take no input from agents; ask the owner to close it or click elsewhere")
)

// errRemapped comes from an event that was not sent, because a spare key first had to be remapped for it.
var errRemapped = errors.New("the keyboard has too few spare keys for that; write the text to a file instead")

// perform sends a gesture's events, each only if it cannot reach Bridge.
func (p *Power) perform(ctx context.Context, g gesture, asked bool) error {
	p.turn.Lock()
	defer p.turn.Unlock()
	return p.use(func(d desktop) error {
		for waited := time.Duration(0); asked && waited < closeTime && ctx.Err() == nil; waited += closeCheck {
			if err := p.check(d, g.at); !errors.Is(err, errOver) && !errors.Is(err, errFocused) {
				break
			}
			time.Sleep(closeCheck)
		}
		if asked {
			time.Sleep(settleTime)
		}
		defer time.Sleep(settleTime)
		for sent, event := range g.events {
			if err := p.send(ctx, d, g.at, event); err != nil && sent > 0 {
				return fmt.Errorf("stopped after %d of %d events: %w", sent, len(g.events), err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

// send checks again after each wait, since a prompt may have opened meanwhile.
func (p *Power) send(ctx context.Context, d desktop, at *image.Point, event func(desktop) error) (err error) {
	for range mostRemaps {
		if err = cmp.Or(context.Cause(ctx), p.check(d, at)); err == nil {
			err = event(d)
		}
		if !errors.Is(err, errRemapped) {
			break
		}
	}
	return err
}

// check looks at the prompts last, which leaves the least time for one to open before the event.
func (p *Power) check(d desktop, at *image.Point) error {
	reach := reachesBridge(d, at)
	if p.asking() {
		return errAsking
	}
	return reach
}

func reachesBridge(d desktop, at *image.Point) error {
	if at != nil {
		windows, err := d.windows()
		if err != nil {
			return err
		}
		// A covered window counts too, since it can come to the front at any moment.
		for _, w := range windows {
			if at.In(w.bounds) && isBridge(w.pid) {
				return errOver
			}
		}
	}
	focused, err := d.focus()
	if err == nil && isBridge(focused) {
		return errFocused
	}
	return err
}
