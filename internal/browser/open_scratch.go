package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/network"
	"bridge/internal/browser/scratch"
	"bridge/internal/chromium"
	"bridge/internal/gate"
	"bridge/internal/mask"
)

// scratchBrowser is a browser in which a throw-away tab can be opened, as the owner is told of it.
type scratchBrowser struct {
	newWindow func(context.Context) (*scratch.Window, error)
	name      string
	details   []gate.Detail
	warning   string
}

func (p *Power) headlessBrowser(c openCall) (scratchBrowser, error) {
	b := scratchBrowser{newWindow: p.headless.NewWindow, name: "a hidden browser on this computer"}
	if address, _ := url.Parse(c.origin); network.LooksLocal(address.Hostname()) {
		b.warning = "This address is on your computer or your private network."
	}
	_, err := chromium.Find()
	return b, err
}

// remoteBrowser freezes the provider's settings, so that the key goes where the prompt said.
func (p *Power) remoteBrowser(openCall) (scratchBrowser, error) {
	settings, err := p.settings.Load()
	if err != nil {
		return scratchBrowser{}, err
	}
	if settings.RemoteBrowser.URL == "" {
		return scratchBrowser{}, errors.New("no remote browser is set up; the owner can add remote_browser to settings.toml")
	}
	provider := scratch.Provider{RemoteBrowser: settings.RemoteBrowser, Transport: p.ProviderTransport}
	b := scratchBrowser{
		newWindow: provider.NewWindow, name: "a remote browser at " + provider.Host(),
		details: []gate.Detail{{Label: "Provider", Value: provider.URL}},
		warning: "The provider sees all that happens there, and may charge you.",
	}
	if provider.KeyVariable != "" {
		b.warning = fmt.Sprintf("This sends the secret in %s to %s. %s", provider.KeyVariable, provider.Host(), b.warning)
	}
	return b, provider.Check()
}

func (p *Power) askForScratchTab(c openCall, route driver.Route, find func(openCall) (scratchBrowser, error)) (*gate.Request, error) {
	b, err := find(c)
	if c.url == "" {
		err = fmt.Errorf("route %q starts with an empty browser; give a url", route)
	}
	if err != nil {
		return nil, gate.Mark(err, errUnavailable)
	}
	at := place{route, c.origin}
	question := c.newTabQuestion(at, append([]gate.Detail{{Label: "Address", Value: mask.Text(c.url), FromCaller: true}}, b.details...)...)
	question.Warning = strings.TrimSpace(b.warning + " " + question.Warning)
	return &gate.Request{
		Summary: "Open and use " + driver.Site(c.origin) + " in " + b.name + ", not signed in", Target: c.origin, Ask: question,
		Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
			window, err := b.newWindow(ctx)
			if err != nil {
				return gate.Result{}, err
			}
			tab, err := window.Open(ctx, c.url, c.origin)
			var granted *lease.Tab
			if err == nil {
				granted, err = p.lend(c, tab, c.allowed(at, consent), []string{c.origin}, consent)
			}
			if err != nil {
				window.Close()
				return gate.Result{}, err
			}
			return c.reply(granted, false)
		},
	}, nil
}
