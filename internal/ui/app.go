// Package ui is the tray menu, the window and the approval dialog. It shows the service's state and
// forwards the owner's decisions, and holds no policy. Its fields belong to Fyne's goroutine.
package ui

import (
	"context"
	"image"
	"runtime/debug"
	"time"

	"fyne.io/fyne/v2"

	"bridge/assets"
	"bridge/internal/owner"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/ui/kit"
)

// Service is the running service that the app shows.
type Service interface {
	// Window is trusted, since only the person at the screen reaches it.
	Window() owner.API
	// Menu has whatever widens access confirmed, since any program on the desktop can click a tray menu.
	Menu() owner.API
	Settings() *settings.File
	WindowWanted() <-chan struct{}
	Mirror(ctx context.Context, leaseID string, paint func(*image.RGBA)) error
}

// Icon is the app's icon.
var Icon = fyne.NewStaticResource("icon.png", assets.Icon)

type app struct {
	ctx     context.Context
	fyne    fyne.App
	home    store.Home
	service Service
	// trayHost reports whether anything shows the tray icon. A panel can come and go.
	trayHost func() bool

	state owner.State
	theme kit.Theme
	// watched is the lease that the Browser screen shows.
	watched string
	// tick redraws when a lease's minutes next change. Nothing ticks without a lease.
	tick *time.Timer

	tray   *tray   // nil where the desktop cannot have one
	window *window // nil while closed
	dialog *dialog
}

// Run shows the app until the person quits or ctx ends. Call it on the main goroutine.
func Run(ctx context.Context, host fyne.App, home store.Home, service Service) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a := newApp(ctx, host, home, service)
	if panel := openPanel(host); panel != nil {
		a.tray = newTray(a, panel)
	}
	wanted := service.WindowWanted()
	host.Lifecycle().SetOnStarted(func() {
		go a.openWhenWanted(wanted)
		a.state, _ = owner.GetState(ctx, service.Window())
		switch {
		case isFirstRun(home):
			a.open(setupPage)
		case a.tray == nil || !hasTrayHost():
			a.open(browserPage)
		}
		a.freeMemory()
		go func() {
			_ = owner.Watch(ctx, service.Window(), func(state owner.State) { onUI(ctx, func() { a.show(state) }) })
			fyne.Do(host.Quit)
		}()
	})
	host.Run()
}

func newApp(ctx context.Context, host fyne.App, home store.Home, service Service) *app {
	a := &app{ctx: ctx, fyne: host, home: home, service: service, trayHost: hasTrayHost}
	a.dialog = &dialog{app: a}
	a.applyTheme()
	return a
}

// openWhenWanted brings up the window each time that the app is started again.
func (a *app) openWhenWanted(wanted <-chan struct{}) {
	for {
		select {
		case <-wanted:
			wanted = a.service.WindowWanted()
			onUI(a.ctx, func() { a.open("") })
		case <-a.ctx.Done():
			return
		}
	}
}

func (a *app) show(state owner.State) {
	a.state = state
	a.applyTheme()
	a.dialog.update(state.Approvals)
	if a.tray != nil {
		a.tray.update(state)
	}
	if a.window != nil {
		a.window.update(state)
	}
	if a.tick != nil {
		a.tick.Stop()
	}
	if len(state.Leases) > 0 {
		a.tick = time.AfterFunc(nextMinute(state.Leases), func() { onUI(a.ctx, a.redraw) })
	}
}

// freeMemory gives the memory of the start, or of a closed window, back to the system.
// An idle Go program is slow to do that by itself.
func (a *app) freeMemory() {
	time.AfterFunc(5*time.Second, func() {
		onUI(a.ctx, func() {
			if a.window == nil && a.dialog.window == nil {
				go debug.FreeOSMemory()
			}
		})
	})
}

func (a *app) redraw() { a.show(a.state) }

// settings are the defaults while the file is faulty; the state reports that fault.
func (a *app) settings() settings.Preferences {
	settings, _ := a.service.Settings().Load()
	return settings
}

// applyTheme keeps the look that it has while the file is faulty.
func (a *app) applyTheme() {
	settings, err := a.service.Settings().Load()
	if chosen := kit.Theme(settings.Theme); chosen != a.theme && (err == nil || a.theme == "") {
		a.theme = chosen
		a.fyne.Settings().SetTheme(chosen)
	}
}

// do runs one of the owner's commands off Fyne's goroutine, and shows its failure.
func (a *app) do(command func(context.Context) error) {
	go func() {
		if err := command(a.ctx); err != nil {
			onUI(a.ctx, func() { a.fail(err) })
		}
	}()
}

// perform is do for an action that the person gives in a window.
func (a *app) perform(action owner.Action) { a.do(action.On(a.service.Window())) }

func (a *app) fail(err error) {
	if a.window == nil {
		a.open(browserPage)
	}
	a.window.showError(err)
}
