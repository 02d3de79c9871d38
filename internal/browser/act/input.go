package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
)

func (r *run) arming(t *target) protocol.Arming {
	return protocol.Arming{
		Target: protocol.Target{Locator: t.locator, Via: t.via}, Stamp: t.facts.Stamp,
		MaySubmit: r.maySubmit, AsShown: r.asShown, Chooser: r.opensChooser,
	}
}

// point clicks a target, or with no clicks moves the pointer onto it.
func (r *run) point(ctx context.Context, t *target, clicks int) error {
	err := r.pointOnce(ctx, t, clicks)
	// Moving the pointer can itself shift the page, as when a menu closes. The input was stopped, so aim again.
	if errors.Is(err, errStopped) {
		err = r.pointOnce(ctx, t, clicks)
	}
	return err
}

func (r *run) pointOnce(ctx context.Context, t *target, clicks int) error {
	at := t.spot
	if !r.armed {
		armed, err := protocol.ArmPointer.Call(ctx, r.page.tab, t.frame(), r.arming(t))
		if err != nil {
			return t.refuse(err)
		}
		at = cmp.Or(armed, &protocol.Spot{})
	}
	r.armed = false
	inTop, err := r.page.toTop(ctx, t, *at)
	if err != nil {
		_, _ = protocol.Disarm.Call(ctx, r.page.tab, t.frame(), protocol.None{})
		return err
	}
	return r.input(ctx, t, mouseInput(inTop, clicks), func() error {
		return runOp(ctx, r, t, protocol.Point, protocol.PointArgs{Arming: r.arming(t), Clicks: clicks}, nil)
	})
}

// keys focuses a target and sends it keyboard input. fallback does the same without the debugger.
func (r *run) keys(ctx context.Context, t *target, in input, args protocol.KeyArming, fallback func() error) error {
	if r.armed {
		r.armed = false
		// If the target could not be readied nothing was typed, and arming it in the usual way says why.
		if err := r.input(ctx, t, in.withStartMark(), fallback); !errors.Is(err, errStopped) {
			return err
		}
	}
	if _, err := protocol.ArmKeys.Call(ctx, r.page.tab, t.frame(), args); err != nil {
		return t.refuse(err)
	}
	return r.input(ctx, t, in, fallback)
}

// input sends trusted events to an armed target, or without the debugger calls fallback.
func (r *run) input(ctx context.Context, t *target, in input, fallback func() error) error {
	since := r.page.activity.begin()
	got := r.deliver(ctx, t, in)
	if errors.Is(got.sent, driver.ErrNoDebugger) {
		r.note(fmt.Sprintf("The browser's debugger is unavailable (%v), so this was a semantic DOM action, not trusted input. Some pages ignore those.", got.sent))
		return fallback()
	}
	return r.checkOutcome(ctx, t, since, in.marked, got)
}

// runOp has the page script act on a target itself. reply is nil if op has none.
func runOp[Args, Reply any](ctx context.Context, r *run, t *target, op protocol.PageOp[Args, Reply], args Args, reply *Reply) error {
	since := r.page.activity.begin()
	err := op.Update(ctx, r.page.tab, t.frame(), args, reply)
	if refusedByPage(err) {
		return t.refuse(err)
	}
	return r.checkOutcome(ctx, t, since, true, r.page.fetchOutcome(ctx, t, err))
}
