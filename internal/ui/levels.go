package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/ui/kit"
)

// newLevelSwitch shows the four levels side by side.
func newLevelSwitch(pick func(lease.Level)) *kit.Switch {
	var labels []string
	for _, level := range lease.Levels {
		labels = append(labels, level.String())
	}
	return kit.NewSwitch(labels, func(i int) { pick(lease.Levels[i]) })
}

// levelChoice stands for a prompt's offers when they are levels: the person sets it, and then presses Allow.
type levelChoice struct {
	content  fyne.CanvasObject
	chosen   gate.Level
	remember *widget.Check
}

func newLevelChoice(levels gate.Levels) *levelChoice {
	c := &levelChoice{remember: widget.NewCheck("Remember this site", nil)}
	var labels []string
	for _, level := range levels.Choices {
		labels = append(labels, level.Label)
	}
	meaning := kit.Hint("")
	var choices *kit.Switch
	pick := func(i int) {
		c.chosen = levels.Choices[i]
		choices.Select(i)
		meaning.Set(c.chosen.Meaning)
	}
	choices = kit.NewSwitch(labels, pick)
	pick(slices.IndexFunc(levels.Choices, func(level gate.Level) bool { return level.Offer == "" }))
	// The longest meaning fits, so that nothing moves under the pointer.
	c.content = kit.Column(8, choices.Content, kit.AtLeast(0, 42, kit.Column(0, meaning)),
		kit.Column(0, kit.Pad(0, -6, c.remember), kit.Caption(levels.Remember)))
	return c
}

// offer is the id of the offer that Allow takes.
func (c *levelChoice) offer() string {
	switch {
	case c == nil:
		return ""
	case c.remember.Checked:
		return c.chosen.Lasting
	}
	return c.chosen.Offer
}
