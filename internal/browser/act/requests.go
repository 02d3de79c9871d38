package act

import (
	"context"
	"fmt"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/clip"
	"bridge/internal/gate"
)

const (
	// guardedFor outlasts an "Undo" notice, behind which pages put off a deletion.
	guardedFor = 12 * time.Second
	// A request is shown for judging a moment after it starts, unless the site's own worker answers it.
	judgingLimit   = 300 * time.Millisecond
	longestRequest = 300
)

// unapproved is the latest action, if the owner was not asked about it. It may cause no request that they would be asked about.
type unapproved struct {
	// key names the action in a way that outlasts its element.
	key string
	// mildest is the mildest class of request that is stopped.
	mildest effect.Class
	until   time.Time
}

// stoppedRequest is a request that an unapproved action was not allowed to cause.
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
	follow(ctx, tab, a, protocol.OnRequest, func(e protocol.HeldRequest) {
		if e.Writes {
			a.judged++
		}
		answer := protocol.RequestAnswer{ID: e.ID, Allow: !a.form.stops(e.Writes) && a.allows(e.Request)}
		// A request that gets no answer is stopped.
		go func() { _, _ = protocol.AnswerRequest.Call(ctx, tab, answer) }()
	})
}

func (d *tabState) allows(request effect.Request) bool {
	if d.unapproved == nil || time.Now().After(d.unapproved.until) {
		return true
	}
	stopped := stoppedRequest{effect.OfRequest(request), request.Method, clip.Ellipsis(request.String(), longestRequest)}
	if stopped.class < d.unapproved.mildest {
		return true
	}
	if stopped.class > d.stoppedBefore[d.unapproved.key].class {
		d.stoppedBefore[d.unapproved.key] = stopped
	}
	d.unreported = &stopped
	return false
}

// guardRequests attributes later requests to an action.
func (a *activity) guardRequests(act *action, consented bool) {
	if act.passive {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noteStopped()
	a.form = formChange{}
	if a.unapproved = nil; consented {
		return
	}
	// Editing a field saves it, and opening a page marks it as read, so those may cause a plain change.
	a.unapproved = &unapproved{act.key(), effect.Submit, time.Now().Add(guardedFor)}
	if t := act.target; t != nil && act.effect > effect.None && t.facts.Edit == "" && !t.facts.IsLink() {
		a.unapproved.mildest = effect.Unclassed
	}
}

// key identifies an action. It is the same for the controls of one name in every row, and after a reload.
func (act *action) key() string {
	if act.target == nil {
		return act.summary
	}
	return act.target.facts.Origin + " " + act.summary
}

// reclassify raises each action to the class of the request that it was seen to cause.
func (a *activity) reclassify(actions ...*action) []*action {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, act := range actions {
		if stopped, known := a.stoppedBefore[act.key()]; known {
			act.effect = max(act.effect, stopped.class)
			act.details = append(act.details, gate.Detail{Label: "Last time it tried to send", Value: stopped.line})
		}
	}
	return actions
}

// checkRequests fails if the action that has just run had a request stopped.
func (a *activity) checkRequests(ctx context.Context) error {
	a.await(ctx, judgingLimit, func(d *tabState) bool { return d.unapproved == nil || d.unreported != nil || d.judged >= d.writes })
	a.mu.Lock()
	defer a.mu.Unlock()
	stopped := a.unreported
	if a.unreported = nil; stopped != nil {
		return stopped
	}
	return nil
}

// noteStopped reports a request that was stopped after its action had replied.
func (d *tabState) noteStopped() {
	d.noteForm()
	if d.unreported != nil {
		d.note(fmt.Sprintf("After your last click or edit, %v.", d.unreported))
		d.unreported = nil
	}
}
