// Package desktop gives a sandbox a screen and a session bus of its own, and uses them as a person would:
// it looks at pixels, moves the mouse, presses keys and opens the tray menu.
package desktop

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb"

	"bridge/internal/e2e/rig"
)

// The bus starts no services, so nothing of the machine's own desktop joins in.
const busConfig = `<busconfig>
	<type>session</type>
	<listen>unix:tmpdir=/tmp</listen>
	<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`

// Desktop is Xvfb, a window manager and a session bus.
type Desktop struct {
	Display string
	sandbox *rig.Sandbox
	screen  *xgb.Conn
	bus     *dbus.Conn
	kept    bool
}

// Start adds the desktop to the sandbox's environment.
func Start(t testing.TB, sandbox *rig.Sandbox) *Desktop {
	t.Helper()
	d := &Desktop{sandbox: sandbox}
	// Left to itself, Xvfb takes the lowest number that is free in its network namespace,
	// and replaces the socket file of whichever server has that number outside.
	number := fmt.Sprint(":", 1000+rand.IntN(50000))
	d.Display = ":" + announce(t, sandbox.Command("Xvfb", number, "-displayfd", "3", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"))
	d.bus = StartBus(t, sandbox)
	sandbox.Env = append(sandbox.Env, "DISPLAY="+d.Display, "FYNE_SCALE=1")

	var err error
	t.Setenv("XAUTHORITY", filepath.Join(sandbox.Dir, ".Xauthority"))
	xgb.Logger.SetOutput(rig.NewLog(t, "the X connection"))
	d.screen, err = xgb.NewConnDisplay(d.Display)
	must(t, err)
	t.Cleanup(d.screen.Close)

	ready := filepath.Join(sandbox.Dir, "managed")
	rig.Start(t, sandbox.Command("openbox", "--sm-disable", "--startup", "touch "+ready))
	rig.Eventually(t, "the window manager", func() bool { _, err := os.Stat(ready); return err == nil })
	return d
}

// StartBus gives the sandbox a session bus alone, and connects to it.
func StartBus(t testing.TB, sandbox *rig.Sandbox) *dbus.Conn {
	t.Helper()
	config := filepath.Join(sandbox.Dir, "bus.conf")
	must(t, os.WriteFile(config, []byte(busConfig), 0o600))
	address := announce(t, sandbox.Command("dbus-daemon", "--config-file", config, "--print-address=3"))
	sandbox.Env = append(sandbox.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	bus, err := dbus.Connect(address)
	must(t, err)
	t.Cleanup(func() { _ = bus.Close() })
	return bus
}

// announce starts a server and returns the line that it writes to descriptor 3 once it is ready.
func announce(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	read, write, err := os.Pipe()
	must(t, err)
	defer read.Close()
	cmd.ExtraFiles = []*os.File{write}
	rig.Start(t, cmd)
	must(t, write.Close())
	line, err := bufio.NewReader(read).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line)
}

func (d *Desktop) xdotool(t testing.TB, args ...string) rig.Output {
	t.Helper()
	return rig.Run(t, d.sandbox.Command("xdotool", args...))
}

var must = rig.Must
