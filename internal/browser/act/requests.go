package act

import (
	"context"
	"fmt"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/gate"
)

const (
	// guardedFor outlasts an "Undo" notice, behind which pages put off a deletion.
	guardedFor = 12 * time.Second
	// A request is shown for judging a moment after it starts, unless the site's own worker answers it.
	judgingLimit   = 300 * time.Millisecond
	longestRequest = 300
)

// unasked is the latest action, if the owner was not asked about it. It may cause no request that they would be asked about.
type unasked struct {
	// deed names the action in a way that outlasts its element.
	deed string
	// mildest is the mildest class of request that is stopped.
	mildest effect.Class
	until   time.Time
}

// stoppedRequest is a request that an unasked action was not allowed to cause.
type stoppedRequest struct {
	class effect.Class
	// line is for the owner alone, since the lease may not allow logs.
	method, line string
}

func (s *stoppedRequest) Error() string {
	return fmt.Sprintf("the page tried to send a %.10s request that needs the owner's approval, so Bridge stopped it; "+
		"reload the page if it shows a change that was not made, and repeat the action to ask the owner", s.method)
}

// judgeRequests answers for each request that the driver holds after an action, until ctx ends.
func (a *activity) judgeRequests(ctx context.Context, tab driver.Tab) {
	follow(ctx, tab, a, "request", func(e struct {
		effect.Request
		ID     string
		Writes bool
	},
	) {
		if e.Writes {
			a.judged++
		}
		answer := map[string]any{"id": e.ID, "allow": !a.form.stops(e.Writes) && a.admits(e.Request)}
		// A request that gets no answer is stopped.
		go func() { _ = tab.Call(ctx, "request.answer", answer, nil) }()
	})
}

func (d *doings) admits(request effect.Request) bool {
	if d.unasked == nil || time.Now().After(d.unasked.until) {
		return true
	}
	stopped := stoppedRequest{effect.OfRequest(request), request.Method, clip(request.String(), longestRequest)}
	if stopped.class < d.unasked.mildest {
		return true
	}
	if stopped.class > d.caused[d.unasked.deed].class {
		d.caused[d.unasked.deed] = stopped
	}
	d.untold = &stopped
	return false
}

// guardRequests makes a move the one that later requests are put down to.
func (a *activity) guardRequests(m *move, consented bool) {
	if m.passive {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noteStopped()
	a.form = formChange{}
	if a.unasked = nil; consented {
		return
	}
	// Editing a field saves it, and opening a page marks it as read, so those may cause a plain change.
	a.unasked = &unasked{m.deed(), effect.Submit, time.Now().Add(guardedFor)}
	if t := m.target; t != nil && m.effect > effect.None && t.facts.Edit == "" && !t.facts.IsLink() {
		a.unasked.mildest = effect.Unclassed
	}
}

// deed is the same for the controls of one name in every row, and after a reload.
func (m *move) deed() string {
	if m.target == nil {
		return m.will
	}
	return m.target.facts.Origin + " " + m.will
}

// recall raises each move to the class of the request that it was seen to cause.
func (a *activity) recall(moves ...*move) []*move {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, m := range moves {
		if stopped, known := a.caused[m.deed()]; known {
			m.effect = max(m.effect, stopped.class)
			m.details = append(m.details, gate.Detail{Label: "Last time it tried to send", Value: stopped.line})
		}
	}
	return moves
}

// checkRequests fails if the move that has just run had a request stopped.
func (a *activity) checkRequests(ctx context.Context) error {
	a.await(ctx, judgingLimit, func(d *doings) bool { return d.unasked == nil || d.untold != nil || d.judged >= d.writes })
	a.mu.Lock()
	defer a.mu.Unlock()
	stopped := a.untold
	if a.untold = nil; stopped != nil {
		return stopped
	}
	return nil
}

// noteStopped tells of a request that was stopped after its action had replied.
func (d *doings) noteStopped() {
	d.noteForm()
	if d.untold != nil {
		d.note(fmt.Sprintf("After your last click or edit, %v.", d.untold))
		d.untold = nil
	}
}
