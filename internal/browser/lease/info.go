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

// Candidate is an HTTP(S) tab that the owner could attach. Title and URL are redacted, and are page text.
type Candidate struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

// Attachment is the owner's request to lease a tab. For a tab that the same caller holds,
// it sets the lease's rights and origins anew.
type Attachment struct {
	Tab string `json:"tab"`
	Rights
	// Origins are granted beside the tab's own.
	Origins []string `json:"origins,omitempty"`
	// To is a caller's id or name. Empty means the only connected caller, or with none, the next to ask.
	To string `json:"to,omitempty"`
}

// Info describes one tab and its lease to the owner. It holds no capability, and its text is safe to show as it is.
type Info struct {
	// ID is a Tab's, and Lease the id that the tabs of one lease share. Tab is the browser's id.
	ID    string       `json:"id"`
	Lease string       `json:"lease"`
	Tab   string       `json:"tab"`
	Title string       `json:"title"`
	Route driver.Route `json:"route"`
	// OutOfReach is true for a tab that is not in the owner's browser: they can watch it, but not take it over.
	OutOfReach bool `json:"outOfReach,omitempty"`
	// Origin is where the tab is now; Origins are those granted.
	Origin  string   `json:"origin"`
	Origins []string `json:"origins"`
	// Levels has the level of each of Origins. Rights has that of the site that the tab is on.
	Levels     []Level `json:"levels"`
	Caller     string  `json:"caller,omitempty"`
	CallerName string  `json:"callerName,omitempty"`
	Rights
	// Interact and RoutineClicks give the level as the options of "bridge attach" do.
	Interact      bool  `json:"interact"`
	RoutineClicks bool  `json:"routineClicks"`
	State         State `json:"state"`
	// Note explains any state but Active in a sentence. Passage is the text that flagged the tab.
	Note    string `json:"note,omitempty"`
	Passage string `json:"passage,omitempty"`
	// Continue labels the Continue command, where it applies: "Hand back", "Add login.example and resume".
	Continue string    `json:"continue,omitempty"`
	Expires  time.Time `json:"expires"`
}
