package ui

import (
	"strings"

	"fyne.io/fyne/v2"

	"bridge/internal/settings"
	"bridge/internal/ui/kit"
)

// retention sets how long activity is kept. A choice that would delete entries is saved only once it is confirmed.
func (f *settingsForm) retention() fyne.CanvasObject {
	question := kit.NewSlot()
	withdraw := func() { question.Follow(settings.Forever, func() fyne.CanvasObject { return nil }) }
	keep := func(days int) {
		withdraw()
		f.save(func(s *settings.Preferences) { s.ActivityDays = days })
	}
	choose := func(days int) {
		if now := f.app.settings().ActivityDays; days == settings.Forever || now != settings.Forever && days >= now {
			keep(days)
			return
		}
		question.Follow(days, func() fyne.CanvasObject {
			return kit.Notice(kit.Caution,
				kit.Grow(kit.Body("Delete activity that is older than "+count(days, "day")+", now and from now on? This cannot be undone.")),
				kit.NewButton(kit.Plain, "Cancel", withdraw), kit.NewButton(kit.Danger, "Delete", func() { keep(days) }))
		})
		f.app.redraw()
	}
	withdraw()
	name := func(days int) string { return strings.TrimSuffix(sentence(keptFor(days)), ".") }
	return kit.Card(explained("Keep activity", "Older entries are deleted. Only days on which Bridge runs count.",
		selector(f, []int{settings.Forever, 365, 90, 30, 7}, name, func(s *settings.Preferences) *int { return &s.ActivityDays }, choose),
	), question.Container)
}

func keptFor(days int) string {
	if days == settings.Forever {
		return "forever"
	}
	return "for " + count(days, "day")
}
