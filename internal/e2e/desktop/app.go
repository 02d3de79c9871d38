package desktop

import (
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

// MainWindow matches the title of the app's window.
const MainWindow = "^Bridge$"

// StartApp starts the tray app in the light theme, past its first run and beside a panel, so that no window opens by itself.
func (d *Desktop) StartApp(t testing.TB) *rig.Process {
	t.Helper()
	d.PlayPanel(t)
	home := d.sandbox.Home
	must(t, home.Create())
	must(t, store.WriteFile(home.SettingsPath(), []byte(`theme = "light"`)))
	must(t, store.WriteFile(home.Path("welcomed"), nil))
	app := rig.Start(t, d.sandbox.Command(rig.Program(t, rig.Tray)))
	d.sandbox.AwaitService(t, app)
	return app
}
