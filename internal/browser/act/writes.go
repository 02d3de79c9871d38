package act

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
)

const (
	// A request reaches the guard a moment after it starts, and starts a moment after the guard lets it go.
	judgingLimit = 300 * time.Millisecond
	// drawingMS is the time that a page gets to show its server's answer, or its failure.
	drawingMS = 50
	// A page that never stops writing must not keep the call from returning.
	mostPrompts = 5
)

var errLoadHeld = errors.New("the page is about to leave, and that waits for the owner")

// guarded runs do as an action that the guard knows of, and waits for the verdicts on its writes.
func (r *run) guarded(ctx context.Context, act *action, do func(context.Context) error) error {
	if act.inert {
		return do(ctx)
	}
	activity := r.page.activity
	doing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cause := guard.Cause{
		Summary: act.summary, Effect: act.effect, Approved: act.approved, Passive: act.passive, Edits: act.setsValue || act.editsValue,
		Picture: func(ctx context.Context) image.Image { return r.page.pictureAfter(ctx, act.target) },
		Stops:   activity.carriesChangedForm, LoadHeld: func() { stop(errLoadHeld) },
	}
	if act.target != nil {
		cause.Origin = act.target.facts.Origin
	}
	running, since := activity.guard.Begin(cause), activity.mark()
	defer running.End()
	activity.update(func() {
		if activity.running = running; !act.passive {
			activity.noteForm()
			activity.form = formChange{}
		}
	})
	defer activity.update(func() { activity.running = nil })
	if err := do(protocol.WithAction(doing, running.ID)); err != nil {
		return err
	}
	err := r.awaitWrites(ctx, running, since)
	writes := running.Writes()
	r.refused = writes.Refused || running.Asking()
	if errors.Is(context.Cause(doing), errLoadHeld) && !writes.Loads {
		act.result = cmp.Or(act.unloaded, act.result)
	}
	return err
}

// awaitWrites waits for the owner's answers, and after each for what the page makes of it.
func (r *run) awaitWrites(ctx context.Context, running *guard.Action, since int) error {
	activity := r.page.activity
	activity.await(ctx, judgingLimit, func(d *tabState) bool {
		writes := running.Writes()
		return writes.Seen >= d.writes && writes.Open == 0
	})
	// The owner may have answered before the action had ended.
	for answered := 0; answered < running.Writes().Prompts && answered < mostPrompts && ctx.Err() == nil; answered++ {
		r.outdated = true
		var counts int
		activity.update(func() { counts = activity.counts })
		r.page.withoutLock(func() { running.Await(ctx, answered) })
		activity.update(func() { activity.running = running })
		writes := running.Writes()
		activity.await(ctx, judgingLimit, func(d *tabState) bool { return d.counts > counts || !writes.Requested })
		activity.await(ctx, requestLimit, func(d *tabState) bool { return d.open == 0 || d.loadingSince(driver.TopFrame, since) })
		if !writes.Loads {
			r.page.awaitDrawing(ctx)
		}
		// The reply tells of the write even if access has ended since.
		if err := r.awaitLoad(ctx, driver.TopFrame, since, writes.Loads); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

func (p *Page) awaitDrawing(ctx context.Context) {
	if count, err := protocol.AwaitChange.Call(ctx, p.tab, driver.TopFrame, protocol.AwaitChangeArgs{Count: -1}); err == nil {
		_, _ = protocol.AwaitChange.Call(ctx, p.tab, driver.TopFrame, protocol.AwaitChangeArgs{Count: count, MS: drawingMS})
	}
}

// withoutLock lets other calls, and a prompt's picture, use the page during a long wait.
func (p *Page) withoutLock(wait func()) {
	<-p.lock
	wait()
	p.lock <- struct{}{}
	p.calls++
}
