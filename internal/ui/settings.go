package ui

import (
	"context"
	"fmt"
	"slices"
	"time"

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
	// refreshers each bring one control up to date.
	refreshers []func(settings.Preferences)
	controls   []fyne.Disableable
}

func openSettings(ctx context.Context, a *app) screen {
	f := &settingsForm{app: a}
	themes := map[string]string{"system": "Follow the system", "light": "Light", "dark": "Dark"}
	fault := kit.NewSlot()
	path := a.service.Settings().Path()
	body := scrolling(fault.Container, ruled(
		explained("Appearance", "For the window and the approval dialog.",
			pick(f, settings.Themes, func(theme string) string { return themes[theme] }, func(s *settings.Preferences) *string { return &s.Theme })),
		explained("Notifications", "Announce each request that waits for you.",
			f.toggle(func(s *settings.Preferences) *bool { return &s.Notifications })),
	), ruled(
		explained("Time to answer", "A request that you leave alone for this long is denied.",
			pick(f, minutes(1, 2, 5, 10, 30), span, func(s *settings.Preferences) *time.Duration { return &s.ApprovalTimeout })),
		explained("Time on a tab", "An agent loses a tab after this long, unless you extend it.",
			pick(f, minutes(5, 10, 15, 30), span, func(s *settings.Preferences) *time.Duration { return &s.LeaseDuration })),
	), f.retention(), ruled(
		explained("Agents and chat", "Models, permissions and channels are set in your browser.",
			kit.NewButton(kit.Plain, "Dashboard", func() { a.do(a.openDashboard) })),
	), kit.Card(
		kit.Column(1, kit.Body("Settings file").Bold(), kit.Hint("You can edit it while Bridge runs. Nothing in it grants access.")),
		a.copyable(path),
	), kit.Caption("Bridge "+a.state.Version))

	update := func(state owner.State) {
		settings, err := a.service.Settings().Load()
		for i, refresh := range f.refreshers {
			refresh(settings)
			if f.controls[i].Disabled() != (err != nil) {
				enable(f.controls[i], err == nil)
			}
		}
		fault.Follow([]any{err, state.Fault}, func() fyne.CanvasObject {
			if err == nil || err.Error() == state.Fault {
				return nil
			}
			return problem(kit.Bad, "The settings file has a fault", sentence(err.Error()))
		})
	}
	every(ctx, 2*time.Second, func() {
		// An edit to the file is no event to the service, but it changes what the service reports.
		fetch(ctx, a.service.Window().State, func(state owner.State, err error) {
			if err == nil {
				a.state.Fault = state.Fault
				a.redraw()
			}
		})
	})
	return screen{headed("Settings", kit.Hint("Changes apply at once."), body), update}
}

func (a *app) openDashboard(ctx context.Context) error {
	link, err := a.service.Window().OpenDashboard(ctx)
	if err == nil {
		if err = platform.Open(link.URL, ""); err != nil {
			return fmt.Errorf(`no browser could be opened (%w); run "bridge dashboard" for a link`, err)
		}
	}
	return err
}

func minutes(counts ...int) (durations []time.Duration) {
	for _, n := range counts {
		durations = append(durations, time.Duration(n)*time.Minute)
	}
	return durations
}

func span(d time.Duration) string {
	if d%time.Minute != 0 {
		return d.String()
	}
	return count(int(d/time.Minute), "minute")
}

func (f *settingsForm) save(change func(*settings.Preferences)) {
	settings := f.app.settings()
	change(&settings)
	if err := f.app.service.Settings().Save(settings); err != nil {
		f.app.fail(fmt.Errorf("the setting was not saved: %w", err))
	}
	f.app.redraw()
}

func (f *settingsForm) toggle(field func(*settings.Preferences) *bool) fyne.CanvasObject {
	check := widget.NewCheck("", func(on bool) { f.save(func(s *settings.Preferences) { *field(s) = on }) })
	f.controls = append(f.controls, check)
	f.refreshers = append(f.refreshers, func(s settings.Preferences) { setCheck(check, *field(&s)) })
	return check
}

// pick offers the usual values of a setting. It also shows an unusual one that the file holds.
func pick[T comparable](f *settingsForm, values []T, name func(T) string, field func(*settings.Preferences) *T) fyne.CanvasObject {
	return selector(f, values, name, field, func(value T) { f.save(func(s *settings.Preferences) { *field(s) = value }) })
}

// selector is pick that leaves it to choose whether to save the value.
func selector[T comparable](f *settingsForm, values []T, name func(T) string, field func(*settings.Preferences) *T, choose func(T)) fyne.CanvasObject {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = name(value)
	}
	choice := widget.NewSelect(names, func(chosen string) { choose(values[slices.Index(names, chosen)]) })
	f.controls = append(f.controls, choice)
	f.refreshers = append(f.refreshers, func(s settings.Preferences) {
		if now := name(*field(&s)); now != choice.Selected {
			choice.Selected = now
			choice.Refresh()
		}
	})
	return kit.AtLeast(180, 0, kit.Outlined(choice))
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
