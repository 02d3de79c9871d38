package remote

import (
	"slices"
	"testing"

	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/remote"
	"bridge/internal/store"
)

const mainWindow = "^Bridge$"

func TestPairingInTheTray(t *testing.T) {
	c := newComputer(t)
	screen := desktop.Start(t, c.Sandbox)
	must(t, store.WriteFile(c.Home.SettingsPath(), []byte(`theme = "light"`)))
	must(t, store.WriteFile(c.Home.Path("welcomed"), nil))
	app := rig.Start(t, c.Command(rig.Program(t, rig.Tray), "--state-dir", string(c.Home)))
	c.AwaitService(t, app)
	menu := screen.Tray(app)
	screen.Window(t, mainWindow)

	// A command could be an agent's, so it waits for the dialog.
	terminal := c.foreground(t, "--no-tunnel", "--full-access", "--port", "0")
	rig.Contains(t, c.DialOwner(t).Prompt(t).Summary, "FULL ACCESS")
	if doors := c.status(t).Foreground; len(doors) > 0 {
		t.Fatalf("%+v opened before it was confirmed", doors)
	}
	screen.Allow(t)
	opening(t, terminal, 1)
	window := screen.Window(t, mainWindow)
	before := desktop.Patches(window.Picture(t), desktop.Primary)
	menu.Choose(t, "Remote: open from a terminal · full access")
	getCode := window.AwaitButton(t, "Get a code", desktop.Primary, before...)

	// From the last control back: two switches, the button, two choices, and the service's address.
	screen.Press(t, "shift+Tab", "space")
	rig.Eventually(t, "the autostart entry", func() bool { return c.read("systemctl.log") != "" })
	rig.Contains(t, c.read(unitFile), c.Home.Path("bin", "bridge-tray"), "Restart=on-failure")
	screen.Press(t, append(slices.Repeat([]string{"shift+Tab"}, 5), "ctrl+a")...)
	rig.Run(t, c.Command("xdotool", "type", c.account.URL)).OK(t)
	screen.Press(t, "Tab", "Tab", "Return")
	window.Click(t, getCode)
	terminal.Stop(t)
	c.awaitStatus(t, "full access", func(status remote.Status) bool { return status.State == remote.Connected && status.FullAccess })
	menu.Await(t, "Remote: Connected · full access")
	c.actsUnasked(t, c.account.awaitMove(t, message{}), "unasked")
}
