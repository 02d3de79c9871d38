package effect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A link with more words than this is a headline, not a command.
const longestCommand = 5

var (
	choiceRoles = []string{"checkbox", "radio", "switch", "option", "menuitemcheckbox", "menuitemradio", "treeitem", "slider"}
	viewRoles   = []string{"tab", "textbox", "searchbox", "combobox", "listbox", "spinbutton"}
	// These attributes make a framework send a request that changes something.
	remoteHints = regexp.MustCompile(`data-(turbo-)?(confirm|method (?i:post|put|patch))|hx-(post|put|patch|confirm)|\b(danger|destructive)\b`)
	pagingNames = regexp.MustCompile(`^(\d{1,4}|[+‹›«»<>])$`)
)

// OfClick classes a click on a control.
func OfClick(c Control) Class {
	switch {
	case c.Submits && !c.Scripted && c.Form != nil && c.Form.Method == "dialog" && dismisses(c.Name):
		// Such a form sends nothing, and only closes its dialog.
		return Routine
	case c.Submits:
		return ofSubmit(c)
	case c.Type == "file":
		return Upload
	case c.Type == "reset":
		return Delete
	case c.Edit != "" || c.Tag == "select" || slices.Contains(viewRoles, c.Role) && c.Href == "":
		return Routine
	case c.Form != nil && (c.Type == "checkbox" || c.Type == "radio"):
		// Nothing happens until its form is submitted.
		return Routine
	}
	if named := ofWording(c); named != None {
		return named
	}
	if remoteHints.MatchString(c.Hints) {
		return Unclassed
	}
	if c.IsLink() {
		return OfAddress(c.Href)
	}
	choice := slices.Contains(choiceRoles, c.Role) || c.Type == "checkbox" || c.Type == "radio"
	discloses := c.Tag == "summary" || c.Expanded != "" || c.Popup != "" && c.Popup != "false"
	if choice || discloses || dismisses(c.Name) {
		return Routine
	}
	// In a dialog, a plain word such as "Go" takes its meaning from the question.
	if asked := inText(c.Dialog); asked > Submit {
		return asked
	}
	if c.Alert || !understood(c) {
		return Unclassed
	}
	return Routine
}

// ofSubmit classes the submission of a control's form.
func ofSubmit(c Control) Class {
	class := max(Submit, ofWording(c))
	if c.Form != nil {
		class = max(class, inLabel(c.Form.Button), inAddress(c.Form.Action), inCode(c.Form.Method))
		for _, secret := range c.Form.Secrets {
			if secret == "password" || secret == "one-time code" {
				class = max(class, Credential)
			} else if strings.Contains(secret, "card") || secret == "bank account" || secret == "security code" {
				class = Pay
			}
		}
	}
	if class == Submit && !dismisses(c.Name) {
		return max(class, inText(c.Dialog))
	}
	return class
}

func ofWording(c Control) Class {
	name := strings.TrimSpace(c.Name + " " + c.InnerName)
	link, words := c.IsLink(), len(strings.Fields(name))
	switch {
	case !strings.ContainsFunc(name, unicode.IsLetter):
		return max(inLabel(name), inLabel(splitCode(c.Hints)), inAddress(c.Href))
	case link && words > longestCommand:
		return max(inCode(c.Hints), inAddress(c.Href))
	case link && words > 1 && inLabel(name) != Delete:
		// "Order history" and "Release notes" are places.
		return max(inText(name), inCode(c.Hints), inAddress(c.Href))
	}
	class := max(inLabel(name), inCode(c.Hints), inAddress(c.Href))
	if class == Submit {
		return max(class, inText(c.Dialog))
	}
	return class
}

// understood reports whether a name that holds no known effect word can be taken as harmless.
// That needs either English, whose effect words Bridge knows well, or a word known to be harmless.
func understood(c Control) bool {
	name := strings.TrimSpace(cmp.Or(c.Name, c.InnerName))
	if pagingNames.MatchString(name) || harmless(name) {
		return true
	}
	foreign := strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	language, _, _ := strings.Cut(strings.ToLower(c.Lang), "-")
	return len(latinLetters.FindString(name)) > 0 && !foreign && (language == "" || language == "en")
}

// One letter, such as an "x", is an icon.
var latinLetters = regexp.MustCompile(`[A-Za-z]{2}`)

// IsLink reports whether a control leads to an address, and is not a button in a link's clothes.
func (c Control) IsLink() bool {
	return c.Href != "" && !strings.HasPrefix(c.Href, "javascript:") && !strings.HasSuffix(c.Href, "#") && !strings.HasSuffix(c.Href, "#!")
}

// OfAddress classes a visit to an address.
func OfAddress(address string) Class {
	if scheme, _, _ := strings.Cut(address, ":"); !slices.Contains([]string{"http", "https", "blob", "data"}, strings.ToLower(scheme)) {
		// The browser hands it to another program.
		return Unclassed
	}
	return max(Routine, inAddress(address))
}

// OfOption classes choosing an option. Choosing only sets a value, unless the list is really a menu of commands.
func OfOption(list Control, option string) Class {
	if list.Scripted {
		return ofSubmit(list)
	}
	if list.Form == nil && inCode(option) == Delete {
		return Delete
	}
	return None
}

// OfEdit classes typing into a field, which needs no prompt unless it was seen to submit its form.
func OfEdit(field Control) Class {
	if field.Scripted {
		return ofSubmit(field)
	}
	return None
}

// OfDialog classes accepting a page's dialog.
func OfDialog(message string) Class { return max(Submit, inText(message)) }
