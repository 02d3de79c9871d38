package owner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/browser/lease"
	"bridge/internal/browser/link"
	"bridge/internal/browser/protocol/popup"
	"bridge/internal/gate"
	"bridge/internal/wire"
)

// ServeBrowser serves an extension on the local socket, with its toolbar popup as a surface.
func (b *Backend) ServeBrowser(peer wire.Peer) error {
	return b.Browser.Hub.Serve(peer.Accept(wire.MaxToBrowser), peer.PID, b.answerPopup)
}

func (b *Backend) popup() API {
	return b.confirming("popup", "The browser's toolbar popup", "the toolbar popup")
}

// answerPopup offers only what concerns the tab that the popup is open on.
func (b *Backend) answerPopup(ctx context.Context, browser *link.Browser, request *wire.Request) (any, error) {
	asked, err := decode[popup.Request](request.Body)
	if err != nil {
		return nil, fmt.Errorf("the popup's request is malformed: %w; reload the extension", err)
	}
	held := b.Browser.Leases.On(browser, asked.Tab)
	switch popup.Method(strings.TrimPrefix(request.Method, "popup.")) {
	case popup.GetState:
		state := b.state()
		shown := popup.State{Link: "up", Paused: state.Paused, Callers: state.Callers}
		if browser.Outdated {
			shown.Link = "outdated"
		}
		if held != nil {
			shown.Lease = new(held.Info())
		} else if slices.ContainsFunc(state.Grants, gate.Grant.Blocks) {
			tab, _ := b.Browser.Hub.Tab(ctx, strconv.Itoa(asked.Tab))
			shown.Blocked = b.Gate.CheckSite(tab.Origin) != nil
		}
		return shown, nil
	case popup.Attach:
		return Attach(ctx, b.popup(), lease.Attachment{Tab: strconv.Itoa(asked.Tab), Rights: lease.Rights{Level: asked.Level}, To: asked.To})
	case popup.Steer:
		if held == nil {
			return nil, errors.New("this tab is not attached any more")
		}
		return nil, Steer(ctx, b.popup(), Steering{held.ID, asked.Step})
	}
	return nil, fmt.Errorf("Bridge has no %.40q; reload the extension", request.Method)
}
