package gate

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"bridge/internal/form"
)

// Prompt is a request that waits for the owner. Its text has been through Legible,
// so a surface shows it as it is, and shows all of it.
type Prompt struct {
	ID         string `json:"id"`
	Caller     string `json:"caller"`
	CallerName string `json:"callerName"`
	Action     string `json:"action"`
	// Summary says what will happen, in Bridge's words: `Click the "Pay" button on shop.example`.
	Summary string `json:"summary"`
	// Warning names a sensitive effect: "This makes a payment." It is empty for a routine request.
	Warning string   `json:"warning,omitempty"`
	Details []Detail `json:"details,omitempty"`
	// Offers are ways to allow more than this one request.
	Offers []Offer `json:"offers,omitempty"`
	// Site is the origin that the request is for, if the owner may want to block it instead.
	Site string `json:"site,omitempty"`
	// Levels, if set, arranges the offers for a surface that can show them as one choice.
	Levels *Levels `json:"-"`
	// Fields make the prompt a question: allowing it takes their values. Of an option, only the label is for showing.
	Fields  []form.Field `json:"fields,omitempty"`
	Created time.Time    `json:"created"`
	Expires time.Time    `json:"expires"`
	// Picture shows the target, outlined. It may be nil, and never leaves the process.
	Picture image.Image `json:"-"`
}

// Detail is one labelled fact of a request.
type Detail struct {
	Label string `json:"label"`
	Value string `json:"value"`
	// FromCaller marks the caller's own words, which Bridge does not vouch for.
	FromCaller bool `json:"fromCaller,omitempty"`
	// Block keeps line breaks, for a diff or a script. A surface sets it apart from Bridge's own text.
	Block bool `json:"block,omitempty"`
	// OfLevel marks the detail that a surface leaves out if it shows the prompt's Levels.
	OfLevel bool `json:"-"`
	// Steady, if set, is Value less what changes by itself. It stands for Value when two requests are compared.
	Steady string `json:"-"`
}

// Offer is a way to allow a request together with later ones like it.
type Offer struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Grant is the standing grant that the offer makes. Without it, the choice only reaches the action.
	Grant *GrantSpec `json:"-"`
	// Minor offers get no button of their own.
	Minor bool `json:"-"`
}

// Levels are the degrees to which a request can be allowed, lowest first, each for now or to be remembered.
type Levels struct {
	Choices []Level
	// Remember says what remembering means.
	Remember string
}

// Level is one such degree.
type Level struct {
	Label, Meaning string
	// Offer is the id of the offer that gives it, or empty for the level that was asked for. Lasting also remembers it.
	Offer, Lasting string
}

// Answer is the owner's decision on a prompt.
type Answer struct {
	Allow bool
	// Offer is the id of the chosen offer, or empty for this request alone.
	Offer string
	// Surface says where the owner answered, for the record: "the dialog".
	Surface string
	// By names who answered, if it was not the owner.
	By string
	// Values are by field id. The record never keeps them.
	Values map[string]any
	// Reason goes with a denial, to the caller.
	Reason string
	// Unproven says that someone other than the owner could have answered, so the reason is not called theirs.
	Unproven bool
	// Once keeps a denial from being remembered.
	Once bool
	// repeats is set when an earlier denial answered in the owner's place.
	repeats *Denial
	// grant is set when a standing grant answered in the owner's place.
	grant *Grant
}

// verdict says how a request was decided, and by whom.
func (a Answer) verdict() string {
	source := cmp.Or(a.By, "the owner") + " in " + a.Surface
	switch {
	case a.grant != nil:
		return "covered by grant " + a.grant.ID + " (" + a.grant.Label + ")"
	case a.repeats != nil:
		return "the same as request " + a.repeats.ID + ", denied by " + source
	case a.Allow:
		return "allowed by " + source
	}
	return "denied by " + source
}

// Legible spells out what could hide or forge text in a prompt or a terminal:
// control and invisible characters, direction overrides and long padding.
func Legible(text string) string { return legible(text, paddingInText) }

// These are the longest runs of spaces that are shown as they are. A block's lines may be indented code.
const paddingInText, paddingInBlock = 8, 40

func legible(text string, longestPadding int) string {
	var out strings.Builder
	spaces := 0
	flush := func() {
		if spaces > longestPadding {
			out.WriteString(" [" + strconv.Itoa(spaces) + " spaces] ")
		} else {
			out.WriteString(strings.Repeat(" ", spaces))
		}
		spaces = 0
	}
	selectable := false
	for _, r := range text {
		// One selector picks the look of an emoji or an ideograph. Any other is invisible, and can carry data.
		selector := r >= utf8.RuneSelf && unicode.Is(unicode.Variation_Selector, r)
		shows := unicode.IsPrint(r) && r != '\u2800' && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) && (!selector || selectable)
		selectable = shows && !selector && r >= utf8.RuneSelf
		if r == ' ' {
			spaces++
			continue
		}
		flush()
		if shows {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	flush()
	return out.String()
}

func legibleField(field form.Field) form.Field {
	field.Label, field.Options = Legible(field.Label), slices.Clone(field.Options)
	for i, option := range field.Options {
		field.Options[i].Label = Legible(option.Label)
	}
	return field
}

func (d Detail) legible() Detail {
	d.Label = Legible(d.Label)
	if !d.Block {
		d.Value = Legible(d.Value)
		return d
	}
	lines := strings.Split(d.Value, "\n")
	for i, line := range lines {
		lines[i] = legible(line, paddingInBlock)
	}
	d.Value = strings.Join(lines, "\n")
	return d
}
