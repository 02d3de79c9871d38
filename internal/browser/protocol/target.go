package protocol

import "bridge/internal/browser/effect"

// The operations that find and describe an element.
var (
	Aim            = pageOp[AimArgs, Aimed]("aim", noEffect)
	Context        = pageOp[Locator, Surroundings]("context", noEffect)
	FrameSpot      = pageOp[FrameSpotArgs, Spot]("frame.spot", noEffect)
	NoteOtherLists = pageOp[Locator, None]("option.others", noEffect)
	AwaitOption    = pageOp[AwaitOptionArgs, bool]("option.await", noEffect)
	CheckUpload    = pageOp[Locator, struct{ Own, Multiple bool }]("upload.check", noEffect)
)

// Locator names an element: a ref, an option of a ref's list, or with neither whatever has the focus.
type Locator struct {
	Ref    int     `json:"ref,omitempty"`
	Option *string `json:"option,omitempty"`
}

// Via is how an action reaches its element.
type Via string

// ViaField needs the element in reach, but not under the pointer. ViaScript needs neither.
const (
	ViaPointer Via = "pointer"
	ViaField   Via = "field"
	ViaScript  Via = "direct"
)

// Target is an element, and how to reach it.
type Target struct {
	Locator
	Via Via `json:"via"`
}

// AimArgs is a target to describe. Arm also starts the guard for a click, or for typing if there is a Text.
type AimArgs struct {
	Target
	Typing
	Arm bool `json:"arm,omitempty"`
}

// Aimed is the reply to Aim.
type Aimed struct {
	Facts Facts
	Spot  *Spot
	Armed bool
}

// Facts describes an element. A stamp stands for text that stays in the page, and changes when that does.
type Facts struct {
	effect.Control
	Key, Stamp, RowStamp                   string
	Origin, Row, Secret                    string
	Disabled, ReadOnly, Multiple, Selected bool
	// Frame is the id of the frame that the element holds, or -1 if that frame is withheld.
	Frame int
	// Holding is true if the writes of the element's document can be held.
	Holding bool
}

// Spot is a point in a frame's viewport, and the box of the element there.
type Spot struct {
	X   float64 `json:"x"`
	Y   float64 `json:"y"`
	Box Rect    `json:"box"`
}

// Rect is a rectangle in CSS pixels.
type Rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// FrameSpotArgs is a spot in a child frame, to be moved into its parent's viewport.
type FrameSpotArgs struct {
	Frame int  `json:"frame"`
	Spot  Spot `json:"spot"`
}

// AwaitOptionArgs is an option, and the longest wait for it to show.
type AwaitOptionArgs struct {
	Locator
	MS int `json:"ms"`
}

// Surroundings is what the owner sees around a target, and what must not change while they decide.
type Surroundings struct {
	Fields []Field
	// Text is the line or two next to a target that is in no form, dialog or row. SteadyText is Text less its counters.
	Text, SteadyText                            string
	TextStamp, NearbyAmountsStamp, AmountsStamp string
}

// Field is one value of the form around a target. Value is redacted; Stamp changes when the real value does.
type Field struct {
	Key, Label, Value, Stamp string
	Hidden, Radio, Empty     bool
	// Backing is true if only scripts fill it; Loose, if they may at any time, as with a token;
	// and Copy, if it repeats a visible field.
	Backing, Loose, Copy bool
	// Kept is about the last value that the agent gave it.
	Kept Verdict
}
