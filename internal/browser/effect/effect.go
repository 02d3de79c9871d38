// Package effect says what a click, a key or an address will do, and so whether the owner must be asked.
// Structure decides first and wording second. What cannot be classed is not routine.
package effect

// Class is a kind of effect. A later class outranks an earlier one.
type Class int

// The classes. None needs no prompt, Routine can be allowed for a lease, and the rest always ask.
const (
	None Class = iota
	Routine
	Unclassed
	Submit
	Upload
	Send
	Publish
	Credential
	Run
	Delete
	Pay
)

var warnings = map[Class]string{
	Unclassed:  "Bridge cannot tell what this does.",
	Submit:     "This submits a form or confirms a change.",
	Upload:     "This uploads a file from your computer.",
	Send:       "This may send a message in your name.",
	Publish:    "This may publish something that others can see.",
	Credential: "This may send a password, sign in or out, or change who has access.",
	Run:        "This may run code or a command.",
	Delete:     "This may delete or cancel something.",
	Pay:        "This may make a purchase or a payment.",
}

// Sensitive reports whether the owner is asked every time.
func (c Class) Sensitive() bool { return c > Routine }

// Warning tells the owner what a sensitive effect is. It is empty for the others.
func (c Class) Warning() string { return warnings[c] }

// Control is what the page script reports about an element. Its text is redacted page text.
type Control struct {
	Role, Name string
	// Tag, Type and InnerName describe the native control that a click sets off, which may lie inside.
	Tag, Type, InnerName string
	// Hints are the words that the page's code has for it: ids, classes, icon names.
	Hints string
	Lang  string
	// Edit is "line", "text" or "picker" for an element that takes text.
	Edit            string
	Popup, Expanded string
	Href            string
	// Submits is true for a form's submit button; Scripted, if it was seen to submit from a script.
	Submits, Scripted bool
	Form              *Form
	// Dialog is the start of the text of the dialog that holds it; Alert, whether that is an alert dialog.
	Dialog string
	Alert  bool
}

// Form is the form that a control belongs to.
type Form struct {
	Action, Method string
	// Button names the submit button that the control is, or that Enter in it presses.
	Button string
	// Secrets are the kinds of secret field in the form.
	Secrets []string
}
