package secrets_test

import (
	"bytes"
	"context"
	_ "embed"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/service"
)

//go:embed testdata/stage.html
var stagePage string

// studio is a rig whose service runs in the test's own process, since the mirror and a prompt's
// picture never leave that.
type studio struct {
	*rig.Rig
	service *service.Service
}

// newStudio passes each of the unpacked extension's scripts through edit, if there is one.
func newStudio(t testing.TB, options rig.BrowserOptions, edit func(script string) string) studio {
	t.Helper()
	sandbox := rig.NewSandbox(t)
	running, err := service.Start(service.Options{Home: sandbox.Home, Host: owner.Serve, OwnerKey: sandbox.OwnerKey})
	must(t, err)
	t.Cleanup(func() { must(t, running.Close()) })
	if edit != nil {
		scripts, _ := filepath.Glob(filepath.Join(sandbox.Home.ExtensionDir(), "*.js"))
		for _, path := range scripts {
			source, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, []byte(edit(string(source))), 0o600))
		}
	}
	s := studio{&rig.Rig{Sandbox: sandbox, Owner: &rig.Owner{API: rig.Calls{API: running.Window()}}}, running}
	s.Browser = sandbox.StartBrowser(t, options)
	s.Owner.AwaitBrowser(t)
	return s
}

func withoutPainting(script string) string {
	return strings.ReplaceAll(script, "context.fillRect(", "void (")
}

func serveEverywhere(t testing.TB, page string) *rig.Site {
	return rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
}

// shown is a leased tab of a studio.
type shown struct {
	studio
	tab   *rig.Tab
	agent *rig.Agent
	lease string
}

func (s studio) show(t testing.TB, url string, origins ...string) shown {
	t.Helper()
	tab, agent := s.Browser.Open(t, url), s.Connect(t)
	rights := lease.Rights{Level: lease.Browse, Logs: true}
	return shown{s, tab, agent, s.Owner.Attach(t, tab, lease.Attachment{Rights: rights, Origins: origins, To: agent.Caller}).ID}
}

// watch gives see each mirror frame until it returns false. It fails if the mirror ends or stalls first.
func (s shown) watch(see func(*image.RGBA) bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	satisfied := false
	err := s.service.Mirror(ctx, s.lease, func(frame *image.RGBA) {
		if satisfied = satisfied || !see(frame); satisfied {
			cancel()
		}
	})
	if satisfied {
		return nil
	}
	return err
}

func (s shown) screenshot(t testing.TB) *image.RGBA {
	t.Helper()
	reply := s.agent.Call(t, "browser_screenshot", nil)
	reply.OK(t)
	picture, err := jpeg.Decode(bytes.NewReader(reply.Image))
	must(t, err)
	return toRGBA(picture)
}

func toRGBA(picture image.Image) *image.RGBA {
	converted := image.NewRGBA(picture.Bounds())
	draw.Draw(converted, converted.Rect, picture, converted.Rect.Min, draw.Src)
	return converted
}

// A colour test is loose enough for lossy compression.
type colour func(r, g, b int) bool

func magenta(r, g, b int) bool { return r-g > 70 && b-g > 70 }
func green(r, g, b int) bool   { return g-r > 120 && g-b > 120 }
func orange(r, g, b int) bool  { return r > 190 && g > 60 && g < 130 && b < 70 }

// find returns the bounds of the pixels that have the colour. The race detector would make it the slowest part of a test.
//
//go:norace
func find(picture *image.RGBA, has colour) image.Rectangle {
	var bounds image.Rectangle
	for i, pixels := 0, picture.Pix; i < len(pixels); i += 4 {
		if has(int(pixels[i]), int(pixels[i+1]), int(pixels[i+2])) {
			x, y := i%picture.Stride/4, i/picture.Stride
			bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return bounds
}

var must = rig.Must
