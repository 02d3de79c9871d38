package ui

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/dashboard"
	"bridge/internal/owner"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/ui/kit"
)

const signInLink = "http://127.0.0.1:1/sign-in/made-up"

// recorder is a service that notes what it is told.
type recorder struct {
	settings *settings.File
	mu       sync.Mutex
	notes    []string
	jobs     []jobs.Job
}

func (r *recorder) Window() owner.API           { return r }
func (r *recorder) Menu() owner.API             { return r }
func (r *recorder) Settings() *settings.File    { return r.settings }
func (*recorder) WindowWanted() <-chan struct{} { return nil }

func (r *recorder) note(words ...string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, strings.TrimSpace(strings.Join(words, " ")))
	return nil
}

func (r *recorder) Invoke(ctx context.Context, name string, input any, _ func(any)) (any, error) {
	switch in := input.(type) {
	case owner.Approval:
		if in.Values != nil {
			return nil, r.note("answer", in.ID, fmt.Sprint(in.Values))
		}
		return nil, r.note("approve", in.ID, in.Offer)
	case audit.Query:
		return r.logs(ctx, in)
	case owner.Denial:
		return nil, r.note("deny", in.ID, in.Reason)
	case owner.SiteLevel:
		return nil, r.note("level", in.ID, in.Origin, in.Level.String())
	case owner.Steering:
		return nil, r.note(string(in.Command), in.ID)
	}
	switch name {
	case "revoke-access":
		return nil, r.note("revoke", input.(string))
	case "block-site":
		return nil, r.note("block", input.(string))
	case "end-job":
		return nil, r.note("cancel", input.(string))
	case "dashboard":
		return dashboard.SignInLink{URL: signInLink}, nil
	case "jobs":
		return r.jobs, nil
	}
	panic("the test expects no call of " + name)
}

func (r *recorder) Mirror(ctx context.Context, id string, _ func(*image.RGBA)) error {
	_ = r.note("watch", id)
	<-ctx.Done()
	return r.note("unwatch", id)
}

// steppedApp queues what fyne.Do is given. Fyne's test driver would run it on the calling goroutine.
type steppedApp struct {
	fyne.App
	driver steppedDriver
}

type steppedDriver struct {
	fyne.Driver
	queue chan func()
}

func (a steppedApp) Driver() fyne.Driver                 { return a.driver }
func (d steppedDriver) DoFromGoroutine(f func(), _ bool) { d.queue <- f }

// bench is the app on Fyne's test driver and a fake clock.
type bench struct {
	*app
	t       *testing.T
	service *recorder
	queue   chan func()
}

func onBench(t *testing.T, play func(*bench)) {
	t.Helper()
	home := store.Home(t.TempDir())
	if err := settings.NewFile(home).Set("notifications", false); err != nil {
		t.Fatal(err)
	}
	host := test.NewTempApp(t)
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, service: &recorder{settings: settings.NewFile(home)}, queue: make(chan func(), 100)}
		fyne.SetCurrentApp(steppedApp{host, steppedDriver{host.Driver(), b.queue}})
		defer fyne.SetCurrentApp(host)
		b.app = newApp(t.Context(), host, home, b.service)
		b.trayHost = func() bool { return true }
		play(b)
	})
}

// wait lets time pass, and runs what the app then has to do.
func (b *bench) wait(d time.Duration) {
	for end := time.After(d); ; {
		select {
		case f := <-b.queue:
			f()
		case <-end:
			for synctest.Wait(); len(b.queue) > 0; synctest.Wait() {
				(<-b.queue)()
			}
			return
		}
	}
}

// expect checks all that the service has been told since the last check.
func (b *bench) expect(notes ...string) {
	b.t.Helper()
	b.wait(0)
	b.service.mu.Lock()
	defer b.service.mu.Unlock()
	if !slices.Equal(b.service.notes, notes) {
		b.t.Fatalf("the service was told %q, want %q", b.service.notes, notes)
	}
	b.service.notes = nil
}

func click(button *kit.Button) {
	button.MouseDown(&desktop.MouseEvent{})
	button.Tapped(&fyne.PointEvent{})
}

func press(window fyne.Window, key fyne.KeyName) {
	if focused := window.Canvas().Focused(); focused != nil {
		focused.TypedKey(&fyne.KeyEvent{Name: key})
	} else {
		window.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: key})
	}
}

// findAll returns the visible objects of a type, in the order of the layout.
func findAll[T fyne.CanvasObject](root fyne.CanvasObject) []T {
	if !root.Visible() {
		return nil
	}
	var found []T
	if match, ok := root.(T); ok {
		found = append(found, match)
	}
	var children []fyne.CanvasObject
	switch parent := root.(type) {
	case *fyne.Container:
		children = parent.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(parent).Objects()
	}
	for _, child := range children {
		found = append(found, findAll[T](child)...)
	}
	return found
}

func (b *bench) button(window fyne.Window, label string) *kit.Button {
	b.t.Helper()
	for _, button := range findAll[*kit.Button](window.Content()) {
		if button.Label.String() == label {
			return button
		}
	}
	b.t.Fatalf("there is no button %q in:\n%s", label, textOf(window))
	return nil
}

func textOf(window fyne.Window) string {
	var lines []string
	for _, text := range findAll[*kit.Text](window.Content()) {
		lines = append(lines, text.String())
	}
	return strings.Join(lines, "\n")
}
