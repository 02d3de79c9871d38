package rig

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bridge/extension/identity"
	"bridge/internal/chromium"
)

// BrowserOptions choose a browser other than the default: headless, 1280 by 800, never throttled.
type BrowserOptions struct {
	// Display, such as ":7", makes the browser headed.
	Display       string
	Width, Height int
	Scale         float64
	// Throttle slows background tabs down, as a person's browser does.
	Throttle bool
	// Unregistered leaves the native host out of the profile, and NoExtension the extension.
	Unregistered, NoExtension bool
	// Profile is the user-data folder. The default is the sandbox's Profile.
	Profile string
	Extra   []chromedp.ExecAllocatorOption
}

// Browser is a real Chromium that reaches only this machine.
type Browser struct {
	// Context is for chromedp calls that the rig has no method for.
	Context context.Context
	// Close quits the browser before the test ends.
	Close func()
}

// Profile is the default user-data folder of the sandbox's browser.
func (s *Sandbox) Profile() string { return filepath.Join(s.Dir, "profile") }

// StartBrowser sets a profile up as a person would, with "bridge browser", and starts Chromium on it.
func (s *Sandbox) StartBrowser(t testing.TB, options BrowserOptions) *Browser {
	t.Helper()
	launch := chromium.Options{
		Profile: cmp.Or(options.Profile, s.Profile()), Headed: options.Display != "", Log: NewLog(t, "the browser"),
		Extra: options.flags(s.Env),
	}
	must(t, os.MkdirAll(launch.Profile, 0o700))
	if !options.Unregistered {
		s.Bridge(t, "browser", "register", "--profile", launch.Profile).OK(t)
	}
	if !options.NoExtension {
		launch.Extension = strings.TrimSpace(s.Bridge(t, "browser", "extension").OK(t))
	}
	ctx, cancel := patiently()
	defer cancel()
	running, err := chromium.Launch(ctx, launch)
	must(t, err)
	browser := &Browser{Context: running.Context, Close: sync.OnceFunc(running.Close)}
	t.Cleanup(browser.Close)
	return browser
}

func (o BrowserOptions) flags(env []string) []chromedp.ExecAllocatorOption {
	flags := []chromedp.ExecAllocatorOption{
		chromium.LoopbackOnly, chromedp.NoInheritEnv, chromedp.Env(env...),
		chromedp.WindowSize(cmp.Or(o.Width, 1280), cmp.Or(o.Height, 800)),
		chromedp.Flag("force-device-scale-factor", fmt.Sprint(cmp.Or(o.Scale, 1))),
		chromedp.Flag("force-color-profile", "srgb"),
		// The extension's console then lands in the browser's log.
		chromedp.Flag("enable-logging", "stderr"),
		chromedp.Flag("disable-background-timer-throttling", !o.Throttle),
		chromedp.Flag("disable-backgrounding-occluded-windows", !o.Throttle),
		chromedp.Flag("disable-renderer-backgrounding", !o.Throttle),
	}
	if o.Display != "" {
		flags = append(flags, chromedp.Env("DISPLAY="+o.Display))
	}
	return append(flags, o.Extra...)
}

// Tab is a browser tab, driven apart from Bridge.
type Tab struct {
	// Context is for chromedp calls that the rig has no method for.
	Context context.Context
	// Close closes the tab before the test ends.
	Close   func()
	browser *Browser
}

// Open loads url in a new tab, which comes to the front and so puts the others in the background.
func (b *Browser) Open(t testing.TB, url string) *Tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(b.Context, chromedp.WithNewWindow(false))
	t.Cleanup(closeTab)
	defer time.AfterFunc(Patience, closeTab).Stop()
	must(t, chromedp.Do(ctx, chromedp.Navigate(url)))
	return &Tab{Context: ctx, Close: closeTab, browser: b}
}

// Do runs chromedp steps in the tab, as the person at the keyboard would.
func (tab *Tab) Do(t testing.TB, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(tab.Context, Patience)
	defer cancel()
	must(t, chromedp.Do(ctx, steps...))
}

// Await waits until a JavaScript expression is truthy in the tab, across navigations.
func (tab *Tab) Await(t testing.TB, expression string) {
	t.Helper()
	Eventually(t, expression, func() bool {
		value, _ := tab.evaluate("Boolean(" + expression + ")")
		return string(value) == "true"
	})
}

// ChromeID returns the id by which extensions know the tab.
func (tab *Tab) ChromeID(t testing.TB) int {
	t.Helper()
	id := strconv.Quote(string(chromedp.FromContext(tab.Context).Target.TargetID))
	return Eval[int](t, tab.browser.Worker(), "chrome.debugger.getTargets().then(all => all.find(one => one.id === "+id+").tabId)")
}

// Realm is a place where JavaScript runs: a *Tab, or a browser's Worker.
type Realm interface {
	evaluate(script string) ([]byte, error)
}

// Eval runs script, awaits its value if that is a promise, and decodes it. Undefined gives the zero value.
func Eval[T any](t testing.TB, realm Realm, script string) T {
	t.Helper()
	var value T
	encoded, err := realm.evaluate(script)
	if err == nil && len(encoded) > 0 {
		err = json.Unmarshal(encoded, &value)
	}
	if err != nil {
		t.Fatalf("evaluate %.200s: %v", script, err)
	}
	return value
}

func (tab *Tab) evaluate(script string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(tab.Context, Patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[[]byte](script, chromedp.EvalAwaitPromise))
}

// Worker is the extension's service worker.
func (b *Browser) Worker() Realm { return worker{b.Context} }

// WorkerStopper finds the extension's worker, and returns a function that ends it, as the browser does with an idle one.
func (b *Browser) WorkerStopper(t testing.TB) func() error {
	t.Helper()
	id, err := awaitWorker(b.Context)
	must(t, err)
	return func() error {
		_, err := chromedp.CallBrowser(b.Context, target.CloseTarget, target.CloseTargetParams{TargetID: id})
		return err
	}
}

// StopWorker ends the extension's worker, and wakes a new one.
func (b *Browser) StopWorker(t testing.TB) {
	t.Helper()
	must(t, b.WorkerStopper(t)())
	// Any navigation is an event that the worker listens for.
	Eventually(t, "a new worker", func() bool {
		b.Open(t, "about:blank").Close()
		ctx, cancel := context.WithTimeout(b.Context, time.Second)
		defer cancel()
		_, err := awaitWorker(ctx)
		return err == nil
	})
}

type worker struct{ browser context.Context }

// evaluate attaches for one script only, since a worker that is being debugged is never stopped.
func (w worker) evaluate(script string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(w.browser, Patience)
	defer cancel()
	id, err := awaitWorker(ctx)
	if err != nil {
		return nil, fmt.Errorf("find the extension's worker: %w", err)
	}
	ctx, detach := chromedp.NewContext(ctx, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel())
	defer detach()
	return chromedp.Run(ctx, chromedp.Evaluate[[]byte](script, chromedp.EvalAwaitPromise))
}

func awaitWorker(ctx context.Context) (target.ID, error) {
	for {
		targets, err := chromedp.Targets(ctx)
		if err != nil {
			return "", err
		}
		for _, info := range targets {
			if info.Type == "service_worker" && strings.HasPrefix(info.URL, "chrome-extension://"+identity.ID+"/") {
				return info.TargetID, nil
			}
		}
		time.Sleep(pollEvery)
	}
}
