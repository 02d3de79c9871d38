package lease

import (
	"crypto/rand"

	"bridge/internal/browser/act"
)

// State is where a tab stands. The lease's caller can use it only while it is Active.
type State string

// The states.
const (
	Active State = "active"
	// Paused is an Active tab while Bridge is paused. The lease's clock runs, and the tab's token stays good.
	Paused State = "paused"
	// Offered waits for a caller to ask for it.
	Offered State = "offered"
	// TakenOver is in the person's hands until they Continue.
	TakenOver State = "taken-over"
	// Flagged showed text that reads like orders to an agent.
	Flagged State = "flagged"
	// Outside left the granted origins. It is kept so that Continue can grant it in one step.
	Outside State = "outside"

	// popup was opened by another tab of the lease, and was never granted. The owner sees it as Outside.
	popup   State = "popup"
	created State = "created"
	removed State = "removed"
)

// event is something that may move a tab to another state.
type event string

const (
	onGrant    event = "grant"
	onOffer    event = "offer"
	onPopup    event = "popup"
	onPause    event = "pause"
	onResume   event = "resume"
	onTakeOver event = "take over"
	onFlag     event = "flag"
	onLeave    event = "leave"
)

// transitions holds every change of state. An event that a state does not list leaves the tab as it is.
// Only onGrant, which is the owner's decision, gives back a tab that was stopped.
var transitions = map[State]map[event]State{
	created:   {onGrant: Active, onOffer: Offered, onPopup: popup},
	Active:    {onPause: Paused, onTakeOver: TakenOver, onFlag: Flagged, onLeave: Outside},
	Paused:    {onResume: Active, onTakeOver: TakenOver, onLeave: Outside},
	Offered:   {onLeave: removed},
	TakenOver: {onGrant: Active, onLeave: Outside},
	Flagged:   {onGrant: Active, onLeave: Outside},
	Outside:   {onGrant: Active},
	popup:     {onGrant: Active},
}

// fire makes a transition, if there is one, and voids whatever was asked or running in the old state.
func (t *Tab) fire(e event) bool {
	next, found := transitions[t.state][e]
	if !found {
		return false
	}
	if e != onPause && e != onResume {
		t.token, t.reason, t.passages = "", "", nil
	}
	if e == onGrant {
		t.table.grants++
		t.token, t.granted = "lease_"+rand.Text()[:16], t.table.grants
		t.issued = append(t.issued, t.token)
	}
	if next == Active && t.table.gate.Paused() {
		next = Paused
	}
	if t.state = next; next == removed {
		t.remove(act.ErrOutside)
	}
	t.scope.Renew(t.ctx, t.refusal())
	return true
}
