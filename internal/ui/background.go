package ui

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"bridge/internal/timing"
)

// onUI runs f on Fyne's goroutine and waits for it. Once ctx has ended, f does not start.
func onUI(ctx context.Context, f func()) {
	done := make(chan struct{})
	fyne.Do(func() {
		defer close(done)
		if ctx.Err() == nil {
			f()
		}
	})
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// fetch gets something off Fyne's goroutine and then shows it, unless ctx has ended.
func fetch[T any](ctx context.Context, get func(context.Context) (T, error), show func(T, error)) {
	go func() {
		value, err := get(ctx)
		onUI(ctx, func() { show(value, err) })
	}()
}

// every runs f on Fyne's goroutine at an interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, f func()) {
	go func() {
		for timing.Sleep(ctx, interval) {
			onUI(ctx, f)
		}
	}()
}

// latest returns a function that fetches anew. Calls made during a fetch add up to one more,
// so a busy agent cannot pile up work for a screen.
func latest[T any](ctx context.Context, get func(context.Context) (T, error), show func(T, error)) func() {
	wanted := make(chan struct{}, 1)
	go func() {
		for {
			select {
			case <-wanted:
				value, err := get(ctx)
				onUI(ctx, func() { show(value, err) })
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { timing.Wake(wanted) }
}
