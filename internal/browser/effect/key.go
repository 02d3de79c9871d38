package effect

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var movingKeys = []string{"Tab", "Escape", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown"}

// Select all, undo, redo, bold, italic and underline.
var editingShortcuts = []string{"a", "z", "y", "b", "i", "u"}

var (
	plainRoles = []string{"button", "link", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "checkbox", "radio", "switch", "combobox"}

	terminals = compileOnce(terminalWords)
	codeCells = compileOnce(codeCellWords)
	codeNames = compileOnce(codeWords)
	chats     = compileOnce(chatWords)
)

// Moves reports whether a key only moves the focus, the caret or the view.
func Moves(key string) bool { return slices.Contains(movingKeys, key) }

// OfKey classes a key press on a control. command is true if Control, Alt or Meta is held.
func OfKey(c Control, key string, shift, command bool) Class {
	editing := c.Edit != ""
	switch {
	case c.Scripted:
		return ofSubmit(c)
	case key == "Enter":
		return ofEnter(c, shift, command)
	case Moves(key) && (editing || !command):
		return Routine
	case command:
		if editing && slices.Contains(editingShortcuts, strings.ToLower(key)) {
			return Routine
		}
		return Unclassed
	case key == "Backspace" || key == "Delete":
		if editing {
			return Routine
		}
		// The key deletes what is selected, which a button or a link is not.
		if slices.Contains(plainRoles, c.Role) {
			return Unclassed
		}
		return Delete
	case editing && utf8.RuneCountInString(key) == 1:
		return Routine
	case key == " ":
		return OfClick(c)
	}
	// Outside a field, any other key may be one of the site's shortcuts.
	return Unclassed
}

func ofEnter(c Control, shift, command bool) Class {
	switch {
	case c.Edit != "":
		return ofEnterInField(c, shift, command)
	case c.Form != nil && (c.Tag == "select" || c.Tag == "input" && c.Type != "button" && !c.Submits):
		return ofSubmit(c)
	case command && !c.Submits && !c.IsLink():
		return max(Unclassed, OfClick(c))
	}
	return OfClick(c)
}

func ofEnterInField(c Control, shift, command bool) Class {
	name, code := fold(c.Name), foldCode(c.Hints+" "+c.Within)
	lines := c.Edit == "text"
	switch {
	case terminals().matches(code, strings.Contains) && lines || terminals().matches(name, strings.HasPrefix):
		return Run
	case lines && (shift || command) && (codeCells().matches(name+code, strings.Contains) || codeNames().matches(name, strings.Contains)):
		return Run
	case c.Form != nil && !lines:
		return ofSubmit(c)
	case isSearchField(c):
		return Search
	case lines && shift && !command:
		return Unclassed
	case chats().matches(name, strings.Contains) || c.Form != nil && buttonCommandIn(c.Form.Button) == Send:
		return Send
	case c.Form != nil && command && (strings.Contains(name+fold(c.Form.Button), " comment ") || buttonCommandIn(c.Form.Button) != None):
		return ofSubmit(c)
	}
	// It starts a new line or keeps an edit, and whatever that saves is held.
	return Unclassed
}
