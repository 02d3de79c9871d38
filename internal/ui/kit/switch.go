package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// Switch is a row of options, of which one is selected.
type Switch struct {
	Content fyne.CanvasObject
	options []*Button
}

// NewSwitch returns a switch that reports a press to pick, and leaves the selection to Select.
func NewSwitch(labels []string, pick func(int)) *Switch {
	s, row := &Switch{}, container.NewGridWithRows(1)
	for i, label := range labels {
		s.options = append(s.options, NewButton(Quiet, label, func() { pick(i) }))
		row.Add(s.options[i])
	}
	s.Content = Frame(Sunken, Pad(3, 3, row))
	return s
}

// Select marks one option.
func (s *Switch) Select(selected int) {
	for i, option := range s.options {
		if i == selected {
			option.SetLook(Chosen)
		} else {
			option.SetLook(Quiet)
		}
	}
}
