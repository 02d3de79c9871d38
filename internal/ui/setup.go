package ui

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/setup/clients"
	"bridge/internal/setup/hosts"
	"bridge/internal/store"
	"bridge/internal/ui/kit"
)

// welcomedFile marks a state folder whose owner has finished the set-up steps, or put them aside.
const welcomedFile = "welcomed"

func isFirstRun(home store.Home) bool {
	_, err := os.Stat(home.Path(welcomedFile))
	return err != nil
}

// installed is what the disk says about the set-up steps.
type installed struct {
	browsers   []hosts.Browser
	registered []hosts.Target
	clients    []clients.Client
}

// setup is the three first steps. Each ticks itself off when it is true, however that came about.
type setup struct {
	ctx    context.Context
	app    *app
	found  *installed
	reload func()

	host, extension, client, closing *kit.Slot
}

func openSetup(ctx context.Context, a *app) screen {
	s := &setup{ctx: ctx, app: a, host: kit.NewSlot(), extension: kit.NewSlot(), client: kit.NewSlot(), closing: kit.NewSlot()}
	look := func(context.Context) (*installed, error) {
		registered, err := hosts.Registered(a.home)
		return &installed{hosts.Browsers(), registered, clients.Known(a.home)}, err
	}
	s.reload = latest(ctx, look, func(found *installed, err error) {
		if err != nil {
			a.fail(err)
		}
		s.found = found
		s.update(a.state)
	})
	s.reload()
	every(ctx, 2*time.Second, s.reload)
	body := scrolling(s.host.Container, s.extension.Container, s.client.Container)
	return screen{headed("Set up Bridge", kit.Hint("Three steps let an agent work in your browser. Each ticks itself off."), body, s.closing.Container), s.update}
}

func (s *setup) update(state owner.State) {
	if s.found == nil {
		return
	}
	connected, added := usableBrowsers(state), s.found.clientNames(state)
	done := len(s.found.registered) > 0 && len(connected) > 0 && len(added) > 0
	s.host.Follow([]any{s.found.browsers, s.found.registered}, s.hostStep)
	s.extension.Follow([]any{connected, len(state.Browsers), s.found.registered}, func() fyne.CanvasObject { return s.extensionStep(connected, len(state.Browsers) > 0) })
	s.client.Follow([]any{s.found.clients, added}, func() fyne.CanvasObject { return s.clientStep(added) })
	s.closing.Follow(done, func() fyne.CanvasObject {
		switch {
		case done:
			s.welcome()
			return kit.NewButton(kit.Primary, "Find tabs", func() { s.app.window.showPage(page{name: browserPage, open: openBrowser((*browserScreen).finder)}) })
		case isFirstRun(s.app.home):
			return kit.NewButton(kit.Plain, "Skip for now", func() { s.welcome(); s.app.open(browserPage) })
		}
		return nil
	})
}

func (s *setup) welcome() {
	s.app.do(func(context.Context) error { return os.WriteFile(s.app.home.Path(welcomedFile), nil, 0o600) })
}

// clientNames lists the clients that have Bridge in their settings, or else those that have found their own way in.
func (found *installed) clientNames(state owner.State) []string {
	var names []string
	for _, client := range found.clients {
		if client.Added {
			names = append(names, client.Name)
		}
	}
	// The paired account and Bridge's own runs are callers too.
	if i := slices.IndexFunc(state.Callers, func(caller gate.CallerInfo) bool { return caller.Door == "mcp" }); len(names) == 0 && i >= 0 {
		return []string{state.Callers[i].Name}
	}
	return names
}

// option is a button that sets up one program.
func (s *setup) option(name string, suggested, done bool, setUp func() error) fyne.CanvasObject {
	look := kit.Plain
	if suggested {
		look = kit.Primary
	}
	button := kit.NewButton(look, name, func() {
		s.app.window.showError(nil)
		s.app.do(func(context.Context) error {
			defer s.reload()
			return setUp()
		})
	})
	enable(button, !done)
	return button
}

func (s *setup) hostStep() fyne.CanvasObject {
	var names []string
	for _, target := range s.found.registered {
		names = append(names, target.String())
	}
	buttons := kit.Row(8)
	for _, browser := range s.found.browsers {
		target := hosts.Target{Browser: browser.ID}
		buttons.Add(s.option(browser.Name, browser.Installed && len(names) == 0, slices.Contains(s.found.registered, target), func() error {
			return hosts.Register(s.app.home, target)
		}))
	}
	return step(1, "Register the native host", "Registered with", names,
		kit.Hint("It lets Bridge's extension reach this app. Choose your browser; no other is touched."), buttons)
}

// pickerHints say how each system's file picker takes a path. The state folder is a hidden one, so clicks do not reach it.
var pickerHints = map[string]string{
	"linux":   "In the file picker, choose Home, press Ctrl+L and paste the path.",
	"darwin":  "In the file picker, press Shift+Command+G and paste the path.",
	"windows": "In the file picker, paste the path into the Folder box.",
}

func (s *setup) extensionStep(connected []string, seen bool) fyne.CanvasObject {
	directions := "Go to chrome://extensions, turn on Developer mode, choose Load unpacked, and pick this folder:"
	if seen && len(connected) == 0 {
		directions = "The loaded extension is out of date. Go to chrome://extensions and reload it, or load it again from this folder:"
	}
	body := []fyne.CanvasObject{kit.Hint(directions), s.app.copyable(s.app.home.ExtensionDir()), kit.Caption(pickerHints[runtime.GOOS])}
	var own []fyne.CanvasObject
	for _, target := range s.found.registered {
		if target.HasOwnBuild() {
			own = append(own, kit.Hint("For "+target.String()+", "+hosts.Directions(target.Browser)+"."))
		}
	}
	if len(own) > 0 && len(own) == len(s.found.registered) {
		body = nil
	}
	return step(2, "Load the extension", "Connected to", connected, append(body, own...)...)
}

func (s *setup) clientStep(added []string) fyne.CanvasObject {
	buttons := kit.Row(8)
	for _, client := range s.found.clients {
		buttons.Add(s.option(client.Name, client.Installed && len(added) == 0, client.Added, func() error {
			_, err := clients.Add(s.app.home, client.ID)
			return err
		}))
	}
	return step(3, "Add Bridge to your MCP client", "Added to", added,
		kit.Hint("Choose your client, then restart it. For any other client, paste the JSON into its MCP settings."),
		kit.Row(8, buttons, kit.Grow(), s.app.copyButton("Copy JSON", func() string { return clients.Snippet(s.app.home) })))
}

// step is one card of the three. It is done once it has names to show for it.
func step(number int, title, verb string, names []string, body ...fyne.CanvasObject) fyne.CanvasObject {
	heading := kit.Row(12, kit.Heading(title).Unwrapped())
	if len(names) > 0 {
		heading.Add(kit.Grow(kit.Body(verb + " " + strings.Join(names, ", ")).In(kit.Good).Clipped().Aligned(fyne.TextAlignTrailing)))
	}
	mark := kit.Column(0, kit.StepMark(strconv.Itoa(number), len(names) > 0))
	return kit.Card(container.NewBorder(nil, nil, mark, nil, kit.Pad(1, 8, kit.Column(8, append([]fyne.CanvasObject{heading}, body...)...))))
}
