package e2e

import (
	"errors"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/demo/sample"
	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/setup/clients"
	"bridge/internal/setup/hosts"
)

// Patterns for the titles of windows.
const mainWindow, browserWindow = "^Bridge$", "Sample Expenses"

// The light theme's colour for a step that is done.
var doneColour = color.RGBA{R: 0x0d, G: 0x75, B: 0x46, A: 0xff}

// story is a person at a desktop with the tray app running. Its chapters build on one another.
type story struct {
	*rig.Sandbox
	desktop       *desktop.Desktop
	app           *rig.Process
	menu          desktop.Tray
	notifications *rig.Log
	// watcher only looks: everything that the person does goes through the screen.
	watcher *rig.Owner

	browser *rig.Browser
	site    *sample.Site
	tab     *rig.Tab
	agent   *rig.Agent
}

func TestTrayStory(t *testing.T) {
	s := &story{Sandbox: rig.NewSandbox(t), site: sample.New()}
	s.desktop = desktop.Start(t, s.Sandbox)
	s.notifications = s.desktop.Notifications(t)
	s.write(t, s.Home.SettingsPath(), `theme = "light"`)
	s.app = rig.Start(t, s.Command(rig.Program(t, rig.Tray)))
	s.AwaitService(t, s.app)
	s.menu, s.watcher = s.desktop.Tray(s.app), s.DialOwner(t)

	s.setUp(t)
	s.attachFromTheWindow(t)
	s.watchTheMirror(t)
	s.fillAndSubmit(t)
	s.pauseAndResume(t)
	s.stopEndsFullControl(t)
	s.attachFromThePopup(t)
	s.startAgain(t)

	s.app.Stop(t)
	if code := s.app.Wait(t); code != 0 {
		t.Errorf("the app exited with %d on SIGTERM", code)
	}
	s.startBesideServe(t)
}

func (*story) write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// pressFromEnd reaches a control with the keyboard, counting back from the last one of the window.
func (s *story) pressFromEnd(t *testing.T, steps int) {
	t.Helper()
	s.desktop.Press(t, append(slices.Repeat([]string{"shift+Tab"}, steps), "Return")...)
}

func (s *story) setUp(t *testing.T) {
	ticks := func(count int) {
		t.Helper()
		s.desktop.Window(t, mainWindow).AwaitPatches(t, "the steps to tick themselves off", doneColour, count)
	}
	s.desktop.Window(t, mainWindow).AwaitButton(t, "an installed browser", desktop.Primary)
	ticks(0)
	browsers, known := hosts.Browsers(), clients.Known(s.Home)
	const copyButtons = 2
	s.pressFromEnd(t, copyButtons+len(known)+len(browsers)-slices.IndexFunc(browsers, func(b hosts.Browser) bool { return b.ID == "chromium" }))
	ticks(1)
	manifests, _ := filepath.Glob(filepath.Join(s.Dir, ".config", "*", "NativeMessagingHosts", "*"))
	profile := filepath.Join(s.Dir, ".config", "chromium")
	if len(manifests) != 1 || !strings.HasPrefix(manifests[0], profile) {
		t.Fatalf("the host is registered in %q, want Chromium alone", manifests)
	}

	// The browser's offer to save the password would take the keyboard at a moment of its own choosing.
	s.write(t, filepath.Join(profile, "Default", "Preferences"), `{"credentials_enable_service": false}`)
	s.browser = s.StartBrowser(t, rig.BrowserOptions{Display: s.desktop.Display, Profile: profile, Unregistered: true})
	ticks(2)

	s.pressFromEnd(t, 2)
	ticks(3)
	if config, err := os.ReadFile(filepath.Join(s.Dir, ".cursor", "mcp.json")); err != nil || !strings.Contains(string(config), rig.Program(t, rig.Bridge)) {
		t.Fatalf("Cursor's settings do not start Bridge: %s (%v)", config, err)
	}
}

func (s *story) attachFromTheWindow(t *testing.T) {
	s.tab = s.browser.Open(t, rig.NewSite(t, s.site).URL("expenses.test", "/"))
	s.tab.Do(t, sample.SignIn())
	s.agent = s.StartAgent(t)
	s.agent.Call(t, "browser_snapshot", nil).Refused(t, "browser_open")

	window := s.desktop.Window(t, mainWindow)
	findTabs := window.AwaitButton(t, "Find tabs", desktop.Primary)
	window.Click(t, findTabs)
	// The only tab is chosen by itself, and so is the only agent.
	attach := window.AwaitButton(t, "Attach", desktop.Primary, findTabs)
	s.desktop.Press(t, "Tab", "Tab", "Tab", "Tab", "space")
	window.Click(t, attach)
	attached := s.awaitLease(t, lease.Active)
	if !attached.Interact || attached.RoutineClicks || attached.Logs {
		t.Fatalf("the lease has %+v, want Interact alone", attached.Rights)
	}
	s.menu.Await(t, "min left")
}

func (s *story) awaitLease(t *testing.T, state lease.State) lease.Info {
	t.Helper()
	return s.watcher.Await(t, "a lease that is "+string(state), func(now owner.State) bool {
		return len(now.Leases) == 1 && now.Leases[0].State == state
	}).Leases[0]
}

// watchTheMirror dyes two fields alike in all but their kind. Only the ordinary one may show.
func (s *story) watchTheMirror(t *testing.T) {
	secret, ordinary := color.RGBA{R: 0xff, A: 0xff}, color.RGBA{R: 0xff, B: 0xff, A: 0xff}
	rig.Eval[string](t, s.tab, `document.getElementById("confirm").style.background = "#f00"; description.style.background = "#f0f"`)
	browser := s.desktop.Window(t, browserWindow)
	browser.AwaitPatches(t, "the password field in the browser", secret, 1)
	inBrowser := browser.AwaitPatches(t, "the ordinary field in the browser", ordinary, 1)[0]
	window := s.desktop.Window(t, mainWindow)
	// Until it is drawn, a raised window still has the browser's pixels. The mirror's are scaled down.
	var picture *image.RGBA
	rig.Eventually(t, "the ordinary field in the mirror", func() bool {
		picture = window.Picture(t)
		fields := desktop.Patches(picture, ordinary)
		return len(fields) == 1 && fields[0].Dy() < inBrowser.Dy()
	})
	if shown := desktop.Patches(picture, secret); len(shown) > 0 {
		t.Fatalf("the mirror shows the password field at %v", shown)
	}
}

func (s *story) fillAndSubmit(t *testing.T) {
	page := s.agent.Snapshot(t)
	if strings.Contains(page, sample.Password) || !strings.Contains(page, "Signed in as demo") {
		t.Fatalf("the snapshot holds the password, or is not of the signed-in page:\n%s", page)
	}
	s.agent.Call(t, "browser_type", rig.Args{"ref": rig.FindRef(t, page, "textbox", "Description"), "text": "Train to Leeds"}).OK(t)
	submit := rig.Args{"ref": rig.FindRef(t, page, "button", "Submit claim")}

	click := s.agent.Go(t, "browser_click", submit)
	s.desktop.Window(t, desktop.ApprovalDialog).Close(t)
	click.Wait(t).Refused(t, "denied")
	rig.Eventually(t, "the dialog to go", func() bool { return !s.desktop.Shows(t, desktop.ApprovalDialog) })
	s.agent.Call(t, "browser_click", submit).Refused(t, "denied this same request")
	s.Bridge(t, "revoke", s.watcher.State(t).Denials[0].ID).OK(t)

	click = s.agent.Go(t, "browser_click", submit)
	prompt := s.watcher.Prompt(t)
	s.menu.Await(t, "Submit claim")
	rig.Eventually(t, "the notification", func() bool { return strings.Contains(s.notifications.String(), "needs your approval") })
	if own := s.BridgeAsOwner(t, "approve", prompt.ID); own.Code == 0 {
		t.Fatalf("an agent's own \"bridge approve\" was taken: %+v", own)
	}
	if claims := s.site.Claims(); len(claims) != 0 {
		t.Fatalf("the site got %+v before the person allowed it", claims)
	}
	s.desktop.Allow(t)
	click.Wait(t).OK(t)
	s.tab.Await(t, `location.pathname === "/claims"`)
	if claims := s.site.Claims(); len(claims) != 1 || claims[0].Description != "Train to Leeds" {
		t.Fatalf("the site got %+v, want the one claim", claims)
	}
}

func (s *story) pauseAndResume(t *testing.T) {
	s.menu.Await(t, "1 tab attached")
	s.menu.Choose(t, "Pause")
	s.menu.Await(t, "Bridge: Paused")
	s.agent.Call(t, "browser_snapshot", nil).Refused(t, "paused")

	s.menu.Choose(t, "Resume")
	s.watcher.Prompt(t)
	s.agent.Call(t, "browser_snapshot", nil).Refused(t, "paused")
	s.desktop.Allow(t)
	s.menu.Await(t, "1 tab attached")
	s.agent.Snapshot(t)
}

func (s *story) stopEndsFullControl(t *testing.T) {
	door := rig.Start(t, s.Command(rig.Program(t, rig.Bridge), "foreground", "--no-tunnel", "--port", "0", "--full-access"))
	s.watcher.Prompt(t)
	s.desktop.Allow(t)
	// The door is the last of the menu's changes.
	s.menu.Await(t, "Remote: open from a terminal")
	s.menu.Await(t, "Bridge: Full control is on")
	s.menu.Choose(t, "Pause")
	s.menu.Await(t, "Bridge: Paused · full control is on")

	s.menu.Choose(t, "Stop everything")
	s.watcher.Await(t, "the grant to end", func(state owner.State) bool { return len(state.Grants) == 0 })
	s.menu.Await(t, "Bridge: Paused\n")
	s.menu.Choose(t, "Resume")
	s.watcher.Prompt(t)
	s.desktop.Allow(t)
	door.Stop(t)
	s.menu.Await(t, "1 agent connected")
	s.agent.Call(t, "browser_snapshot", nil).Refused(t, "browser_open")
}

func (s *story) startAgain(t *testing.T) {
	s.desktop.PlayPanel(t)
	s.desktop.Window(t, mainWindow).Close(t)
	rig.Eventually(t, "the window to go", func() bool { return !s.desktop.Shows(t, mainWindow) })
	if second := rig.Run(t, s.Command(rig.Program(t, rig.Tray))); second.Code != 0 || !strings.Contains(second.Stderr, "already") {
		t.Errorf("a second tray app did not say that one runs already: %+v", second)
	}
	s.desktop.Window(t, mainWindow)
	rig.Contains(t, s.Bridge(t, "logs").OK(t), "Open Bridge's window")
}

func (s *story) startBesideServe(t *testing.T) {
	s.AwaitService(t, rig.Start(t, s.Command(rig.Program(t, rig.Bridge), "serve")))
	// At sign-in, a failing exit code would bring the window back every few seconds.
	for flag, want := range map[string]int{"--at-sign-in=false": 1, "--at-sign-in": 0} {
		app := rig.Start(t, s.Command(rig.Program(t, rig.Tray), flag))
		s.desktop.Window(t, "^Bridge did not start$").Close(t)
		if code := app.Wait(t); code != want || !strings.Contains(app.Log.String(), `"bridge serve"`) {
			t.Errorf("beside bridge serve, with %s, the app exited with %d and said: %s", flag, code, app.Log)
		}
	}
}

func TestTrayWithoutADisplay(t *testing.T) {
	sandbox := rig.NewSandbox(t)
	for _, display := range []string{"", "not a display"} {
		tray := sandbox.Command(rig.Program(t, rig.Tray))
		tray.Env = append(tray.Env, "LC_ALL=C.UTF-8", "DISPLAY="+display)
		output := rig.Run(t, tray)
		if output.Code != 1 || !strings.Contains(output.Stderr, `"bridge serve"`) || strings.Count(output.Stderr, "\n") != 1 {
			t.Errorf("with DISPLAY=%q, want exit 1 and one line that points to bridge serve, got %+v", display, output)
		}
	}
}
