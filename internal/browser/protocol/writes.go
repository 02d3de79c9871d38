package protocol

import "context"

// The events about what a page sends. They also come while the tab is only guarded.
var (
	OnWrite = event[Write]("write")
	// OnWriteGone is for a Write that waited: the page gave it up, its document went, or it could be held no longer.
	OnWriteGone = event[struct{ ID string }]("write.gone")
	// OnPerson says that the person used the tab, which lowers the guard until the next action.
	OnPerson = event[None]("person")
)

// AnswerWrite decides a Write that waits. One that gets no answer within seconds fails.
var AnswerWrite = tabCommand[WriteAnswer, None]("write.answer", noEffect)

// Write is a scripted request, page load of the top frame, beacon or WebSocket message. All its text is redacted.
type Write struct {
	ID  string
	Via WriteVia
	// Method is in upper case, after any method override. It is empty for a socket's message.
	Method string
	URL    string
	// Granted is true if it goes to one of the lease's sites.
	Granted bool
	// Query is the address's parameters. Fields is the body, flattened to names such as "a.b[0].c".
	Query, Fields []WriteField
	Body          WriteBody
	// Size is that of the body, in bytes.
	Size int
	// Shape is a keyed digest of the method, address and body without counters, times and message ids.
	Shape string
	// Action is the id of the action that it follows from, or else NoAction or UnknownAction.
	Action int
	// Waits is false for one that is only reported, since no guard is up.
	Waits bool
}

// NoAction is for what began before any action, or with the person.
const (
	NoAction      = 0
	UnknownAction = -1
)

// WriteField is one value that a Write carries. It keeps its real name even when the value is redacted.
type WriteField struct{ Name, Value string }

// WriteVia is how a Write leaves the browser.
type WriteVia string

// ViaFetch includes XMLHttpRequest. ViaPage is a form or link that loads a document.
const (
	ViaFetch  WriteVia = "fetch"
	ViaBeacon WriteVia = "beacon"
	ViaSocket WriteVia = "socket"
	ViaPage   WriteVia = "page"
)

// WriteBody says how much of a Write's body its Fields show.
type WriteBody string

// BodyText is one field with no name. BodyLarge has the fields that fit.
const (
	BodyNone   WriteBody = "none"
	BodyFields WriteBody = "fields"
	BodyText   WriteBody = "text"
	BodyOpaque WriteBody = "opaque"
	BodyLarge  WriteBody = "large"
)

// WriteAnswer is the verdict on a Write.
type WriteAnswer struct {
	ID      string       `json:"id"`
	Verdict WriteVerdict `json:"verdict"`
}

// WriteVerdict is what becomes of a Write.
type WriteVerdict string

// Hold means that the owner is being asked. Send or Fail follows it.
const (
	Send WriteVerdict = "send"
	Fail WriteVerdict = "fail"
	Hold WriteVerdict = "hold"
)

type actionKey struct{}

// WithAction marks the commands called under ctx as parts of an action. Ids are positive, and never used twice.
func WithAction(ctx context.Context, id int) context.Context {
	return context.WithValue(ctx, actionKey{}, id)
}

// ActionOf returns the id that WithAction set, or NoAction.
func ActionOf(ctx context.Context) int {
	id, _ := ctx.Value(actionKey{}).(int)
	return id
}
