package ui

import (
	"context"
	"errors"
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
	if menu := menuOf(state); !sameMenu(menu, t.menu) {
		t.menu, t.shown.Items = menu, t.build(menu).Items
		t.host.SetSystemTrayMenu(t.shown)
	}
}

func (t *tray) build(entries []entry) *fyne.Menu {
	menu := fyne.NewMenu("Bridge")
	for _, e := range entries {
		item := fyne.NewMenuItem(escapeMnemonics(e.label, runtime.GOOS), func() {
			if e.action != nil {
				e.action(t.app)
			}
		})
		item.IsSeparator, item.IsQuit = e.label == "", e.label == quitLabel
		item.Disabled = e.action == nil && e.children == nil
		if e.children != nil {
			item.ChildMenu = t.build(e.children)
		}
		menu.Items = append(menu.Items, item)
	}
	return menu
}

// sends is the action of an entry that gives one of the owner's commands. A declined confirmation is not shown as a failure.
func sends(action owner.Action) func(*app) {
	return func(a *app) {
		a.do(func(ctx context.Context) error {
			err := action(ctx, a.service.Menu())
			for _, declined := range []error{gate.ErrDenied, gate.ErrSilence, gate.ErrPaused, gate.ErrStopped} {
				if errors.Is(err, declined) {
					return nil
				}
			}
			return err
		})
	}
}
