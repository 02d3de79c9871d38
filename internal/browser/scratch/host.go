// Package scratch drives throw-away tabs, in a local headless browser or a provider's. Neither has Bridge's
// extension, so the extension's own worker runs in a page of that browser, on a stand-in for the extension API.
package scratch

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bridge/extension"
	"bridge/internal/browser/link"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

// The worker needs a secure origin. This one is answered from here, and no site can have it.
const hostAddress = "https://bridge.invalid/"

// host is the page that runs the worker.
type host struct {
	// page is its chromedp context.
	page context.Context
	link *link.Browser
}

// startHost turns a blank tab into the host. Ending ctx gives up.
func startHost(ctx, page context.Context) (*host, error) {
	script, err := extension.Hosted()
	if err != nil {
		return nil, err
	}
	h := &host{page: page}
	starting, stop := timing.Within(page, ctx)
	defer stop()
	near, far := net.Pipe()
	notices := chromedp.Events(page, runtime.BindingCalled)
	if err := load(starting, script); err != nil {
		return nil, fmt.Errorf("the browser cannot run Bridge's scripts: %w; it must be Chromium 128 or newer, with the whole DevTools protocol", err)
	}
	go func() {
		defer func() { _ = far.Close() }()
		for notice, err := range notices {
			if err != nil || wire.WriteFrame(far, []byte(notice.Payload), wire.MaxFrame) != nil {
				return
			}
		}
	}()
	go h.deliver(far)
	h.link, err = link.Connect(wire.NewConn(near, wire.MaxFrame))
	return h, err
}

func load(page context.Context, script string) error {
	requests := chromedp.Events(page, fetch.RequestPaused)
	go func() {
		for request, err := range requests {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(page, fetch.FulfillRequest, fetch.FulfillRequestParams{
				RequestID: request.RequestID, ResponseCode: http.StatusOK, Body: []byte(`<!doctype html><link rel=icon href=data:,>`),
				ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
			})
		}
	}()
	_, err := chromedp.Call(page, fetch.Enable, fetch.EnableParams{})
	if err == nil {
		err = chromedp.Do(page, chromedp.Navigate(hostAddress))
	}
	if err == nil {
		// The timers of a page without the focus are slowed.
		_, err = chromedp.Call(page, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	if err == nil {
		_, err = chromedp.Call(page, runtime.AddBinding, runtime.AddBindingParams{Name: "bridgeToService"})
	}
	if err == nil {
		_, err = chromedp.CallBrowser(page, target.ExposeDevToolsProtocol,
			target.ExposeDevToolsProtocolParams{TargetID: chromedp.FromContext(page).Target.TargetID, InheritPermissions: new(true)})
	}
	if err == nil {
		_, err = chromedp.Run(page, chromedp.Evaluate[bool](script+";bridgeHost.connected", chromedp.EvalAwaitPromise))
	}
	return err
}

// deliver passes the service's messages to the worker, in order.
func (h *host) deliver(far net.Conn) {
	defer func() { _ = far.Close() }()
	for {
		frame, err := wire.ReadFrame(far, wire.MaxFrame)
		if err == nil {
			_, err = chromedp.Call(h.page, runtime.Evaluate, runtime.EvaluateParams{Expression: call("deliver", string(frame))})
		}
		if err != nil {
			return
		}
	}
}

// call spells a call of one of the host's functions.
func call(function, argument string) string {
	quoted, _ := json.Marshal(argument)
	return "bridgeHost." + function + "(" + string(quoted) + ")"
}
