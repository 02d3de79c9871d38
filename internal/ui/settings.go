package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/settings"
	"bridge/internal/ui/kit"
)

// settingsForm edits settings.toml. Each change is saved at once, and a change to the file shows up here.
type settingsForm struct {
	app *app
	// controls are by the key of their setting.
	controls map[string]fyne.Disableable
}

func newSettingsForm(a *app) *settingsForm { return &settingsForm{a, map[string]fyne.Disableable{}} }

func openSettings(ctx context.Context, a *app) screen {
	f, fault := newSettingsForm(a), kit.NewSlot()
	body := scrolling(fault.Container, ruled(f.row("theme"), f.row("notifications")), ruled(
		f.row("approval_timeout", time.Minute, 2*time.Minute, 5*time.Minute, 10*time.Minute, 30*time.Minute),
		f.row("lease_duration", 5*time.Minute, 10*time.Minute, 15*time.Minute, 30*time.Minute),
	), f.retention(), ruled(
		explained("Agents and chat", "Models, permissions and channels are set in your browser.",
			kit.NewButton(kit.Plain, "Dashboard", func() { a.do(a.openDashboard) })),
	), kit.Card(
		kit.Column(1, kit.Body("Settings file").Bold(), kit.Hint("You can edit it while Bridge runs. Nothing in it grants access.")),
		a.copyable(a.service.Settings().Path()),
	), kit.Caption("Bridge "+a.state.Version))

	update := func(state owner.State) {
		err := f.refresh()
		fault.Follow([]any{err, state.Fault}, func() fyne.CanvasObject {
			if err == nil || err.Error() == state.Fault {
				return nil
			}
			return problem(kit.Bad, "The settings file has a fault", sentence(err.Error()))
		})
	}
	every(ctx, 2*time.Second, func() {
		// An edit to the file is no event to the service, but it changes what the service reports.
		fetch(ctx, owner.GetState.On(a.service.Window()), func(state owner.State, err error) {
			if err == nil {
				a.state.Fault = state.Fault
				a.redraw()
			}
		})
	})
	return screen{headed("Settings", kit.Hint("Changes apply at once."), body), update}
}

func (a *app) openDashboard(ctx context.Context) error {
	link, err := owner.OpenDashboard(ctx, a.service.Window())
	if err == nil {
		if err = platform.Open(link.URL, ""); err != nil {
			return fmt.Errorf(`no browser could be opened (%w); run "bridge dashboard" for a link`, err)
		}
	}
	return err
}

// row draws a setting as a check box, or as a list of its choices and the suggested values.
func (f *settingsForm) row(key string, suggested ...any) fyne.CanvasObject {
	return f.rowWith(key, func(value any) { f.save(key, value) }, suggested...)
}

// rowWith is row with a handler in place of saving.
func (f *settingsForm) rowWith(key string, choose func(any), suggested ...any) fyne.CanvasObject {
	field, _ := settings.FileSection.Field(key)
	if _, isBool := field.Default.(bool); isBool {
		check := widget.NewCheck("", func(on bool) { choose(on) })
		f.controls[key] = check
		return explained(field.Title, field.Description, check)
	}
	values, names := slices.Concat(field.Choices, suggested), []string{}
	for _, value := range values {
		names = append(names, valueName(value))
	}
	list := widget.NewSelect(names, func(name string) { choose(values[slices.Index(names, name)]) })
	f.controls[key] = list
	return explained(field.Title, field.Description, kit.AtLeast(180, 0, kit.Outlined(list)))
}

func valueName(value any) string {
	name := settings.Text(value)
	if days, ok := value.(settings.Days); ok {
		name = keptFor(days)
	} else if d, ok := value.(time.Duration); ok && d%time.Minute == 0 {
		name = english.Plural(int(d/time.Minute), "minute", "")
	} else if name == "system" {
		name = "follow the system"
	}
	return strings.TrimSuffix(sentence(name), ".")
}

func (f *settingsForm) save(key string, value any) {
	if err := f.app.service.Settings().Set(key, value); err != nil {
		f.app.fail(fmt.Errorf("the setting was not saved: %w", err))
	}
	f.app.redraw()
}

// refresh shows what the file holds, even a value that no list offers. A fault in the file disables the controls.
func (f *settingsForm) refresh() error {
	current, err := f.app.service.Settings().Load()
	for key, control := range f.controls {
		switch control := control.(type) {
		case *widget.Check:
			setCheck(control, current.Values.Bool(key))
		case *widget.Select:
			if name := valueName(current.Values[key]); name != control.Selected {
				control.Selected = name
				control.Refresh()
			}
		}
		if control.Disabled() != (err != nil) {
			enable(control, err == nil)
		}
	}
	return err
}

// copyable shows text that the person has to paste somewhere else.
func (a *app) copyable(text string) fyne.CanvasObject {
	return kit.Row(8, kit.Grow(kit.Well(kit.Code(text))), a.copyButton("Copy", func() string { return text }))
}

func (a *app) copyButton(label string, text func() string) fyne.CanvasObject {
	var button *kit.Button
	button = kit.NewButton(kit.Plain, label, func() {
		a.fyne.Clipboard().SetContent(text())
		button.Label.Set("Copied")
		time.AfterFunc(2*time.Second, func() { onUI(a.ctx, func() { button.Label.Set(label) }) })
	})
	return kit.AtLeast(max(button.MinSize().Width, 80), 0, button)
}
