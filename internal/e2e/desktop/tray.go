package desktop

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"bridge/internal/e2e/rig"
)

// Tray is a program's tray menu, reached as a panel reaches it.
type Tray struct {
	menu dbus.BusObject
	// seen is the id of the item that was last found.
	seen *int32
}

// Tray returns the menu of a running program.
func (d *Desktop) Tray(program *rig.Process) Tray {
	return Tray{d.bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", program.Cmd.Process.Pid), "/StatusNotifierItem/menu"), new(int32)}
}

// Await waits for a menu item whose label holds the text, and returns its id. A line feed stands for the label's end.
//
// It asks for items by id, which count up from 1 with each rebuild. GetLayout would start a goroutine
// in fyne.io/systray v1.12.2 that bumps the menu's revision under the wrong lock, and so trip the race detector.
func (tray Tray) Await(t testing.TB, text string) int32 {
	t.Helper()
	const longestMenu = 100
	ids := make([]int32, 2000)
	for i := range ids {
		ids[i] = max(*tray.seen-longestMenu, 1) + int32(i)
	}
	var found int32
	rig.Eventually(t, "the menu item "+text, func() bool {
		var items []struct {
			ID         int32
			Properties map[string]dbus.Variant
		}
		// The call fails until the program has put its menu on the bus.
		_ = tray.menu.Call("com.canonical.dbusmenu.GetGroupProperties", 0, ids, []string{"label"}).Store(&items)
		for _, item := range items {
			if label, _ := item.Properties["label"].Value().(string); strings.Contains(label+"\n", text) {
				found = item.ID
			}
		}
		return found != 0
	})
	*tray.seen = found
	return found
}

// Choose clicks the menu item whose label holds the text. A rebuild would lose the click, so it waits for the menu to be still.
func (tray Tray) Choose(t testing.TB, text string) {
	t.Helper()
	const still = 400 * time.Millisecond
	var id int32
	rig.Eventually(t, "the menu to be still", func() bool {
		id = tray.Await(t, text)
		time.Sleep(still)
		return tray.Await(t, text) == id
	})
	must(t, tray.menu.Call("com.canonical.dbusmenu.Event", 0, id, "clicked", dbus.MakeVariant(""), uint32(0)).Err)
}

// Notifications plays the desktop's notification server, and returns a log of what it is asked to show.
func (d *Desktop) Notifications(t testing.TB) *rig.Log {
	t.Helper()
	const name = "org.freedesktop.Notifications"
	shown := &rig.Log{}
	notify := func(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
		_, _ = fmt.Fprintln(shown, title+":", body)
		return 1, nil
	}
	must(t, d.bus.ExportMethodTable(map[string]any{"Notify": notify}, "/org/freedesktop/Notifications", name))
	_, err := d.bus.RequestName(name, dbus.NameFlagDoNotQueue)
	must(t, err)
	return shown
}

// PlayPanel takes the name under which a panel shows tray icons.
func (d *Desktop) PlayPanel(t testing.TB) {
	t.Helper()
	_, err := d.bus.RequestName("org.kde.StatusNotifierWatcher", dbus.NameFlagDoNotQueue)
	must(t, err)
}
