package ui

import (
	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize/english"

	"bridge/internal/settings"
	"bridge/internal/ui/kit"
)

// retention sets how long activity is kept. A choice that would delete entries is saved only once it is confirmed.
func (f *settingsForm) retention() fyne.CanvasObject {
	question := kit.NewSlot()
	withdraw := func() { question.Follow(settings.Forever, func() fyne.CanvasObject { return nil }) }
	keep := func(days settings.Days) {
		withdraw()
		f.save("keep_activity", days)
	}
	choose := func(value any) {
		days := value.(settings.Days)
		if now := f.app.settings().ActivityDays; days == settings.Forever || now != settings.Forever && days >= now {
			keep(days)
			return
		}
		question.Follow(days, func() fyne.CanvasObject {
			return kit.Notice(kit.Caution,
				kit.Grow(kit.Body("Delete activity that is older than "+english.Plural(int(days), "day", "")+", now and from now on? This cannot be undone.")),
				kit.NewButton(kit.Plain, "Cancel", withdraw), kit.NewButton(kit.Danger, "Delete", func() { keep(days) }))
		})
		f.app.redraw()
	}
	withdraw()
	return kit.Card(f.rowWith("keep_activity", choose, settings.Forever, settings.Days(365), settings.Days(90), settings.Days(30), settings.Days(7)), question.Container)
}

func keptFor(days settings.Days) string {
	if days == settings.Forever {
		return "forever"
	}
	return "for " + english.Plural(int(days), "day", "")
}
