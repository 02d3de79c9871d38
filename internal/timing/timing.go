// Package timing waits for deadlines and pauses, and ends each wait with its context.
package timing

import (
	"context"
	"time"
)

// Timers stall while the computer sleeps, so a long wait looks at the wall clock this often.
const wakeCheck = 5 * time.Second

// AtDeadline calls expire once the wall clock passes deadline(), unless ctx ends first.
// The deadline may move later meanwhile.
func AtDeadline(ctx context.Context, deadline func() time.Time, expire func()) {
	go func() {
		for !Passed(deadline()) {
			if !Sleep(ctx, min(time.Until(deadline().Round(0)), wakeCheck)) {
				return
			}
		}
		expire()
	}()
}

// Passed reports whether a deadline is behind us by either clock: the wall clock counts sleep,
// and the monotonic one cannot be set back.
func Passed(deadline time.Time) bool {
	now := time.Now()
	return !now.Before(deadline) || !now.Round(0).Before(deadline)
}

// Within returns a context that also ends, with the same cause, when any of the others does.
// A nil context among them is ignored.
func Within(ctx context.Context, others ...context.Context) (context.Context, context.CancelFunc) {
	merged, cancel := context.WithCancelCause(ctx)
	var stops []func() bool
	for _, other := range others {
		switch {
		case other == nil:
		case other.Err() != nil:
			cancel(context.Cause(other))
		default:
			stops = append(stops, context.AfterFunc(other, func() { cancel(context.Cause(other)) }))
		}
	}
	return merged, func() {
		for _, stop := range stops {
			stop()
		}
		cancel(nil)
	}
}

// Sleep waits, and reports whether ctx still lives.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
