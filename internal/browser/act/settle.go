package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
	"bridge/internal/gate"
	"bridge/internal/wire"
)

// These are limits, not sleeps: each wait ends with the event that it is for.
const (
	startLimit    = time.Second
	loadLimit     = 15 * time.Second
	finishLimit   = time.Second
	requestLimit  = 2 * time.Second
	downloadLimit = 3 * time.Second
)

// Ways in which an action can itself end the access that it ran under.
var (
	ErrOutside = errors.New("the tab left the granted origins")
	ErrClosed  = errors.New("the tab was closed")
)

var errStopped = errors.New("it moved, changed or was covered at the last moment, so the input was stopped; take a new snapshot")

var (
	errNotKept = errors.New("the page did not keep the value")
	// errKeyDriven is no failure: the page took a text's first key itself, and the other keys are still to be sent.
	errKeyDriven = errors.New("the field takes its text key by key")
)

// refusedByPage reports whether the page script declined to act, so that surely nothing happened.
func refusedByPage(err error) bool {
	refusal, ok := errors.AsType[*wire.Error](err)
	return ok && refusal.Code != "" && !documentGone(err) && !slices.Contains([]string{"busy", "unknown", "released"}, refusal.Code)
}

func documentGone(err error) bool {
	return errors.Is(err, driver.ErrUnloaded) || errors.Is(err, driver.ErrWithheld)
}

// checkOutcome finds out what became of an action that was sent.
// mustArrive says that the page is bound to have seen it if it reached the target.
func (r *run) checkOutcome(ctx context.Context, t *target, since int, mustArrive bool, got delivery) error {
	seen, sent, err := got.Outcome, got.sent, got.err
	switch {
	case errors.Is(err, errDialog), errors.Is(context.Cause(ctx), ErrOutside), errors.Is(context.Cause(ctx), errLoadHeld):
		return nil
	case documentGone(err), err == nil && !seen.Watched:
		return r.awaitLoad(ctx, t.frame(), since, true)
	case sent == nil && errors.Is(context.Cause(ctx), ErrClosed):
		return nil
	case err != nil:
		return unknown(err)
	case seen.Blocked:
		return t.refuse(errStopped)
	case mustArrive && !seen.Delivered && sent != nil:
		return t.refuse(fmt.Errorf("the browser withdrew its debugger before the input arrived, as it does while a password manager's menu is open (%w); try again", sent))
	case mustArrive && !seen.Delivered && !seen.Changed && !seen.Leaving:
		return unknown(errors.New("the input was sent, but the page did not report it"))
	}
	return r.followUp(ctx, t, since, seen)
}

func unknown(cause error) error {
	return fmt.Errorf("%w: %w; Bridge will not repeat the action, so check the page before you do", gate.ErrUnknown, cause)
}

// interruption is the outcome of an action whose access ended, by no doing of its own, before its effect was seen.
func interruption(ctx context.Context) error {
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, ErrOutside) && !errors.Is(cause, ErrClosed) && !errors.Is(cause, errLoadHeld) {
		return unknown(cause)
	}
	return nil
}

// followUp waits for what a delivered action set in motion, and checks that its value was kept.
func (r *run) followUp(ctx context.Context, t *target, since int, seen protocol.Outcome) error {
	if seen.Held {
		return t.refuse(errors.New("it tried to submit a form, which needs the owner's approval, so Bridge held the form back; repeat the call to ask them"))
	}
	if seen.KeyDriven {
		return errKeyDriven
	}
	activity := r.page.activity
	navigating := func(d *tabState) bool { return d.loadingSince(t.frame(), since) }
	if !seen.Leaving && !activity.check(navigating) && (!seen.Changed || r.thorough) {
		r.outdated = true
		// The effect may be on its way: in the next frame, or in the answer to a request.
		activity.await(ctx, judgingLimit, func(d *tabState) bool { return d.requested || !d.running.Writes().Requested })
		for range 2 {
			requested := activity.check(func(d *tabState) bool { return d.requested })
			activity.await(ctx, requestLimit, func(d *tabState) bool { return d.open == 0 || navigating(d) })
			var args protocol.SettleArgs
			if requested || !seen.Changed {
				args.Since = new(seen.Count)
			}
			if protocol.Settle.Update(ctx, r.page.tab, t.frame(), args, &seen) != nil ||
				requested || !activity.check(func(d *tabState) bool { return d.requested }) {
				break
			}
		}
		if err := interruption(ctx); err != nil && r.thorough {
			return err
		}
	}
	if seen.Invalid != "" && !seen.Leaving {
		r.note("The form does not accept one of its values; correct that and submit again.\n" + snapshot.Untrusted(seen.Invalid))
	}
	switch seen.Value {
	case protocol.Rejected:
		return fmt.Errorf("%w given to %s; check what the field accepts", errNotKept, t.label)
	case protocol.Formatted, protocol.Altered:
		r.note("The page altered the value; check it below.")
	case protocol.Exact:
	}
	return r.awaitLoad(ctx, t.frame(), since, seen.Leaving)
}

func (d *tabState) loadingSince(frame, since int) bool {
	return d.navigations[frame].serial > since || d.navigations[driver.TopFrame].serial > since
}

// awaitLoad waits for a page that an action began to load, if it began one or is expected to.
func (r *run) awaitLoad(ctx context.Context, frame, since int, expected bool) error {
	activity := r.page.activity
	started := func(d *tabState) bool { return d.loadingSince(frame, since) }
	if expected {
		activity.await(ctx, startLimit, func(d *tabState) bool { return started(d) || d.form.stopped })
	}
	if !activity.check(started) {
		if expected {
			return interruption(ctx)
		}
		return nil
	}
	r.outdated = true
	var load navigation
	reached := func(stage func() bool) func(*tabState) bool {
		return func(d *tabState) bool {
			if load = d.navigations[driver.TopFrame]; load.serial <= since {
				load = d.navigations[frame]
			}
			return stage()
		}
	}
	if !activity.await(ctx, loadLimit, reached(func() bool { return load.parsed })) {
		if ctx.Err() == nil && activity.check(func(d *tabState) bool { return !d.dialog.Open && !d.running.Asking() }) {
			r.note("The page is still loading; call browser_wait.")
		}
		return interruption(ctx)
	}
	// Many pages fetch their content once they are parsed.
	activity.await(ctx, finishLimit, reached(func() bool { return load.complete }))
	activity.await(ctx, finishLimit, func(d *tabState) bool { return d.open == 0 })
	// A download or an empty answer aborts the navigation, and the page stays.
	if load.failure != "" && load.failure != "net::ERR_ABORTED" && !activity.check(func(d *tabState) bool { return d.running.Writes().Refused }) {
		return unknown(fmt.Errorf("the next page failed to load (%s)", load.failure))
	}
	return nil
}
