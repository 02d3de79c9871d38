package lease

import (
	"time"

	"bridge/internal/browser/driver"
)

// Browser is one connected browser profile.
type Browser struct {
	// Name is the browser's own brand: "Chromium", "Microsoft Edge".
	Name string `json:"name"`
	// Outdated is true when its extension is not this Bridge's build. Its tabs cannot be attached.
	Outdated bool `json:"outdated,omitempty"`
}

// Tab is an HTTP(S) tab that the owner could attach. Title and URL are redacted, and are page text.
type Tab struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

// Rights are what a lease allows beyond reading.
type Rights struct {
	Interact      bool `json:"interact"`
	RoutineClicks bool `json:"routineClicks"`
	// Logs allows console and network inspection.
	Logs bool `json:"logs"`
}

// Attachment is the owner's order to lease a tab. For a tab that the same caller holds,
// it sets the rights and origins anew.
type Attachment struct {
	Tab string `json:"tab"`
	Rights
	// Origins are granted beside the tab's own.
	Origins []string `json:"origins,omitempty"`
	// To is a caller's id or name. Empty means the only connected caller, or with none, the next to ask.
	To string `json:"to,omitempty"`
}

// State is where a lease stands. Its caller can use it only while it is Active.
type State string

// The states.
const (
	Active State = "active"
	// Paused is an Active lease while Bridge is paused. Its clock runs, and its token stays good.
	Paused State = "paused"
	// Offered waits for a caller to ask for it.
	Offered State = "offered"
	// TakenOver is in the person's hands until they Continue.
	TakenOver State = "taken-over"
	// Flagged showed text that reads like orders to an agent. Passage holds it.
	Flagged State = "flagged"
	// Outside is a tab that left its granted origins, or a popup that a leased tab opened. Access has
	// ended; the tab is remembered so that Continue can grant it in one step.
	Outside State = "outside"
)

// Step is something that the owner does to a lease.
type Step string

// The steps. Those from Continue on widen access.
const (
	Detach   Step = "detach"
	TakeOver Step = "take-over"
	// OpenTab is TakeOver that also brings the tab to the front.
	OpenTab      Step = "open-tab"
	DenyInteract Step = "deny-interact"
	DenyLogs     Step = "deny-logs"
	// Continue makes a lease Active again. Info.Continue says what that will mean.
	Continue      Step = "continue"
	Extend        Step = "extend"
	AllowInteract Step = "allow-interact"
	AllowLogs     Step = "allow-logs"
)

// Info describes a lease to the owner. It holds no capability, and its text is safe to show as it is.
type Info struct {
	ID    string       `json:"id"`
	Tab   string       `json:"tab"`
	Title string       `json:"title"`
	Route driver.Route `json:"route"`
	// OutOfReach is true for a tab that is not in the owner's browser: they can watch it, but not take it over.
	OutOfReach bool `json:"outOfReach,omitempty"`
	// Origin is where the tab is now; Origins are those granted.
	Origin     string   `json:"origin"`
	Origins    []string `json:"origins"`
	Caller     string   `json:"caller,omitempty"`
	CallerName string   `json:"callerName,omitempty"`
	Rights
	State State `json:"state"`
	// Note explains any state but Active in a sentence.
	Note    string `json:"note,omitempty"`
	Passage string `json:"passage,omitempty"`
	// Continue labels the Continue step, where there is one: "Hand back", "Add login.example and resume".
	Continue string    `json:"continue,omitempty"`
	Expires  time.Time `json:"expires"`
}
