package scratch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/network"
	"bridge/internal/timing"
)

const disposeTimeout = 5 * time.Second

// Window is a browser context of its own, with one tab and that tab's popups. It shares no cookie, storage or
// cache with any other, and is thrown away when the tab is released.
type Window struct {
	route driver.Route
	host  *host
	tab   int
	// guard is nil in a browser that is on another network.
	guard *network.Proxy
	ctx   context.Context
	end   context.CancelFunc
	// disposed is closed once the browser has dropped the context.
	disposed chan struct{}
}

// newWindow makes a window with a blank tab.
func (h *host) newWindow(ctx context.Context, route driver.Route) (_ *Window, err error) {
	w := &Window{route: route, host: h, disposed: make(chan struct{})}
	w.ctx, w.end = context.WithCancel(h.link.Context())
	defer func() {
		if err != nil {
			w.end()
			err = fmt.Errorf("make a tab in the %s browser: %w; try again", route, err)
		}
	}()
	params := target.CreateBrowserContextParams{DisposeOnDetach: new(true)}
	if route == driver.Headless {
		if w.guard, err = network.NewProxy(w.ctx); err != nil {
			return nil, err
		}
		// Without the second, loopback would go around the proxy.
		params.ProxyServer, params.ProxyBypassList = w.guard.URL(), "<-loopback>"
	}
	made, err := chromedp.CallBrowser(h.page, target.CreateBrowserContext, params)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(w.ctx, func() {
		defer close(w.disposed)
		page, cancel := context.WithTimeout(h.page, disposeTimeout)
		defer cancel()
		// If this fails the browser is gone, and the context with it.
		_, _ = chromedp.CallBrowser(page, target.DisposeBrowserContext, target.DisposeBrowserContextParams(made))
	})
	page, stop := timing.Within(h.page, ctx)
	defer stop()
	noDownloads := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: made.BrowserContextID}
	if _, err = chromedp.CallBrowser(page, browser.SetDownloadBehavior, noDownloads); err != nil {
		return nil, err
	}
	w.tab, err = chromedp.Run(page, chromedp.Evaluate[int](call("newWindow", string(made.BrowserContextID)), chromedp.EvalAwaitPromise))
	return w, err
}

// Open loads the window's first page, whose origin the owner has allowed.
func (w *Window) Open(ctx context.Context, address, origin string) (driver.TabInfo, error) {
	w.grant(w.tab, origin)
	tab, err := w.host.link.Open(ctx, w.tab, address)
	tab.Browser = w
	if err != nil || w.guard == nil {
		return tab, err
	}
	switch err := w.guard.Failure(origin); {
	case errors.Is(err, network.ErrNotPublic):
		return tab, fmt.Errorf(`%s looks public, but %w; use route "attached", or its private address`, driver.Site(origin), network.ErrNotPublic)
	case err != nil:
		return tab, fmt.Errorf("%s cannot be reached: %w; check the address", driver.Site(origin), err)
	}
	return tab, nil
}

func (w *Window) grant(tab int, origins ...string) {
	if w.guard != nil {
		w.guard.Grant(tab, origins...)
	}
}

// Close throws the window away.
func (w *Window) Close() { w.end() }

// Context ends with the window.
func (w *Window) Context() context.Context { return w.ctx }

// Route says which kind of browser the window is in.
func (w *Window) Route() driver.Route { return w.route }

// Hold takes hold of the window's tab, or of one of its popups.
func (w *Window) Hold(tab int) driver.Handle { return hold{w.host.link.Hold(tab), w, tab} }

// hold keeps the window's network and lifetime in step with a lease.
type hold struct {
	driver.Handle
	window *Window
	tab    int
}

func (h hold) Apply(ctx context.Context, policy driver.Policy) (string, error) {
	h.window.grant(h.tab, policy.Origins...)
	return h.Handle.Apply(ctx, policy)
}

func (h hold) Release() {
	h.window.grant(h.tab)
	h.Handle.Release()
	if h.tab == h.window.tab {
		h.window.Close()
	}
}
