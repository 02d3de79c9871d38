package effect

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	viewRoles = []string{"tab", "textbox", "searchbox", "combobox", "listbox", "spinbutton"}
	// The name of an item is the user's data, and no command.
	itemRoles = []string{"row", "cell", "gridcell", "treeitem", "listitem", "article"}
	// These attributes make a framework send a request that changes something.
	remoteHints = regexp.MustCompile(`data-(turbo-)?(confirm|method)|hx-(post|put|patch|delete|confirm)`)
	deleteHints = regexp.MustCompile(`data-(turbo-)?method (?i:delete)|hx-delete`)
	pagingNames = regexp.MustCompile(`^(\d{1,4}|[‹›«»<>])$`)
	crosses     = regexp.MustCompile(`^[×✕✖✗╳❌xX]\x{fe0f}?$`)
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
	case c.Edit != "" || c.Tag == "select" || slices.Contains(viewRoles, c.Role) && c.Href == "":
		return Routine
	case c.Form != nil && (c.Type == "checkbox" || c.Type == "radio"):
		// Nothing happens until its form is submitted.
		return Routine
	}
	opensMenu := c.Popup == "true" || c.Popup == "menu" || c.Popup == "listbox"
	switch named := commandOf(c); {
	case named != None && opensMenu:
		return Unclassed
	case named != None:
		return named
	case c.Form != nil && slices.Contains(Words(c.Hints), "submit"):
		// Its own handler submits the form.
		return ofSubmit(c)
	case remoteHints.MatchString(c.Hints) || c.Type == "reset":
		return Unclassed
	case c.IsLink():
		return OfAddress(c.Href)
	case dismisses(c.Name) || opensMenu || c.Tag == "summary" || c.Expanded != "":
		return Routine
	case confirms(c.Name) || c.Alert:
		// Such a button takes its meaning from the dialog's question.
		return max(Unclassed, inText(c.Dialog))
	case pagingNames.MatchString(c.Name) || viewing().matches(fold(c.Name), strings.HasPrefix):
		return Routine
	}
	return Unclassed
}

// commandOf returns the sensitive effect that a control's name or icon commands, or None.
func commandOf(c Control) Class {
	if deleteHints.MatchString(c.Hints) {
		return Delete
	}
	class := None
	if c.IsLink() {
		_, class = addressEffects(c.Href)
	}
	names := []string{c.InnerName, c.Name}
	if slices.Contains(itemRoles, c.Role) {
		names = names[:1]
	}
	for _, name := range names {
		// On a link, or on a button that is made to be a tab, a noun names a place.
		if !c.IsLink() && !slices.Contains(Words(c.Hints), "tab") {
			class = max(class, buttonCommandIn(name))
		} else if len(strings.Fields(quotation.ReplaceAllString(name, ""))) <= longestCommand {
			class = max(class, commandIn(name))
		}
	}
	// A cross closes things far more often than it deletes them, whatever its code calls it.
	if name := strings.TrimSpace(c.Name + c.InnerName); !strings.ContainsFunc(name, unicode.IsLetter) && !crosses.MatchString(name) {
		class = max(class, icons().class(foldCode(c.Hints), strings.Contains))
	}
	return class
}

// ofSubmit classes the submission of a control's form.
func ofSubmit(c Control) Class {
	class := Submit
	// A field's label says what goes into it, and not what its form does.
	if c.Edit == "" && c.Tag != "select" && c.Type != "checkbox" && c.Type != "radio" {
		class = max(class, commandOf(c))
	}
	if c.Form == nil {
		return class
	}
	named, _ := addressEffects(c.Form.Action)
	class = max(class, buttonCommandIn(c.Form.Button), OfOperation(c.Form.Method))
	for _, secret := range c.Form.Secrets {
		if secret == "password" || secret == "one-time code" {
			class = max(class, Credential)
		} else if strings.Contains(secret, "card") || secret == "bank account" || secret == "security code" {
			class = Pay
		}
	}
	if class = max(class, named); class > Submit {
		return class
	}
	if isSearch(c) {
		return Search
	}
	if dismisses(c.Name) {
		return Submit
	}
	return max(Submit, inText(c.Dialog))
}

// isSearch reports whether a control's form is a plain search: it loads an address, and it or its button says that it searches.
func isSearch(c Control) bool {
	if !strings.EqualFold(c.Form.Method, http.MethodGet) || len(c.Form.Secrets) > 0 {
		return false
	}
	button := fold(c.Form.Button)
	if searching().matches(button, atAnEnd) && !strings.Contains(button, " save ") {
		return true
	}
	// A button with a name of its own may do something else with what was found.
	plain := !strings.ContainsFunc(button, unicode.IsLetter) || confirms(c.Form.Button) || isWhole(button, "submit") || isWhole(button, "find")
	return plain && (isSearchField(c) || strings.Contains(foldCode(c.Form.Hints), "search") || c.Submits && strings.Contains(foldCode(c.Hints), "search"))
}

func isSearchField(c Control) bool {
	return c.Type == "search" || c.Role == "searchbox" || c.Edit == "line" && searching().matches(fold(c.Name), strings.Contains)
}

// IsLink reports whether a control leads to an address, and is not a button in a link's clothes.
func (c Control) IsLink() bool {
	return c.Href != "" && !strings.HasPrefix(c.Href, "javascript:") && !strings.HasSuffix(c.Href, "#") && !strings.HasSuffix(c.Href, "#!")
}

// OfOption classes choosing an option. Choosing only sets a value, unless the list is really a menu of commands.
func OfOption(list Control, option string) Class {
	if list.Scripted {
		return ofSubmit(list)
	}
	if list.Form == nil && commandIn(option) == Delete {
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
