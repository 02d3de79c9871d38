package act

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
	"bridge/internal/clip"
	"bridge/internal/gate"
)

const longestDialog = 2000

var errDialog = errors.New("a dialog is open and blocks the page; answer it with browser_dialog")

func (a *activity) onDialog(e protocol.Dialog) {
	if e.Open {
		a.dialogs++
		a.endNoDialog(errDialog)
	} else if a.noDialog.Err() != nil {
		a.noDialog, a.endNoDialog = context.WithCancelCause(context.Background())
		if a.dialog.Type == "beforeunload" && !e.Accepted {
			a.navigations[driver.TopFrame] = navigation{parsed: true, complete: true}
		}
	}
	a.dialog = e
}

// untilDialog returns a context that ends when a dialog opens, or has ended if one is open.
func (a *activity) untilDialog() context.Context {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.noDialog
}

// openDialog returns the dialog, if one is open, and a number that tells it from any other.
func (a *activity) openDialog() (protocol.Dialog, int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.dialog, a.dialogs
}

// dialogAnswered closes a dialog without waiting for the driver's own notice.
func (a *activity) dialogAnswered(serial int, accepted bool) {
	a.update(func() {
		if a.dialogs == serial {
			a.onDialog(protocol.Dialog{Accepted: accepted})
		}
	})
}

func (a *activity) describeDialog() string {
	switch d, _ := a.openDialog(); {
	case !d.Open:
		return ""
	case d.Withheld:
		return "The dialog belongs to a frame outside the granted origins, so its text is withheld."
	case d.Type == "beforeunload":
		return "The page asks whether to leave it. Accepting discards its unsaved work."
	default:
		return snapshot.Untrusted(d.Type + " " + strconv.Quote(clip.Ellipsis(d.Message, longestDialog)))
	}
}

// PlanDialog plans the answer to the open dialog. text is for a dialog that asks for some.
func (p *Page) PlanDialog(accept bool, text string) (*Plan, error) {
	open, serial := p.activity.openDialog()
	switch {
	case !open.Open:
		return nil, errors.New("no dialog is open; take a snapshot to see the page")
	case open.Withheld && accept:
		return nil, errors.New("the dialog belongs to a frame outside the granted origins; dismiss it, or call browser_takeover")
	case len(text) > longestText:
		return nil, fmt.Errorf("the text is longer than %d bytes; shorten it", longestText)
	}
	act := &action{summary: "Dismiss the page's dialog", result: "Dismissed the dialog.", quiet: true}
	if accept {
		act.summary, act.result, act.written, act.effect = "Accept the page's dialog", "Accepted the dialog.", text, effect.OfDialog(open.Message)
		act.details = []gate.Detail{{Label: "The dialog says", Value: open.Message}}
		if open.Type == "beforeunload" {
			act.summary, act.effect, act.details = "Leave the page and discard its unsaved work", effect.Delete, nil
		}
	}
	act.stillValid = func() error {
		if now, current := p.activity.openDialog(); !now.Open || current != serial {
			return errors.New("that dialog has been closed; take a new snapshot")
		}
		return nil
	}
	act.do = func(ctx context.Context, r *run, _ *target) error {
		if err := act.stillValid(); err != nil {
			return err
		}
		since := p.activity.begin()
		if err := runCommand(ctx, p, protocol.AnswerDialog, protocol.DialogAnswer{Accept: accept, Text: text}); err != nil {
			return err
		}
		p.activity.dialogAnswered(serial, accept)
		if accept && open.Type == "beforeunload" {
			return r.awaitLoad(ctx, driver.TopFrame, since, true)
		}
		top := &target{label: "the dialog", frames: []int{driver.TopFrame}}
		return r.checkOutcome(ctx, top, since, false, p.fetchOutcome(ctx, top, nil))
	}
	return &Plan{page: p, actions: []*action{act}}, nil
}
