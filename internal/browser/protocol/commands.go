package protocol

import "bridge/internal/browser/driver"

// The commands for a browser.
var (
	Hello     = browserCommand[HelloArgs, struct{ Build, Name string }]("hello", noEffect)
	Tabs      = browserCommand[None, []driver.TabInfo]("tabs", noEffect)
	Open      = browserCommand[OpenArgs, driver.TabInfo]("open", hasEffect)
	RedactURL = browserCommand[URLArgs, string]("redactUrl", noEffect)
	Lease     = browserCommand[LeaseArgs, struct{ Origin string }]("lease", noEffect)
	Show      = browserCommand[Address, None]("show", noEffect)
	Release   = browserCommand[Address, None]("release", noEffect)
)

// The commands for a leased tab. Page has the effect of the operation that it carries.
var (
	Page             = tabCommand[PageCall, any]("page", noEffect)
	Input            = tabCommand[InputArgs, None]("input", hasEffect)
	Navigate         = tabCommand[URLArgs, None]("navigate", hasEffect)
	AnswerDialog     = tabCommand[DialogAnswer, None]("dialog", hasEffect)
	InterceptChooser = tabCommand[InterceptArgs, None]("chooser.intercept", noEffect)
	Redact           = tabCommand[RedactArgs, string]("redact", noEffect)
	Logs             = tabCommand[None, []LogEntry]("logs", noEffect)
	Screenshot       = tabCommand[ScreenshotArgs, Picture]("screenshot", noEffect)
	MirrorNext       = tabCommand[MirrorArgs, Patch]("mirror.next", noEffect)
	MirrorLeave      = tabCommand[MirrorArgs, None]("mirror.leave", noEffect)
)

// Address names a tab, and the hold on it, so that a late command cannot reach its next holder.
type Address struct {
	Tab   int    `json:"tab"`
	Lease string `json:"lease"`
}

// TabCall is the body of every command for a leased tab.
type TabCall struct {
	Address
	// Action is the id of the action that the command is a part of. With it, a command with an effect raises the guard.
	Action int `json:"action,omitempty"`
	Args   any `json:"args,omitempty"`
}

// PageCall carries a PageOp to a frame.
type PageCall struct {
	Frame int    `json:"frame"`
	Op    string `json:"op"`
	Args  any    `json:"args,omitempty"`
}

// HelloArgs names the build of the extension that the service expects.
type HelloArgs struct {
	Build string `json:"build"`
}

// URLArgs is an address.
type URLArgs struct {
	URL string `json:"url"`
}

// OpenArgs is an address to open, in the current window unless one is given.
type OpenArgs struct {
	URL    string `json:"url"`
	Window int    `json:"windowId,omitempty"`
}

// LeaseArgs sets a tab's policy.
type LeaseArgs struct {
	Address
	Policy driver.Policy `json:"args"`
}

// InputArgs is trusted input. Text is what the events type, if they type a whole text.
type InputArgs struct {
	Events []InputEvent `json:"events"`
	Text   string       `json:"text"`
}

// InputEvent is one debugger command.
type InputEvent struct {
	Method string         `json:"method"`
	Params map[string]any `json:"params"`
}

// DialogAnswer closes the open dialog.
type DialogAnswer struct {
	Accept bool   `json:"accept"`
	Text   string `json:"text"`
}

// InterceptArgs starts or ends the interception of file choosers.
type InterceptArgs struct {
	Enabled bool `json:"enabled"`
}

// RedactArgs is a text, or an address, that an agent wrote.
type RedactArgs struct {
	Text  string `json:"text"`
	IsURL bool   `json:"url"`
}

// ScreenshotArgs may name a box to mark and crop around, in CSS pixels of the top viewport.
type ScreenshotArgs struct {
	Outline *Rect `json:"outline,omitempty"`
}

// Picture is a JPEG image. Its longer side has at most 1,568 pixels.
type Picture struct {
	MediaType string
	Data      []byte
}

// MirrorArgs names one viewer of a mirror.
type MirrorArgs struct {
	Viewer string `json:"viewer"`
}

// Patch is what has changed since a viewer's last frame. Width and Height are those of the whole picture.
type Patch struct {
	Width, Height int
	Strips        []Strip
}

// Strip is one of the parts of a patch, which do not overlap.
type Strip struct {
	X, Y int
	WebP []byte `json:"webp"`
}

// LogEntry is a redacted line of the console or the network log.
type LogEntry struct{ Kind, Status, Text string }
