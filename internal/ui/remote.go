package ui

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/setup/autostart"
	"bridge/internal/ui/kit"
)

const (
	remotePage = "Remote"

	askWords  = "Each command, file and agent needs your say-so, unless you have allowed it for a while."
	fullWords = "Every chat that is granted this computer runs commands and changes files without asking."
)

// remoteScreen shows the pairing, or the way to one, and what keeps this computer reachable.
type remoteScreen struct {
	ctx     context.Context
	app     *app
	pairing *pairingForm
	// widening is set while the owner is asked whether they mean full access.
	widening bool
	answers  map[string]string

	link, access, doors, permissions *kit.Slot
}

func openRemote(ctx context.Context, a *app) screen {
	r := &remoteScreen{ctx: ctx, app: a, link: kit.NewSlot(), access: kit.NewSlot(), doors: kit.NewSlot(), permissions: kit.NewSlot()}
	r.pairing = newPairingForm(ctx, a)
	form := newSettingsForm(a)
	body := scrolling(r.link.Container, r.pairing.slot.Container, r.access.Container, r.doors.Container, ruled(
		form.row("keep_awake"),
		explained("Start at sign-in", "Runs a private copy of Bridge, kept in its state folder.", r.autostartToggle()),
	), r.permissions.Container)
	r.checkPermissions()
	return screen{headed("Remote", kit.Hint("Let your chats use this computer from anywhere."), body), func(state owner.State) {
		_ = form.refresh()
		r.update(state.Remote)
	}}
}

func (r *remoteScreen) update(status remote.Status) {
	paired := status.State.Paired()
	r.widening = r.widening && paired && !status.FullAccess
	r.link.Follow([]any{status.State, status.Name, status.Status, status.Heartbeat, status.KeepAwake}, func() fyne.CanvasObject { return r.connection(status) })
	r.pairing.update(!paired)
	r.access.Follow([]bool{paired, status.FullAccess, r.widening}, func() fyne.CanvasObject { return r.accessMode(status) })
	r.doors.Follow(status.Foreground, func() fyne.CanvasObject { return foregroundDoors(status.Foreground) })
	r.permissions.Follow(r.answers, r.permissionList)
}

// remoteLabel words a pairing's state.
func remoteLabel(state remote.State) (fyne.ThemeColorName, string) {
	switch state {
	case remote.Connected:
		return kit.Good, "Connected"
	case remote.Starting, remote.Connecting:
		return kit.Accent, "Connecting"
	case remote.Reconnecting:
		return kit.Caution, "Reconnecting"
	case remote.Paused:
		return kit.Muted, "Paused"
	case remote.Revoked:
		return kit.Bad, "Revoked"
	case remote.Leaving:
		return kit.Caution, "Off"
	}
	return kit.Bad, "Offline"
}

func (r *remoteScreen) connection(status remote.Status) fyne.CanvasObject {
	if status.Name == "" {
		return nil
	}
	unpair := kit.NewButton(kit.Danger, "Unpair", func() { r.app.perform(owner.Unpair) })
	if status.State == remote.Revoked {
		unpair = kit.NewButton(kit.Plain, "Dismiss", func() { r.app.perform(owner.Unpair) })
	}
	rows := []fyne.CanvasObject{kit.Row(12,
		kit.Grow(kit.Column(1, kit.Heading(status.Name).Clipped(), kit.Hint("Account at "+status.Service))),
		kit.Pill(remoteLabel(status.State)), unpair)}
	if status.Downloading {
		bar := widget.NewProgressBar()
		bar.TextFormatter = func() string { return fmt.Sprintf("Downloading cloudflared, once: %d%%", status.Percent) }
		bar.SetValue(float64(status.Percent) / 100)
		rows = append(rows, bar)
	}
	if status.State == remote.Connected {
		rows = append(rows, widget.NewSeparator(),
			kit.Labelled("Address", kit.Body(cmp.Or(site(status.URL), "Has not answered yet"))),
			kit.Labelled("Last heartbeat", kit.Body(when(status.Heartbeat))))
	}
	if status.State.Paired() && status.KeepAwake == platform.Unsupported {
		rows = append(rows, kit.Labelled("Keep awake", kit.Body("The system refused, so this computer may sleep.")))
	}
	if status.Problem != "" {
		rows = append(rows, kit.Notice(kit.Caution, kit.Grow(kit.Body(sentence(status.Problem)))))
	}
	return kit.Card(rows...)
}

func (r *remoteScreen) accessMode(status remote.Status) fyne.CanvasObject {
	set := func(full bool) func() {
		return func() {
			r.app.perform(owner.SetFullAccess.With(full))
		}
	}
	ask := func(widening bool) func() { return func() { r.widening = widening; r.app.redraw() } }
	switch {
	case !status.State.Paired():
		return nil
	case status.FullAccess:
		return kit.Notice(kit.Caution, kit.Grow(explained("Full access is on", fullWords, kit.NewButton(kit.Plain, "Ask me instead", set(false)))))
	case r.widening:
		give := kit.NewButton(kit.Danger, "Give full access", set(true))
		give.Hold(guard)
		return kit.Notice(kit.Caution, kit.Grow(explained("Give full access?", fullWords, kit.Row(8, give, kit.NewButton(kit.Plain, "Cancel", ask(false))))))
	}
	return kit.Card(explained("It asks you first", askWords, kit.NewButton(kit.Plain, "Full access…", ask(true))))
}

func foregroundDoors(doors []remote.ForegroundDoor) fyne.CanvasObject {
	if len(doors) == 0 {
		return nil
	}
	rows := make([]fyne.CanvasObject, len(doors))
	for i, door := range doors {
		mode := kit.Pill(kit.Accent, "Asks you")
		if door.FullAccess {
			mode = kit.Pill(kit.Caution, "Full access")
		}
		rows[i] = explained(cmp.Or(site(door.URL), "No address answers yet"), `Held open by "bridge foreground". It closes with that terminal.`, mode)
	}
	return ruled(rows...)
}

// autostartToggle shows what the system has, and so springs back if a change fails.
func (r *remoteScreen) autostartToggle() fyne.CanvasObject {
	check, home := widget.NewCheck("", nil), r.app.home
	setCheck(check, autostart.Enabled(home))
	busy := false
	check.OnChanged = func(on bool) {
		if busy {
			return
		}
		busy = true
		r.app.do(func(ctx context.Context) error {
			defer onUI(r.ctx, func() { setCheck(check, autostart.Enabled(home)); busy = false })
			if on {
				return autostart.Enable(ctx, home, true)
			}
			return autostart.Disable(ctx, home)
		})
	}
	return check
}

// checkPermissions goes on checking where the system has any, since a grant in its settings is no event here.
func (r *remoteScreen) checkPermissions() {
	fetch(r.ctx, owner.Permissions.On(r.app.service.Window()), func(answers map[string]string, err error) {
		if err == nil && answers[platform.Permissions[0].Name] != platform.Unsupported {
			r.answers = answers
			r.app.redraw()
			time.AfterFunc(2*time.Second, r.checkPermissions)
		}
	})
}

func (r *remoteScreen) permissionList() fyne.CanvasObject {
	if r.answers == nil {
		return nil
	}
	request := func(label, name string) fyne.CanvasObject {
		return kit.NewButton(kit.Plain, label, func() {
			r.app.perform(owner.RequestPermission.With(name))
		})
	}
	rows := []fyne.CanvasObject{explained("System permissions", "Needed only for the screen, the keyboard and protected folders.", request("Ask macOS", ""))}
	for _, permission := range platform.Permissions {
		answer := kit.Pill(kit.Muted, "Unknown")
		switch r.answers[permission.Name] {
		case platform.Granted:
			answer = kit.Pill(kit.Good, "Granted")
		case platform.Denied:
			answer = kit.Pill(kit.Caution, "Not granted")
		}
		rows = append(rows, kit.Row(12, kit.Grow(kit.Body(permission.Title)), answer, request("Open settings", permission.Name)))
	}
	return ruled(rows...)
}
