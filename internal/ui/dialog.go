package ui

import (
	"context"
	"errors"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"bridge/internal/gate"
	"bridge/internal/owner"
)

const (
	// guard is how long a button that widens access ignores input after it appears.
	guard = 500 * time.Millisecond
	// swapGuard replaces guard when a request takes the place of one that vanished unanswered:
	// the person may already have decided on that one, and be reaching for the button.
	swapGuard = 2 * time.Second
)

// dialog shows the waiting requests, one at a time, in a window that exists only while some wait.
type dialog struct {
	app     *app
	window  fyne.Window
	waiting []gate.Prompt
	// answered holds the requests whose answer is on its way to the service.
	answered map[string]bool

	shown *request
	// end stops the shown request's countdown and takes down its notification.
	end context.CancelFunc
	// vanished is when a request last went away from under the person's eyes.
	vanished time.Time
}

func (d *dialog) update(prompts []gate.Prompt) {
	answered := map[string]bool{}
	d.waiting = nil
	for _, prompt := range prompts {
		if d.answered[prompt.ID] {
			answered[prompt.ID] = true
		} else {
			d.waiting = append(d.waiting, prompt)
		}
	}
	d.answered = answered
	if d.shown != nil && d.find(d.shown.prompt.ID) < 0 {
		if !d.shown.answered {
			d.vanished = time.Now()
		}
		d.end()
		d.shown = nil
	}
	switch {
	case d.shown != nil:
		d.shown.count(len(d.waiting))
	case len(d.waiting) > 0:
		d.show(d.waiting[0])
	case d.window != nil:
		d.window.Close()
		d.window = nil
		d.app.freeMemory()
	}
}

func (d *dialog) find(id string) int {
	return slices.IndexFunc(d.waiting, func(prompt gate.Prompt) bool { return prompt.ID == id })
}

// raise brings the dialog to the front, on the given request.
func (d *dialog) raise(id string) {
	if i := d.find(id); i >= 0 {
		// Any program can click the tray menu, so a swap made from there is guarded like any other.
		if d.shown.prompt.ID != id {
			d.vanished = time.Now()
		}
		d.end()
		d.show(d.waiting[i])
	}
}

// show gives each request buttons of its own, so that a press on one request's cannot be released on the next's.
func (d *dialog) show(prompt gate.Prompt) {
	follows := d.window != nil
	if !follows {
		d.window = d.app.fyne.NewWindow("")
		d.window.SetPadded(false)
		d.window.CenterOnScreen()
		window := d.window
		window.SetOnClosed(func() { clearContent(window) })
	}
	swapped := time.Since(d.vanished) < swapGuard
	r := newRequest(prompt, swapped, d.answer, d.block)
	r.count(len(d.waiting))
	d.shown = r
	r.fill(d.window)
	wait := guard
	if swapped {
		wait = swapGuard
	}
	// Making a window takes time, which must not count: hold once for the first frame, and again from it.
	r.hold(wait)
	d.window.Show()
	r.hold(wait)
	d.window.RequestFocus()
	d.window.Canvas().Focus(r.deny)
	if follows {
		r.deny.Hold(guard)
	}

	var ctx context.Context
	ctx, d.end = context.WithCancel(d.app.ctx)
	every(ctx, time.Second, r.tick)
	if d.app.settings().Notifications && (!follows || swapped) {
		// The text is fixed: notifications show on a locked screen, and some systems read markup or script in them.
		go notify(ctx, d.app.fyne, "Bridge needs your approval", "A request is waiting. If you do nothing, it is denied.")
	}
}

// block blocks the request's site, which also denies the request.
func (d *dialog) block(r *request) {
	if r == d.shown {
		r.answered = true
		d.app.perform(owner.Block.With(r.prompt.Site))
	}
}

func (d *dialog) answer(r *request, allow bool, offer string) {
	if r != d.shown {
		return
	}
	id, reason, api := r.prompt.ID, r.reason.Text, d.app.service.Window()
	r.answered, d.answered[id] = true, true
	d.update(d.app.state.Approvals)
	d.app.do(func(ctx context.Context) error {
		if allow && len(r.questions) > 0 {
			return owner.Approve(ctx, api, owner.Approval{ID: id, Values: r.values})
		} else if allow {
			return owner.Approve(ctx, api, owner.Approval{ID: id, Offer: offer})
		}
		if err := owner.Deny(ctx, api, owner.Denial{ID: id, Reason: reason}); !errors.Is(err, gate.ErrNotWaiting) {
			return err
		}
		return nil
	})
}
