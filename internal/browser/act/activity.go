package act

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
	"bridge/internal/timing"
)

const mostNotes = 20

// navigation is the latest load of one frame.
type navigation struct {
	// serial orders it among the actions.
	serial           int
	parsed, complete bool
	failure          string
}

// tabState is what the tab's events have reported.
type tabState struct {
	serial      int
	navigations map[int]navigation
	dialog      protocol.Dialog
	dialogs     int
	// requested is true if the current action started a request, of which open are still running.
	requested bool
	open      int
	// writes counts its requests that are not GETs, and counts the times that any of these numbers changed.
	writes, counts int
	// running is the action whose call is under way, if any.
	running     *guard.Action
	form        formChange
	downloading int
	// notes wait for the next reply.
	notes []string
}

// activity lets a call wait for the tab's events, so that nothing has to poll.
type activity struct {
	mu sync.Mutex
	tabState
	guard   *guard.Guard
	changed timing.Signal
	// noDialog ends when a dialog opens.
	noDialog    context.Context
	endNoDialog context.CancelCauseFunc
}

func watchActivity(ctx context.Context, tab driver.Tab, writes *guard.Guard) *activity {
	a := &activity{guard: writes}
	a.navigations = map[int]navigation{}
	a.noDialog, a.endNoDialog = context.WithCancelCause(context.Background())
	follow(ctx, tab, a, protocol.OnLoading, a.onLoading)
	follow(ctx, tab, a, protocol.OnDialog, a.onDialog)
	follow(ctx, tab, a, protocol.OnDownload, a.onDownload)
	follow(ctx, tab, a, protocol.OnRequests, func(e protocol.RequestCount) {
		a.requested, a.open, a.writes, a.counts = true, e.Open, e.Writes, a.counts+1
	})
	follow(ctx, tab, a, protocol.OnForm, a.onForm)
	follow(ctx, tab, a, protocol.OnPopup, func(protocol.Popup) {
		a.note("The page opened a new tab, which is outside this lease; call browser_open to ask the owner for it.")
	})
	return a
}

func follow[Body any](ctx context.Context, tab driver.Tab, a *activity, event protocol.Event[Body], handle func(Body)) {
	event.Listen(ctx, tab, func(body Body) { a.update(func() { handle(body) }) })
}

func (a *activity) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.changed.Raise()
}

func (a *activity) onLoading(e protocol.Loading) {
	load := a.navigations[e.Frame]
	switch e.Phase {
	case "started", "committed":
		a.serial++
		load = navigation{serial: a.serial}
		if e.Phase == "committed" && e.Frame == driver.TopFrame {
			// The old page's frames and requests went with it.
			clear(a.navigations)
			a.open = 0
		}
	case "failed":
		load.parsed, load.complete, load.failure = true, true, e.Error
	case "moved":
		a.serial++
		load = navigation{serial: a.serial, parsed: true, complete: true}
	default:
		load.parsed, load.complete = true, load.complete || e.Phase == "complete"
	}
	a.navigations[e.Frame] = load
}

func (a *activity) onDownload(e protocol.Download) {
	switch e.State {
	case "started":
		a.downloading++
		return
	case "complete":
		a.note("A download was saved as:\n" + snapshot.Untrusted(e.Path))
	default:
		a.note(fmt.Sprintf("A download failed (%s).", e.Error))
	}
	a.downloading = max(a.downloading-1, 0)
}

func (d *tabState) note(text string) {
	if len(d.notes) < mostNotes {
		d.notes = append(d.notes, text)
	}
}

// begin marks the start of an action, and returns the serial after which events are its own.
func (a *activity) begin() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.requested, a.open, a.writes = false, 0, 0
	return a.serial
}

// check reports whether a condition holds now.
func (a *activity) check(holds func(*tabState) bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return holds(&a.tabState)
}

// await reports whether a condition came to hold. It gives up at the limit, when a dialog opens,
// or when the owner is asked about a write of the running action.
func (a *activity) await(ctx context.Context, limit time.Duration, holds func(*tabState) bool) bool {
	timeout := time.NewTimer(limit)
	defer timeout.Stop()
	for {
		judged := a.guard.Changed()
		a.mu.Lock()
		held, blocked, changed := holds(&a.tabState), a.dialog.Open || a.running.Asking(), a.changed.Next()
		a.mu.Unlock()
		if held || blocked {
			return held
		}
		select {
		case <-changed:
		case <-judged:
		case <-timeout.C:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

func (a *activity) takeNotes() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noteForm()
	notes := slices.Concat(a.notes, a.guard.TakeNews())
	a.notes = nil
	return notes
}

// mark returns the serial after which events are new.
func (a *activity) mark() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.serial
}
