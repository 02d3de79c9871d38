package protocol

import "encoding/json"

// The operations around trusted input: one arms a guard over the target, and Settle reports what it saw.
var (
	ArmPointer = pageOp[Arming, *Spot]("arm.pointer", noEffect)
	ArmKeys    = pageOp[KeyArming, None]("arm.keys", noEffect)
	Disarm     = pageOp[None, None]("watch.end", noEffect)
	Settle     = pageOp[SettleArgs, Outcome]("settle", noEffect)
	SettleNow  = pageOp[SettleArgs, None]("settle.now", noEffect)
)

// The operations in which the page script acts by itself.
var (
	Point        = pageOp[PointArgs, None]("do.pointer", hasEffect)
	Type         = pageOp[TypeArgs, None]("do.type", hasEffect)
	Press        = pageOp[PressArgs, None]("do.press", hasEffect)
	Select       = pageOp[SelectArgs, None]("do.select", hasEffect)
	Commit       = pageOp[CommitArgs, None]("do.commit", hasEffect)
	Scroll       = pageOp[ScrollArgs, Scrolled]("do.scroll", hasEffect)
	UploadChunk  = pageOp[Chunk, None]("upload.chunk", noEffect)
	Upload       = pageOp[UploadArgs, None]("do.upload", hasEffect)
	UploadOpened = pageOp[UploadArgs, None]("do.upload.opened", hasEffect)
)

// Arming has the page script check a target a last time, and guard the action on it.
type Arming struct {
	Target
	// Stamp is that of the facts on which the action was allowed.
	Stamp     string `json:"stamp"`
	MaySubmit bool   `json:"maySubmit"`
	// AsShown holds the form to what the owner was last shown.
	AsShown bool `json:"asShown,omitempty"`
	// Chooser is set for the click that is to open a file chooser.
	Chooser bool `json:"chooser,omitempty"`
}

// Typing is a text for a field. FirstKey is its first character, if that key is pressed ahead of the whole text.
type Typing struct {
	Text     *string `json:"text,omitempty"`
	FirstKey string  `json:"firstKey,omitempty"`
}

// KeyArming is Arming that also focuses the target.
type KeyArming struct {
	Arming
	Typing
	// Resume is set for the rest of a text, after the page took its first key.
	Resume bool `json:"resume,omitempty"`
	// Acts is set for a key that does more than move about, and Edits for one that may change the value.
	Acts  bool `json:"acts,omitempty"`
	Edits bool `json:"edits,omitempty"`
}

// Keystroke is one key with its modifiers, in the shape of a KeyboardEvent.
type Keystroke struct {
	Key     string `json:"key"`
	Code    string `json:"code"`
	KeyCode int    `json:"keyCode"`
	Text    string `json:"text,omitempty"`
	Alt     bool   `json:"altKey,omitempty"`
	Control bool   `json:"ctrlKey,omitempty"`
	Meta    bool   `json:"metaKey,omitempty"`
	Shift   bool   `json:"shiftKey,omitempty"`
}

// PointArgs is a click, or with no clicks a hover.
type PointArgs struct {
	Arming
	Clicks int `json:"clicks"`
}

// TypeArgs is a text, and the keys for its start. Without EachKey, the first key may bring in the whole text.
type TypeArgs struct {
	KeyArming
	Keys    []Keystroke `json:"keys,omitempty"`
	EachKey bool        `json:"eachKey"`
}

// PressArgs is a key press.
type PressArgs struct {
	KeyArming
	Key Keystroke `json:"key"`
}

// SelectArgs names options of a native list.
type SelectArgs struct {
	Arming
	Values []string `json:"values"`
}

// CommitArgs has the key of a field that is to lose the focus, and the control that is used next.
type CommitArgs struct {
	Field string  `json:"field"`
	Next  Locator `json:"next"`
}

// ScrollArgs is a distance to scroll. With no direction, the element is brought into view.
type ScrollArgs struct {
	Locator
	Direction string  `json:"direction,omitempty" enum:"up,down,left,right,top,bottom"`
	Screens   float64 `json:"screens"`
}

// Scrolled is where a scroll ended, in pixels.
type Scrolled struct {
	Moved         bool
	Position, End int
}

// Chunk is a piece of the file with that index. First drops the pieces of any earlier upload.
type Chunk struct {
	First bool   `json:"first"`
	File  int    `json:"file"`
	Data  []byte `json:"data"`
}

// UploadArgs lists the files whose chunks were sent. MS is the longest wait for a file chooser.
type UploadArgs struct {
	Arming
	Files []FileInfo `json:"files"`
	MS    int        `json:"ms"`
}

// FileInfo describes a file to upload.
type FileInfo struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Size int    `json:"size"`
}

// SettleArgs asks for the outcome of the latest action.
type SettleArgs struct {
	// Number is set if input is being sent at the same time. Settle then waits for its end, or for SettleNow.
	Number int `json:"number,omitempty"`
	// Since is an earlier Outcome.Count. A page that has not changed since then gets one more frame.
	Since *int `json:"since,omitempty"`
	// Read is a read to make at once, if the action plainly worked.
	Read *ReadArgs `json:"read,omitempty"`
}

// Outcome is the page script's report on an action.
type Outcome struct {
	// Watched is false if the document that took the action has gone. Nothing else is set then.
	Watched                                         bool
	Delivered, Blocked, Leaving, Changed, KeyDriven bool `json:",omitempty"`
	// Held is true if the action would have submitted a form without the owner's consent.
	Held  bool    `json:",omitempty"`
	Value Verdict `json:",omitempty"`
	// Invalid is the browser's complaint about a field, if one kept a form from being submitted. It is page text.
	Invalid string `json:",omitempty"`
	Count   int    `json:",omitempty"`
	// Read is the Reading for SettleArgs.Read.
	Read json.RawMessage `json:",omitempty"`
}

// Verdict says how a control holds the value that it was given.
type Verdict string

// Formatted is the same value in another format. Altered has parts added or lost.
const (
	Exact     Verdict = ""
	Formatted Verdict = "formatted"
	Altered   Verdict = "altered"
	Rejected  Verdict = "rejected"
)
