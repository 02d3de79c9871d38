package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// reasonField takes the reason for a denial. Enter and Escape in it deny.
type reasonField struct {
	widget.Entry
	refuse func()
}

func newReasonField(refuse func()) *reasonField {
	field := &reasonField{refuse: refuse}
	field.PlaceHolder = "If you deny it, tell the agent why (optional)"
	field.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	field.ExtendBaseWidget(field)
	return field
}

// TypedKey implements fyne.Focusable.
func (f *reasonField) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyEscape || key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter {
		f.refuse()
	} else {
		f.Entry.TypedKey(key)
	}
}
