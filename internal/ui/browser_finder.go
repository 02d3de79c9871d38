package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

// finder lists the browser's tabs, and attaches the one that the person picks.
type finder struct {
	ctx     context.Context
	browser *browserScreen

	all, shown []lease.Candidate
	chosen     string
	callers    []gate.CallerInfo

	filter, origins *widget.Entry
	list            *widget.List
	blank           *kit.Slot
	caller          *widget.Select
	level           lease.Level
	logs            *widget.Check
	attach          *kit.Button
}

func (b *browserScreen) finder(ctx context.Context) screen {
	f := &finder{ctx: ctx, browser: b, filter: widget.NewEntry(), blank: kit.NewSlot()}
	f.filter.PlaceHolder, f.filter.OnChanged = "Filter by title or address", func(string) { f.narrow() }
	f.list = widget.NewList(func() int { return len(f.shown) }, newTabRow, func(i widget.ListItemID, item fyne.CanvasObject) {
		row, _ := item.(*kit.ListRow)
		row.Set(f.shown[i].Title, f.shown[i].URL)
	})
	f.list.HideSeparators = true
	f.list.OnSelected = func(i widget.ListItemID) { f.chosen = f.shown[i].ID; f.check() }
	body := kit.Column(10,
		kit.Row(8, kit.Grow(f.filter), kit.NewButton(kit.Plain, "Refresh", f.load)),
		kit.Grow(kit.Frame(kit.Surface, container.NewStack(kit.Pad(6, 6, f.list), f.blank.Container))),
		f.accessOptions(),
		kit.Row(8, kit.Grow(kit.Caption("Sending, paying, deleting and publishing always ask you first.")), b.button(kit.Plain, "Cancel", b.attached), f.attach),
	)
	f.load()
	return screen{headed("Attach a tab", kit.Hint("One agent gets one tab, on its present site, for a limited time."), body), f.update}
}

func newTabRow() fyne.CanvasObject {
	title, address := kit.Body("").Bold().Clipped(), kit.Caption("").Clipped()
	return kit.NewListRow(kit.Column(0, title, address), title, address)
}

func (f *finder) accessOptions() fyne.CanvasObject {
	f.caller = widget.NewSelect(nil, func(string) { f.check() })
	meaning := kit.Hint("")
	var levels *kit.Switch
	pick := func(level lease.Level) {
		f.level = level
		levels.Select(int(level))
		meaning.Set(lease.Rights{Level: level}.Describe())
	}
	levels = newLevelSwitch(pick)
	pick(lease.Read)
	f.logs = widget.NewCheck("Console and network logs", nil)
	f.origins = widget.NewEntry()
	f.origins.PlaceHolder = "Optional, such as https://login.example.com"
	f.attach = kit.NewButton(kit.Primary, "Attach", f.submit)
	f.attach.Disable()
	field := func(label string, input fyne.CanvasObject) fyne.CanvasObject {
		return kit.Column(4, kit.Caption(label), input)
	}
	return kit.Card(
		kit.Column(4, kit.Row(16, kit.Grow(levels.Content), f.logs), meaning),
		container.NewGridWithColumns(2, field("Give it to", kit.Outlined(f.caller)), field("Other sites that it may go to", f.origins)),
	)
}

func (f *finder) load() {
	f.say("Asking the browser…", "")
	fetch(f.ctx, owner.Tabs.On(f.browser.app.service.Window()), func(tabs []lease.Candidate, err error) {
		f.all = tabs
		f.narrow()
		f.browser.app.window.Canvas().Focus(f.filter)
		if err != nil {
			f.say("The tabs could not be listed", sentence(err.Error()))
		}
	})
}

func (f *finder) say(title, text string) {
	kit.Shown(f.list, title == "")
	f.blank.Follow([]string{title, text}, func() fyne.CanvasObject {
		if title == "" {
			return nil
		}
		return kit.Empty(theme.SearchIcon(), title, text)
	})
}

// narrow shows the tabs that match the filter. A tab that is out of sight cannot stay chosen.
func (f *finder) narrow() {
	wanted := strings.ToLower(strings.TrimSpace(f.filter.Text))
	f.shown = slices.DeleteFunc(slices.Clone(f.all), func(tab lease.Candidate) bool {
		return !strings.Contains(strings.ToLower(tab.Title+" "+tab.URL), wanted)
	})
	chosen := slices.IndexFunc(f.shown, func(tab lease.Candidate) bool { return tab.ID == f.chosen || len(f.shown) == 1 })
	f.chosen = ""
	f.list.UnselectAll()
	f.list.Refresh()
	switch {
	case len(f.all) == 0:
		f.say("No web page is open", "Open the site in your browser, sign in if you need to, then choose Refresh.")
	case len(f.shown) == 0:
		f.say("No tab matches", "Try fewer letters.")
	default:
		f.say("", "")
	}
	if chosen >= 0 {
		f.list.Select(chosen)
	}
	f.check()
}

// update follows the callers. One that goes is never silently replaced by another.
func (f *finder) update(state owner.State) {
	state.Callers = slices.DeleteFunc(slices.Clone(state.Callers), func(caller gate.CallerInfo) bool { return caller.NoTabs })
	if f.callers != nil && slices.Equal(f.callers, state.Callers) {
		return
	}
	chosen, first := f.caller.Selected, len(f.callers) == 0
	f.callers, f.caller.Options = append([]gate.CallerInfo{}, state.Callers...), nil
	for _, caller := range f.callers {
		f.caller.Options = append(f.caller.Options, fmt.Sprintf("%s · %s", caller.Name, caller.ID))
	}
	f.caller.PlaceHolder = "Choose an agent"
	if len(f.callers) == 0 {
		f.caller.PlaceHolder = holder(lease.Info{})
	}
	enable(f.caller, len(f.callers) > 0)
	f.caller.ClearSelected()
	f.caller.SetSelected(chosen)
	if first && len(f.callers) == 1 {
		f.caller.SetSelectedIndex(0)
	}
}

func (f *finder) check() {
	enable(f.attach, f.chosen != "" && (len(f.callers) == 0 || f.caller.SelectedIndex() >= 0))
}

func (f *finder) submit() {
	order := lease.Attachment{
		Tab:     f.chosen,
		Rights:  lease.Rights{Level: f.level, Logs: f.logs.Checked},
		Origins: strings.FieldsFunc(f.origins.Text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }),
	}
	if i := f.caller.SelectedIndex(); i >= 0 {
		order.To = f.callers[i].ID
	}
	a := f.browser.app
	f.attach.Disable()
	attach := func(ctx context.Context) (lease.Info, error) { return owner.Attach(ctx, a.service.Window(), order) }
	fetch(f.ctx, attach, func(attached lease.Info, err error) {
		a.window.showError(err)
		f.check()
		if err == nil {
			a.watched = attached.ID
			f.browser.turnTo(f.browser.attached)
		}
	})
}

func enable(control fyne.Disableable, enabled bool) {
	if enabled {
		control.Enable()
	} else {
		control.Disable()
	}
}
