package act

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"bridge/internal/browser/driver"
)

// arming is the arguments of an operation that checks the target a last time and starts to watch it.
func (r *run) arming(t *target, more map[string]any) map[string]any {
	args := map[string]any{"ref": t.aiming.Ref, "means": t.aiming.Means, "stamp": t.facts.Stamp, "maySubmit": r.maySubmit}
	if r.asShown {
		args["asShown"] = true
	}
	if r.opensChooser {
		args["chooser"] = true
	}
	if t.aiming.Option != nil {
		args["option"] = *t.aiming.Option
	}
	maps.Copy(args, more)
	return args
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
		at = &spot{}
		if err := r.page.tab.Page(ctx, t.frame(), "arm.pointer", r.arming(t, nil), at); err != nil {
			return t.refuse(err)
		}
	}
	r.armed = false
	inTop, err := r.page.toTop(ctx, t, *at)
	if err != nil {
		_ = r.page.tab.Page(ctx, t.frame(), "watch.end", nil, nil)
		return err
	}
	return r.input(ctx, t, mouseInput(inTop, clicks), "do.pointer", map[string]any{"clicks": clicks})
}

// keys focuses a target and sends it keyboard input. op does the same without the debugger.
func (r *run) keys(ctx context.Context, t *target, in input, op string, args map[string]any) error {
	if r.armed {
		r.armed = false
		// If the target could not be readied nothing was typed, and arming it in the usual way says why.
		if err := r.input(ctx, t, in.withStartMark(), op, args); !errors.Is(err, errStopped) {
			return err
		}
	}
	if err := r.page.tab.Page(ctx, t.frame(), "arm.keys", r.arming(t, args), nil); err != nil {
		return t.refuse(err)
	}
	return r.input(ctx, t, in, op, args)
}

// input sends trusted events to an armed target, or failing that has the page script imitate them.
func (r *run) input(ctx context.Context, t *target, in input, op string, args map[string]any) error {
	since := r.page.activity.begin()
	got := r.deliver(ctx, t, in)
	if errors.Is(got.sent, driver.ErrNoDebugger) {
		r.note(fmt.Sprintf("The browser's debugger is unavailable (%v), so this was a semantic DOM action, not trusted input. Some pages ignore those.", got.sent))
		return r.direct(ctx, t, op, args, nil)
	}
	return r.conclude(ctx, t, since, in.marked, got)
}

// direct has the page script act on a target itself.
func (r *run) direct(ctx context.Context, t *target, op string, args map[string]any, reply any) error {
	since := r.page.activity.begin()
	err := r.page.tab.Page(ctx, t.frame(), op, r.arming(t, args), reply)
	if refusedByPage(err) {
		return t.refuse(err)
	}
	return r.conclude(ctx, t, since, true, r.page.inquire(ctx, t, err))
}
