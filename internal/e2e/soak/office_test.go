//go:build soak

package soak

import (
	"context"
	_ "embed"
	"image"
	"image/color"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

//go:embed testdata/orders.html
var ordersPage string

// lampColours are what the page's lamp shows after an even and an odd number of orders.
var lampColours = [2]color.RGBA{{R: 0xff, B: 0xff, A: 0xff}, {G: 0xff, B: 0xff, A: 0xff}}

// office is a person at the tray app, with a browser tab that an agent works in and a door open to a remote caller.
type office struct {
	*rig.Sandbox
	desktop *desktop.Desktop
	app     *rig.Process
	menu    desktop.Tray
	owner   *rig.Owner
	browser *rig.Browser
	tab     *rig.Tab
	keyed   *rig.Agent
	door    *rig.Door

	// received counts the orders that reached the site, and allowed those that the person allowed.
	received                                atomic.Int64
	allowed, calls, prompts, visitors, jobs int
}

func openOffice(t *testing.T) *office {
	o := &office{Sandbox: rig.NewSandbox(t)}
	o.desktop = desktop.Start(t, o.Sandbox)
	o.desktop.Notifications(t)
	key := o.issueKey(t)
	o.app = o.desktop.StartApp(t)
	o.menu, o.owner = o.desktop.Tray(o.app), o.DialOwner(t)

	site := http.NewServeMux()
	site.Handle("/", rig.Pages{"/": ordersPage})
	site.HandleFunc("POST /order", func(http.ResponseWriter, *http.Request) { o.received.Add(1) })
	o.browser = o.StartBrowser(t, rig.BrowserOptions{})
	o.tab = o.browser.Open(t, rig.NewSite(t, site).URL("orders.test", "/"))
	o.owner.AwaitBrowser(t)
	o.keyed = o.StartAgent(t, store.ClientKeyVariable+"="+key)
	o.openWindow(t)
	o.attach(t)

	terminal := rig.Start(t, o.Command(rig.Program(t, rig.Bridge), "foreground", "--no-tunnel", "--port", "0", "--full-access"))
	o.allow(t)
	o.door = rig.AwaitDoor(t, terminal)
	must(t, os.Mkdir(o.folder(), 0o700))
	return o
}

func (o *office) issueKey(t *testing.T) string {
	db, err := store.Open(o.Home)
	must(t, err)
	defer db.Close()
	key, err := db.IssueClientKey("Claude Code")
	must(t, err)
	return key
}

// allow answers the dialog with the mouse.
func (o *office) allow(t *testing.T) {
	t.Helper()
	o.desktop.Allow(t)
	o.awaitNoDialog(t)
}

// deny clicks the button beside Allow.
func (o *office) deny(t *testing.T) {
	t.Helper()
	dialog := o.desktop.Window(t, desktop.ApprovalDialog)
	allow := dialog.AwaitAllow(t)
	dialog.Click(t, allow.Sub(image.Pt(allow.Dx(), 0)))
	o.awaitNoDialog(t)
}

func (o *office) awaitNoDialog(t *testing.T) {
	t.Helper()
	rig.Eventually(t, "the dialog to go", func() bool { return !o.desktop.Shows(t, desktop.ApprovalDialog) })
	o.prompts++
}

// confirm gives an owner command that widens access, and confirms it in the dialog.
func (o *office) confirm(t *testing.T, command func(context.Context) error) {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- command(t.Context()) }()
	o.allow(t)
	must(t, <-done)
}

func (o *office) attach(t *testing.T) {
	attachment := lease.Attachment{Tab: strconv.Itoa(o.tab.ChromeID(t)), To: o.owner.State(t).Callers[0].ID, Rights: lease.Rights{Level: lease.Browse}}
	o.confirm(t, func(ctx context.Context) error {
		_, err := o.owner.API.Attach(ctx, attachment)
		return err
	})
}

// renewLease extends the lease, or ends it and attaches the tab anew.
func (o *office) renewLease(t *testing.T, anew bool) {
	if anew {
		must(t, o.owner.API.Steer(t.Context(), "", lease.Detach))
		o.attach(t)
		return
	}
	o.confirm(t, func(ctx context.Context) error { return o.owner.API.Steer(ctx, "", lease.Extend) })
}

// turnTo opens a screen of the window by its place in the sidebar.
func (o *office) turnTo(t *testing.T, screen int) {
	o.desktop.Window(t, desktop.MainWindow)
	o.desktop.Press(t, "ctrl+"+strconv.Itoa(screen))
}

// openWindow clicks again if need be, since a click on a menu that is being rebuilt is lost.
func (o *office) openWindow(t *testing.T) {
	rig.Eventually(t, "the window", func() bool {
		o.menu.Choose(t, "Open Bridge")
		time.Sleep(time.Second)
		return o.desktop.Shows(t, desktop.MainWindow)
	})
}

func (o *office) reopenWindow(t *testing.T) {
	o.desktop.Window(t, desktop.MainWindow).Close(t)
	rig.Eventually(t, "the window to go", func() bool { return !o.desktop.Shows(t, desktop.MainWindow) })
	o.openWindow(t)
}

func (o *office) checkMirror(t *testing.T) {
	o.desktop.Window(t, desktop.MainWindow).AwaitPatches(t, "the mirror to show the page as it is now", lampColours[o.allowed%2], 1)
}

// checkRecord makes sure that the load was real.
func (o *office) checkRecord(t *testing.T) {
	if received := o.received.Load(); received != int64(o.allowed) {
		t.Errorf("the site got %d orders, and the person allowed %d", received, o.allowed)
	}
	entries, err := o.owner.API.Logs(t.Context(), audit.Query{Limit: 1})
	must(t, err)
	if entries[0].ID < int64(o.calls) {
		t.Errorf("the record has %d entries for %d calls", entries[0].ID, o.calls)
	}
}
