//go:build bench

package bench

import (
	_ "embed"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
)

//go:embed testdata/moving.html
var movingPage string

const viewportWidth, viewportHeight = 1280, 800

// The colour of the page that shows where the mirror is.
var markColour = color.RGBA{R: 0xff, B: 0xff, A: 0xff}

// studio is the tray app on a screen of its own, mirroring a tab of a headless browser.
type studio struct {
	*rig.Sandbox
	desktop *desktop.Desktop
	app     *rig.Process
	window  *desktop.Window
	site    *rig.Site
	tab     *rig.Tab
	client  *client
	// shown is where the window draws the page.
	shown image.Rectangle
}

func startTray(t *testing.T) *studio {
	s := &studio{Sandbox: rig.NewSandbox(t)}
	s.desktop = desktop.Start(t, s.Sandbox)
	s.app = s.desktop.StartApp(t)
	return s
}

// attach starts the browser, with each of the extension's scripts passed through edit, and leases its tab.
func (s *studio) attach(t *testing.T, edit func(string) string) {
	scripts, _ := filepath.Glob(filepath.Join(s.Home.ExtensionDir(), "*.js"))
	for _, path := range scripts {
		source, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, []byte(edit(string(source))), 0o600))
	}
	s.site = rig.NewSite(t, rig.Pages{"/": `<body bgcolor="#ff00ff">`, "/moving": movingPage})
	s.tab = s.StartBrowser(t, rig.BrowserOptions{}).Open(t, s.site.URL("bench.test", "/"))
	owner := s.DialOwner(t)
	owner.AwaitBrowser(t)
	s.client = startClient(t, s.Command(rig.Program(t, rig.Bridge), "mcp"))
	attachment := lease.Attachment{Tab: strconv.Itoa(s.tab.ChromeID(t)), Rights: lease.Rights{Level: lease.Browse}}
	attached := make(chan error, 1)
	go func() { _, err := owner.API.Attach(t.Context(), attachment); attached <- err }()
	s.desktop.Allow(t)
	must(t, <-attached)

	window, err := chromedp.Call(s.tab.Context, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	must(t, err)
	// The debugger's bar slides in and takes some of the window.
	for range 3 {
		time.Sleep(afterLoad)
		height := rig.Eval[int64](t, s.tab, "outerHeight - innerHeight") + viewportHeight
		_, err = chromedp.Call(s.tab.Context, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{Height: height}})
		must(t, err)
	}
	s.tab.Await(t, "innerHeight === "+strconv.Itoa(viewportHeight))
}

func (s *studio) openWindow(t *testing.T) {
	s.tab.Do(t, chromedp.Navigate(s.site.URL("bench.test", "/")))
	s.desktop.Tray(s.app).Choose(t, "Open Bridge")
	s.window = s.desktop.Window(t, desktop.MainWindow)
	s.shown = s.window.AwaitPatches(t, "the mirror", markColour, 1)[0]
}

func (s *studio) show(t *testing.T, motion string) {
	s.tab.Do(t, chromedp.Navigate(s.site.URL("bench.test", "/moving?"+motion)))
	time.Sleep(2 * time.Second)
}
