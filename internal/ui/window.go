package ui

import (
	"cmp"
	"context"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

// screen is a page while it is on show.
type screen struct {
	content fyne.CanvasObject
	// update gets each new state.
	update func(owner.State)
}

// page is an entry of the sidebar. open builds its screen; ctx ends when the person leaves it.
type page struct {
	name string
	icon fyne.Resource
	open func(ctx context.Context, a *app) screen
}

const browserPage, setupPage = "Browser", "Set up"

// pages lists the screens. A new screen is a file with an open function, and a line here.
func pages() []page {
	return []page{
		{browserPage, theme.ComputerIcon(), openBrowser((*browserScreen).attached)},
		{agentsPage, theme.MediaPlayIcon(), openAgents},
		{"Activity", theme.HistoryIcon(), openActivity},
		{"Access", theme.AccountIcon(), openAccess},
		{remotePage, theme.UploadIcon(), openRemote},
		{"Chat", theme.MailSendIcon(), openChat},
		{"Settings", theme.SettingsIcon(), openSettings},
		{setupPage, theme.ConfirmIcon(), openSetup},
	}
}

// window is the main window: a sidebar, notices and one screen.
type window struct {
	fyne.Window
	app *app

	links                       map[string]*kit.Button
	status, notice, errorNotice *kit.Slot
	toggle                      *kit.Button
	body                        *fyne.Container

	screen screen
	leave  context.CancelFunc
}

// open brings up the window on the named page, or with no name, on the page that it is on.
func (a *app) open(name string) {
	if a.window == nil {
		a.window, name = newWindow(a), cmp.Or(name, browserPage)
	}
	for _, p := range pages() {
		if p.name == name {
			a.window.showPage(p)
		}
	}
	a.window.Show()
	a.window.RequestFocus()
}

func newWindow(a *app) *window {
	w := &window{
		Window: a.fyne.NewWindow("Bridge"), app: a, links: map[string]*kit.Button{}, leave: func() {},
		status: kit.NewSlot(), notice: kit.NewSlot(), errorNotice: kit.NewSlot(), body: kit.Grow(),
	}
	w.showError(nil)
	main := container.NewVScroll(kit.Pad(20, 24, kit.Column(14, w.notice.Container, w.body, w.errorNotice.Container)))
	main.SetMinSize(fyne.NewSize(700, 520))
	w.SetPadded(false)
	// The order of the objects is the order of the Tab key.
	sidebar := w.sidebar()
	w.SetContent(container.New(layout.NewBorderLayout(nil, nil, sidebar, nil), sidebar, main))
	w.Canvas().AddShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyW, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) { w.Close() })
	w.SetOnClosed(func() {
		w.leave()
		clearContent(w)
		a.window = nil
		a.freeMemory()
		// Without a tray icon, Bridge would run on with nothing to show that it does.
		if !a.trayHost() {
			fyne.Do(a.fyne.Quit)
		}
	})
	w.Resize(fyne.NewSize(1000, 700))
	w.CenterOnScreen()
	return w
}

// clearContent empties a window that is closing. Fyne drops the textures of a window's texts when its content is replaced,
// but not when it closes, and through them it would keep all that the window showed for good.
func clearContent(closing fyne.Window) { closing.SetContent(container.NewWithoutLayout()) }

func (w *window) sidebar() fyne.CanvasObject {
	logo := canvas.NewImageFromResource(Icon)
	logo.SetMinSize(fyne.NewSquareSize(30))
	column := kit.Column(4, kit.Pad(10, 8, kit.Row(10, logo, kit.Heading("Bridge").Unwrapped())))
	for i, p := range pages() {
		label, turn := kit.Body(p.name).Bold().Unwrapped(), func() { w.showPage(p) }
		w.links[p.name] = kit.NewTile(kit.Quiet, label, kit.Row(10, kit.Icon(p.icon, kit.Muted, 18), label), turn)
		column.Add(w.links[p.name])
		shortcut := &desktop.CustomShortcut{KeyName: fyne.KeyName(strconv.Itoa(i + 1)), Modifier: fyne.KeyModifierShortcutDefault}
		w.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { turn() })
	}
	w.toggle = kit.NewButton(kit.Plain, "", func() {
		if w.app.state.Paused {
			w.app.perform(owner.Resume)
		} else {
			w.app.perform(owner.Pause)
		}
	})
	column.Add(kit.Grow())
	column.Add(kit.Column(8, w.status.Container, w.toggle, kit.NewButton(kit.Danger, "Stop everything", func() { w.app.perform(owner.Stop) })))
	if !w.app.trayHost() {
		column.Add(kit.Pad(4, 2, kit.Caption("This desktop has no tray, so closing the window quits Bridge.")))
	}
	return kit.Fill(kit.Sunken, kit.AtLeast(196, 0, kit.Pad(12, 12, column)))
}

func (w *window) showPage(p page) {
	for name, link := range w.links {
		link.SetLook(chosenIf(name == p.name))
	}
	if w.Canvas().Focused() != w.links[p.name] {
		w.Canvas().Unfocus()
	}
	w.leave()
	w.showError(nil)
	var ctx context.Context
	ctx, w.leave = context.WithCancel(w.app.ctx)
	w.screen = p.open(ctx, w.app)
	w.body.Objects = []fyne.CanvasObject{w.screen.content}
	w.update(w.app.state)
	w.body.Refresh()
}

func (w *window) update(state owner.State) {
	now := statusOf(state)
	w.status.Follow(now, func() fyne.CanvasObject { return kit.Pad(2, 0, container.NewCenter(kit.Pill(now.tone, now.line))) })
	label := map[bool]string{false: "Pause", true: "Resume"}[state.Paused]
	if w.toggle.Label.String() == "Pause" && state.Paused {
		// The second half of a double click on Pause must not resume.
		w.toggle.Hold(guard)
	}
	w.toggle.Label.Set(label)
	w.notice.Follow([]any{state.Fault, state.Paused, state.RunningJobs}, func() fyne.CanvasObject {
		switch {
		case state.Fault != "":
			return problem(kit.Bad, "Bridge is refusing all actions", sentence(state.Fault))
		case state.Paused:
			return problem(kit.Caution, "Bridge is paused", "Tabs are on hold and commands are suspended until you choose Resume. "+state.JobsNote())
		}
		return nil
	})
	w.screen.update(state)
}

// showError shows why a command failed, until the person dismisses it or turns the page.
func (w *window) showError(err error) {
	w.errorNotice.Follow([]error{err}, func() fyne.CanvasObject {
		if err == nil {
			return nil
		}
		return kit.Notice(kit.Bad, kit.Grow(kit.Body(sentence(err.Error()))), kit.NewButton(kit.Plain, "Dismiss", func() { w.showError(nil) }))
	})
}

func problem(tone fyne.ThemeColorName, title, text string) fyne.CanvasObject {
	return kit.Notice(tone, kit.Grow(kit.Column(2, kit.Body(title).Bold().In(tone), kit.Body(text))))
}

// headed lays out a screen: its title and purpose, its main actions beside them, and its body below.
func headed(title string, purpose *kit.Text, body fyne.CanvasObject, actions ...fyne.CanvasObject) fyne.CanvasObject {
	return kit.Column(16, kit.Row(8, kit.Grow(kit.Column(2, kit.Title(title), purpose)), kit.Row(8, actions...)), kit.Grow(body))
}

// scrolling stacks objects in a column that scrolls.
func scrolling(objects ...fyne.CanvasObject) *container.Scroll {
	return container.NewVScroll(kit.Pad(1, 1, kit.Column(12, objects...)))
}
