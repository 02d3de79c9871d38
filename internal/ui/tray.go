package ui

import (
	"context"
	"errors"
	"reflect"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/systray"

	"bridge/internal/gate"
	"bridge/internal/owner"
)

// panel is the desktop's tray.
type panel interface {
	SetSystemTrayMenu(*fyne.Menu)
	SetSystemTrayIcon(fyne.Resource)
}

// tray is the icon and its menu. Each is touched only when it changes: a rebuilt menu loses a click on the old one.
type tray struct {
	app    *app
	host   panel
	status status
	menu   []entry
	// shown stays one object: Fyne sets the first menu that it was given once more, when the tray is ready.
	shown *fyne.Menu
}

func newTray(a *app, host panel) *tray {
	t := &tray{app: a, host: host, shown: fyne.NewMenu("Bridge")}
	host.SetSystemTrayMenu(t.shown)
	return t
}

func (t *tray) update(state owner.State) {
	if now := statusOf(state); now != t.status {
		t.status = now
		t.host.SetSystemTrayIcon(now.icon)
		systray.SetTooltip("Bridge: " + now.line)
	}
	if menu := menuOf(state); !reflect.DeepEqual(menu, t.menu) {
		t.menu, t.shown.Items = menu, t.build(menu).Items
		t.host.SetSystemTrayMenu(t.shown)
	}
}

func (t *tray) build(entries []entry) *fyne.Menu {
	menu := fyne.NewMenu("Bridge")
	for _, e := range entries {
		item := fyne.NewMenuItem(escapeMnemonics(e.label, runtime.GOOS), func() { t.choose(e) })
		item.IsSeparator, item.IsQuit = e.label == "", e.command == quit
		item.Disabled = e.command == nothing && e.children == nil
		if e.children != nil {
			item.ChildMenu = t.build(e.children)
		}
		menu.Items = append(menu.Items, item)
	}
	return menu
}

func (t *tray) choose(e entry) {
	switch e.command {
	case nothing:
	case pause:
		t.send(owner.Pause)
	case resume:
		t.send(owner.Resume)
	case stopAll:
		t.send(owner.Stop)
	case steer:
		t.send(owner.Steer.With(owner.Steering{ID: e.id, Command: e.step}))
	case revoke:
		t.send(owner.Revoke.With(e.id))
	case review:
		t.app.dialog.raise(e.id)
	case watch:
		t.app.watched = e.id
		t.app.open(browserPage)
	case showRemote:
		t.app.open(remotePage)
	case openWindow:
		t.app.open("")
	case quit:
		t.app.fyne.Quit()
	}
}

// send runs an action from the menu. A declined confirmation is not shown as a failure.
func (t *tray) send(action owner.Action) {
	t.app.do(func(ctx context.Context) error {
		err := action(ctx, t.app.service.Menu())
		for _, declined := range []error{gate.ErrDenied, gate.ErrSilence, gate.ErrPaused, gate.ErrStopped} {
			if errors.Is(err, declined) {
				return nil
			}
		}
		return err
	})
}
