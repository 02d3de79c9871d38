// Package screen_test has an agent see and use a real desktop, beside the real tray app.
package screen_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"os"
	"strings"
	"testing"

	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

func TestMain(m *testing.M) { rig.Main(m) }

const mainWindow = "^Bridge$"

var (
	cover = color.RGBA{R: 0x40, G: 0x40, B: 0x48, A: 0xff}
	green = color.RGBA{G: 0xcc, A: 0xff}
)

const pad = `<!doctype html><title>Pad</title><body style="height: 3000px">
<textarea id=field spellcheck=false style="background: #0c0; color: #0c0; overflow: hidden; border: 0; width: 120px; height: 120px" ondblclick="window.doubled = true"></textarea>`

type scene struct {
	*rig.Sandbox
	desktop *desktop.Desktop
	owner   *rig.Owner
	agent   *rig.Agent
}

func TestComputerUse(t *testing.T) {
	s := &scene{Sandbox: rig.NewSandbox(t)}
	s.desktop = desktop.Start(t, s.Sandbox)
	must(t, s.Home.Create())
	must(t, os.WriteFile(s.Home.SettingsPath(), []byte(`theme = "light"`), 0o600))
	s.AwaitService(t, rig.Start(t, s.Command(rig.Program(t, rig.Tray))))
	s.owner, s.agent = s.DialOwner(t), s.StartAgent(t)
	s.desktop.Window(t, mainWindow).AwaitButton(t, "a browser", desktop.Primary)

	// Bridge's window is painted out, and takes neither pointer nor keys.
	picture := decode(t, s.allow(t, "machine_screenshot", nil, true))
	covers := desktop.Patches(picture, cover)
	if picture.Rect.Size() != image.Pt(1280, 800) || len(covers) != 1 || len(desktop.Patches(picture, desktop.Primary)) != 0 {
		t.Fatalf("the picture is %v with covers at %v, or shows Bridge's buttons", picture.Rect, covers)
	}
	s.allow(t, "machine_input", at("click", covers[0]), true).Refused(t, "on one of Bridge's own windows")
	s.desktop.Window(t, mainWindow)
	s.input(t, rig.Args{"action": "keys", "keys": "Enter"}).Refused(t, "has the focus")
	s.desktop.Window(t, mainWindow).Minimize(t)
	rig.Eventually(t, "the window to go", func() bool { return !s.desktop.Shows(t, mainWindow) })

	// Another program takes input where the scaled picture showed it.
	tab := s.StartBrowser(t, rig.BrowserOptions{Display: s.desktop.Display}).Open(t, rig.NewSite(t, rig.Pages{"/": pad}).URL("pad.test", "/"))
	s.desktop.Window(t, "Pad")
	var fields []image.Rectangle
	rig.Eventually(t, "the field to show", func() bool { fields = desktop.Patches(s.look(t), green); return len(fields) == 1 })
	double := at("click", fields[0])
	double["double"] = true
	s.input(t, double).OK(t)
	tab.Await(t, "window.doubled && document.activeElement === field")
	const typed = "Quince, 42!\nok"
	s.input(t, rig.Args{"action": "type", "text": typed + "?"}).OK(t)
	s.input(t, rig.Args{"action": "keys", "keys": "Backspace"}).OK(t)
	s.input(t, rig.Args{"action": "keys", "keys": "Control+A"}).OK(t)
	tab.Await(t, fmt.Sprintf("field.value === %q && field.selectionStart === 0", typed))
	// It has more letters that the layout lacks than the keyboard has spare keys.
	const foreign = "Zoë 茶 съешь же ещё этих мягких французских булок, ξεσκεπάζω την ψυχοφθόρα βδελυγμία"
	s.input(t, rig.Args{"action": "type", "text": foreign}).OK(t)
	tab.Await(t, fmt.Sprintf("field.value === %q", foreign))

	// No input goes anywhere while a request waits.
	waiting := s.agent.Go(t, "machine_run", rig.Args{"cmd": "true"})
	s.desktop.Window(t, desktop.ApprovalDialog).AwaitAllow(t)
	if shown := desktop.Patches(s.look(t), desktop.Primary); len(shown) != 0 {
		t.Errorf("the picture shows Allow at %v", shown)
	}
	for _, args := range []rig.Args{at("click", fields[0]), {"action": "keys", "keys": "Tab"}, {"action": "type", "text": " "}} {
		s.input(t, args).Refused(t, "waiting for the owner")
	}
	s.owner.Deny(t, s.owner.Prompt(t))
	waiting.Wait(t).Refused(t, "denied")
	rig.Eventually(t, "the dialog to close", func() bool { return !s.desktop.Shows(t, desktop.ApprovalDialog) })

	// A browser is painted out for as long as it has a leased tab.
	s.owner.AwaitBrowser(t)
	s.allow(t, "browser_open", rig.Args{"route": "attached"}, false).OK(t)
	if shown := desktop.Patches(s.look(t), green); len(shown) != 0 {
		t.Errorf("the picture shows the leased tab at %v", shown)
	}
	s.agent.Call(t, "browser_release", nil).OK(t)
	rig.Eventually(t, "the field to show again", func() bool { return len(desktop.Patches(s.look(t), green)) == 1 })
	s.input(t, at("scroll", fields[0].Add(image.Pt(300, 0)))).OK(t)
	tab.Await(t, "scrollY > 0")

	if record := s.Bridge(t, "logs", "--json").OK(t); !strings.Contains(record, "Type into") || strings.Contains(record, "Quince") {
		t.Errorf("the record lacks the typing, or holds its text:\n%s", record)
	}
}

// allow answers a call's prompt in the dialog, with its offer if forAWhile.
func (s *scene) allow(t *testing.T, tool string, args rig.Args, forAWhile bool) rig.Reply {
	t.Helper()
	call := s.agent.Go(t, tool, args)
	window := s.desktop.Window(t, desktop.ApprovalDialog)
	button := window.AwaitAllow(t)
	if forAWhile {
		// The offer is the control before Deny, which has the focus.
		s.desktop.Press(t, "shift+Tab", "space")
	} else {
		window.Click(t, button)
	}
	s.owner.Await(t, "the answer", func(state owner.State) bool { return len(state.Approvals) == 0 })
	return call.Wait(t)
}

func (s *scene) input(t *testing.T, args rig.Args) rig.Reply {
	t.Helper()
	return s.agent.Call(t, "machine_input", args)
}

func (s *scene) look(t *testing.T) *image.RGBA {
	t.Helper()
	return decode(t, s.agent.Call(t, "machine_screenshot", nil))
}

func at(action string, area image.Rectangle) rig.Args {
	middle := area.Min.Add(area.Max).Div(2)
	return rig.Args{"action": action, "x": middle.X, "y": middle.Y}
}

func decode(t *testing.T, reply rig.Reply) *image.RGBA {
	t.Helper()
	reply.OK(t)
	decoded, err := jpeg.Decode(bytes.NewReader(reply.Image))
	must(t, err)
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture
}

var must = rig.Must
