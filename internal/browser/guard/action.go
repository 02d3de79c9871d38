package guard

import (
	"context"
	"image"
	"slices"
	"sync/atomic"
	"time"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/gate"
)

const (
	// closely is how soon after an action a write that cannot be traced is taken to follow from it.
	closely = 2 * time.Second
	// What ends a call often decides its write too, as a pause does. The reply waits this long to say so.
	lastWord = 200 * time.Millisecond
)

// lastID counts across tabs, since a page keeps its timers when its tab goes to another lease.
var lastID atomic.Int64

// Cause describes something that the agent does in the tab.
type Cause struct {
	// Summary says it to the owner: `Click the "Tidy" button`.
	Summary string
	// Origin is that of its element, if it has one.
	Origin string
	// Approved is true if the owner allowed it in a prompt, which warned of Effect.
	Approved bool
	Effect   effect.Class
	// Passive marks one that only looks, and Edits one that changes the value of a field.
	Passive, Edits bool
	// Picture, if set, shows the page.
	Picture func(context.Context) image.Image
	// Stops, if set, is called for each request with a body until the next action. True fails it, and the caller tells the agent why.
	Stops func() bool
	// LoadHeld, if set, is called when a page load of the action is held. The page may answer nothing meanwhile.
	LoadHeld func()
}

// Action is a Cause that the guard follows. A nil Action has no writes.
type Action struct {
	Cause
	// ID is for protocol.WithAction.
	ID int

	guard *Guard
	// ended is zero while it runs.
	ended  time.Time
	writes Writes
	// queue holds the writes for its next prompt, and answered counts the prompts that are over.
	queue    []*heldWrite
	answered int
	progress gate.Progress
}

// Writes is what has become of an action's writes so far.
type Writes struct {
	// Seen counts them all, and Open those whose verdict the driver has yet to get.
	Seen, Open int
	// Prompts counts the times that the owner was or is being asked.
	Prompts int
	// Requested is true if a script's request was let go, Loads if a page load was, and Refused if a change was not.
	Requested, Loads, Refused bool
}

// Begin notes that an action starts. Earlier actions stay guarded.
func (g *Guard) Begin(cause Cause) *Action {
	action := &Action{Cause: cause, ID: int(lastID.Add(1)), guard: g}
	g.update(func() {
		g.actions = append(slices.DeleteFunc(g.actions, func(old *Action) bool { return old.age() > Lasts }), action)
		g.lowered = false
	})
	return action
}

// End notes that the action's call is over.
func (a *Action) End() { a.guard.update(func() { a.ended = time.Now() }) }

func (a *Action) age() time.Duration {
	if a.ended.IsZero() {
		return 0
	}
	return time.Since(a.ended)
}

// Writes returns the tally so far.
func (a *Action) Writes() Writes {
	if a == nil {
		return Writes{}
	}
	a.guard.mu.Lock()
	defer a.guard.mu.Unlock()
	return a.writes
}

// Asking reports whether one of its writes is with the owner.
func (a *Action) Asking() bool {
	if a == nil {
		return false
	}
	a.guard.mu.Lock()
	defer a.guard.mu.Unlock()
	return a.asking()
}

func (a *Action) asking() bool { return a.answered < a.writes.Prompts }

// Await waits until the action's prompt with that index is over, and tells the caller behind ctx that it waits.
func (a *Action) Await(ctx context.Context, index int) {
	defer gate.Report(ctx, gate.Progress{})
	var told gate.Progress
	var givingUp <-chan time.Time
	for done := ctx.Done(); ; {
		a.guard.mu.Lock()
		over, progress, changed := a.answered > index, a.progress, a.guard.Changed()
		a.guard.mu.Unlock()
		if over {
			return
		}
		if progress != told {
			told = progress
			gate.Report(ctx, progress)
		}
		select {
		case <-changed:
		case <-done:
			done, givingUp = nil, time.After(lastWord)
		case <-givingUp:
			return
		}
	}
}

// latest returns the newest action, or nil.
func (g *Guard) latest() *Action {
	if len(g.actions) == 0 {
		return nil
	}
	return g.actions[len(g.actions)-1]
}

// causeOf returns the action that a write was traced to, or else the latest.
func (g *Guard) causeOf(w protocol.Write) (action *Action, traced bool) {
	if i := slices.IndexFunc(g.actions, func(a *Action) bool { return a.ID == w.Action }); i >= 0 {
		return g.actions[i], true
	}
	return g.latest(), false
}

// covers reports whether the owner's approval of an action goes for a write with that effect too.
func (g *Guard) covers(action *Action, traced bool, w protocol.Write, class effect.Class) bool {
	if !action.Approved || action.Passive || action.age() > Lasts || class.Sensitive() && class > action.Effect {
		return false
	}
	if traced {
		// An ordinary write may carry what the agent has typed since, which the owner has not seen.
		later := g.actions[slices.Index(g.actions, action)+1:]
		return class.Sensitive() || !slices.ContainsFunc(later, func(a *Action) bool { return a.Edits && !a.Approved })
	}
	if w.Action > protocol.NoAction || action.age() > closely {
		return false
	}
	// A page load is never traced, and ends the page. Any other write may be the late work of an earlier click.
	return w.Via == protocol.ViaPage || !slices.ContainsFunc(g.actions, func(a *Action) bool {
		return !a.Approved && !a.Passive && !a.Edits && a.age() < Lasts
	})
}
