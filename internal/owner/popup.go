package owner

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"bridge/internal/browser/lease"
	"bridge/internal/browser/link"
	"bridge/internal/gate"
	"bridge/internal/wire"
)

// popupState is PopupState in the extension's popup-protocol.ts.
type popupState struct {
	Link    string            `json:"link"`
	Paused  bool              `json:"paused"`
	Callers []gate.CallerInfo `json:"callers"`
	Lease   *lease.Info       `json:"lease,omitempty"`
}

// ServeBrowser serves an extension on the local socket, with its toolbar popup as a surface.
func (b *Backend) ServeBrowser(peer wire.Peer) error {
	return b.Browser.Hub.Serve(peer.Accept(wire.MaxToBrowser), peer.PID, b.answerPopup)
}

func (b *Backend) popup() API {
	return b.confirming("popup", "The browser's toolbar popup", "the toolbar popup")
}

// answerPopup offers only what concerns the tab that the popup is open on.
func (b *Backend) answerPopup(ctx context.Context, browser *link.Browser, request *wire.Request) (any, error) {
	asked, err := decode[struct {
		Tab      int
		Interact bool
		To       string
		Step     lease.Command
	}](request.Body)
	if err != nil {
		return nil, fmt.Errorf("the popup's request is malformed: %w; reload the extension", err)
	}
	held := b.Browser.Leases.On(browser, asked.Tab)
	switch request.Method {
	case "popup.state":
		state := b.state()
		shown := popupState{Link: "up", Paused: state.Paused, Callers: state.Callers}
		if browser.Outdated {
			shown.Link = "outdated"
		}
		if held != nil {
			shown.Lease = new(held.Info())
		}
		return shown, nil
	case "popup.attach":
		return Attach(ctx, b.popup(), lease.Attachment{Tab: strconv.Itoa(asked.Tab), Rights: lease.Rights{Level: lease.LevelOf(asked.Interact, false)}, To: asked.To})
	case "popup.steer":
		if held == nil {
			return nil, errors.New("this tab is not attached any more")
		}
		return nil, Steer(ctx, b.popup(), Steering{held.ID, asked.Step})
	}
	return nil, fmt.Errorf("Bridge has no %.40q; reload the extension", request.Method)
}
