package protocol

import "encoding/json"

// The events of a leased tab.
var (
	OnMoved     = event[struct{ Origin string }]("moved")
	OnTitled    = event[struct{ Title string }]("titled")
	OnClosed    = event[None]("closed")
	OnTakenOver = event[None]("takenOver")
	OnPopup     = event[Popup]("popup")
	OnLoading   = event[Loading]("loading")
	OnDialog    = event[Dialog]("dialog")
	OnDownload  = event[Download]("download")
	OnForm      = event[FormChange]("form")
	OnRequests  = event[RequestCount]("requests")
)

// Notice is the body of the message "event", which carries every event.
type Notice struct {
	Lease, Event string
	Body         json.RawMessage
}

// Popup is a tab that the leased tab opened.
type Popup struct {
	Tab    int
	Origin string
}

// Loading is a step in a frame's navigation. The phase "moved" stays within the document.
type Loading struct {
	Frame int
	Phase string `enum:"started,committed,parsed,complete,failed,moved"`
	Error string `json:",omitempty"`
}

// Dialog is an alert, confirm, prompt or leave-page dialog that opened or closed.
type Dialog struct {
	Open               bool
	Withheld, Accepted bool   `json:",omitempty"`
	Type, Message      string `json:",omitempty"`
}

// Download is a download that started or ended.
type Download struct {
	State       string `enum:"started,complete,interrupted"`
	Path, Error string `json:",omitempty"`
}

// FormChange is a change that the page made to a form after an action. What is page text that names the part.
type FormChange struct {
	Kind string `enum:"changed,stopped,undone"`
	What string
}

// RequestCount counts the latest action's requests: those still running, and all that are not GETs.
type RequestCount struct{ Open, Writes int }
