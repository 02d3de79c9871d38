// Package effect says whether a click, a key or an address has a sensitive effect, about which the owner is
// asked beforehand. Ordinary changes need no guess, since their writes are held as they leave.
package effect

// Class is a kind of effect. A later class outranks an earlier one.
type Class int

// The classes. Those after Unclassed are sensitive.
const (
	// None needs no prompt at any level.
	None Class = iota
	// Routine is known to be harmless.
	Routine
	// Search is harmless too, though it may submit a form.
	Search
	// Unclassed is ordinary where writes can be held, and asks where they cannot.
	Unclassed
	Launch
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
	Launch:     "This opens another program on your computer.",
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
func (c Class) Sensitive() bool { return c > Unclassed }

// Warning tells the owner why they are asked. It is empty for a harmless class.
func (c Class) Warning() string { return warnings[c] }

// Control is what the page script reports about an element. Its text is redacted page text.
type Control struct {
	Role, Name string
	// Tag, Type and InnerName describe the native control that a click sets off, which may lie inside.
	Tag, Type, InnerName string
	// Hints are the words that the page's code has for it: ids, classes, icon names.
	Hints string
	// Within is the words that the code has for what surrounds a multi-line field.
	Within string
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
	// Hints are the words that the code has for the form.
	Hints string
	// Secrets are the kinds of secret field in the form.
	Secrets []string
}
