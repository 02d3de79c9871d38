package secrets_test

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"sync"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

const hasEncoder = "chrome.offscreen.hasDocument()"

// countingEncodes makes the encoder tell the service worker of each frame that it encodes.
func countingEncodes(script string) string {
	if strings.Contains(script, "chrome.offscreen") {
		return script + `;globalThis.encodes = 0; (globalThis.counter = new BroadcastChannel("count")).onmessage = () => encodes++;`
	}
	return strings.ReplaceAll(script, "viewer.shown = picture", `new BroadcastChannel("count").postMessage(1), viewer.shown = picture`)
}

func TestMirror(t *testing.T) {
	studio := newStudio(t, rig.BrowserOptions{Width: 720, Height: 560, Throttle: true}, countingEncodes)
	site := serveEverywhere(t, stagePage)
	worker := studio.Browser.Worker()
	colourBar := func(t *testing.T, s shown, css string) {
		rig.Eval[any](t, s.tab, script("bar.style.background = %s", css))
	}
	isBlack := func(frame *image.RGBA) bool { return color.GrayModel.Convert(frame.At(40, 8)).(color.Gray).Y < 20 }

	t.Run("true colours, and no encoder once nobody watches", func(t *testing.T) {
		s := studio.show(t, site.URL("stage.test", "/still?calm"))
		if rig.Eval[bool](t, worker, hasEncoder) {
			t.Fatal("the encoder runs before anybody watches")
		}
		must(t, s.watch(func(frame *image.RGBA) bool {
			if white, bar := frame.RGBAAt(60, 200), frame.RGBAAt(40, 8); white.G < 250 || bar.R > 12 || bar.G < 194 || bar.G > 214 {
				t.Errorf("white is shown as %v, and #0c0 as %v", white, bar)
			}
			return false
		}))
		rig.Eventually(t, "the encoder to end", func() bool { return !rig.Eval[bool](t, worker, hasEncoder) })
	})

	t.Run("a slow viewer gets the newest frame, and nothing is encoded meanwhile", func(t *testing.T) {
		s := studio.show(t, site.URL("stage.test", "/blank"))
		before, painted := rig.Eval[int](t, worker, "encodes"), 0
		must(t, s.watch(func(frame *image.RGBA) bool {
			if painted++; painted == 1 {
				rig.Eval[any](t, s.tab, "new Promise(done => everyFrame((_, count) => count === 60 && done()))")
				if encoded := rig.Eval[int](t, worker, "encodes") - before; encoded != 1 {
					t.Errorf("%d frames were encoded before the first was acknowledged", encoded)
				}
				colourBar(t, s, "#000")
			}
			return !isBlack(frame)
		}))
		if painted > 3 {
			t.Errorf("the viewer was shown %d old frames", painted-2)
		}
	})

	t.Run("a still page encodes nothing until it changes", func(t *testing.T) {
		s := studio.show(t, site.URL("stage.test", "/blank?calm"))
		started, ended := make(chan struct{}), make(chan error)
		start := sync.OnceFunc(func() { close(started) })
		go func() { ended <- s.watch(func(frame *image.RGBA) bool { start(); return !isBlack(frame) }) }()
		<-started
		// The browser's debugging bar may still be sliding in.
		rig.Eventually(t, "60 of the page's frames to pass with no encoding", func() bool {
			before := rig.Eval[int](t, worker, "encodes")
			rig.Eval[any](t, s.tab, "new Promise(done => everyFrame((_, count) => count === 60 && done()))")
			return rig.Eval[int](t, worker, "encodes") == before
		})
		colourBar(t, s, "#000")
		must(t, <-ended)
	})

	t.Run("a change that closely follows another is shown", func(t *testing.T) {
		s := studio.show(t, site.URL("stage.test", "/still?calm"))
		// The change falls between the browser's capture of an unchanged frame and its acknowledgement.
		rig.Eval[any](t, worker, `send = chrome.debugger.sendCommand; void (chrome.debugger.sendCommand = async (...args) => {
			if (args[1] === "Page.screencastFrameAck") await new Promise((resume) => setTimeout(resume, 1000))
			return send(...args)
		})`)
		defer rig.Eval[any](t, worker, "void (chrome.debugger.sendCommand = send)")
		must(t, s.watch(func(frame *image.RGBA) bool {
			rig.Eval[any](t, s.tab, `void setTimeout(() => bar.style.background = "black", 500)`)
			return !isBlack(frame)
		}))
	})

	t.Run("two viewers of a background tab", func(t *testing.T) {
		s := studio.show(t, site.URL("stage.test", "/still"))
		studio.Browser.Open(t, site.URL("other.test", "/outside"))
		var viewers sync.WaitGroup
		var seen [3]tally
		for i := range 2 {
			viewers.Go(func() {
				if err := s.watch(func(frame *image.RGBA) bool { seen[i].add(t, frame); return seen[i].pictures < 10+10*i }); err != nil {
					t.Error(err)
				}
			})
		}
		seen[2].add(t, s.screenshot(t))
		viewers.Wait()
		seen[2].add(t, s.screenshot(t))
		if seen != [3]tally{{10, 0, 10}, {20, 0, 20}, {2, 0, 2}} {
			t.Errorf("the viewers and the screenshots saw %+v", seen)
		}
	})

	t.Run("a takeover ends it", func(t *testing.T) {
		s := studio.show(t, site.URL("stage.test", "/blank"))
		takeOver := sync.OnceFunc(func() {
			must(t, s.Owner.API.Steer(t.Context(), s.lease, lease.TakeOver))
			colourBar(t, s, "#000")
		})
		if s.watch(func(frame *image.RGBA) bool { takeOver(); return !isBlack(frame) }) == nil {
			t.Error("the mirror showed the tab while it was taken over")
		}
		s.agent.Call(t, "browser_screenshot", nil).Refused(t)
		must(t, s.Owner.API.Steer(t.Context(), s.lease, lease.Continue))
		must(t, s.watch(func(frame *image.RGBA) bool { return !isBlack(frame) }))
	})

	t.Run("a picture does not wait for a page that has been left", func(t *testing.T) {
		s := studio.show(t, serveEverywhere(t, "Hello").URL("stage.test", "/"))
		// About one try in ten meets the moment between two documents.
		for turn := range 30 {
			rig.Eval[any](t, s.tab, script(`void setTimeout(() => location = "/?" + %s, 20)`, turn))
			if reply := s.agent.Call(t, "browser_screenshot", nil); strings.Contains(reply.Text, "not drawing") {
				t.Fatal(reply.Text)
			}
			rig.Eventually(t, "the next page", func() bool {
				return strings.Contains(s.agent.Call(t, "browser_snapshot", nil).Text, fmt.Sprintf(`/?%d"`, turn))
			})
		}
		s.screenshot(t)
	})

	t.Run("a prompt's picture outlines its target", func(t *testing.T) {
		s := studio.show(t, site.URL("stage.test", "/still?calm"))
		rig.Eval[any](t, s.tab, `add("<form><button style='position: fixed; left: 400px; top: 200px; width: 100px; height: 40px'>Pay now</button></form>")`)
		click := s.agent.Go(t, "browser_click", rig.Args{"ref": s.agent.Ref(t, "button", "Pay now")})
		prompt := s.Owner.Await(t, "a picture", func(state owner.State) bool {
			return len(state.Approvals) > 0 && state.Approvals[0].Picture != nil
		}).Approvals[0]
		picture := toRGBA(prompt.Picture)
		// The picture is the 700 by 300 pixels around the target, pushed left by the viewport's edge.
		outline, target := find(picture, orange), image.Rect(380, 130, 480, 170)
		if !target.In(outline) || !outline.In(target.Inset(-10)) || !find(picture, magenta).Empty() {
			t.Errorf("the outline is at %v for a target at %v; secrets show at %v", outline, target, find(picture, magenta))
		}
		s.Owner.Deny(t, prompt)
		click.Wait(t).Refused(t)
	})
}
