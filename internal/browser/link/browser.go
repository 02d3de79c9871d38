package link

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/wire"
)

var errSilent = errors.New(`the browser's extension does not answer; reload it, or run "bridge doctor"`)

// Browser is one connected browser profile.
type Browser struct {
	Name string
	// Outdated is true when its extension is not this Bridge's build.
	Outdated bool

	pid   int
	conn  *wire.Conn
	mu    sync.Mutex
	holds map[string]*hold
}

// Context ends when the extension disconnects.
func (b *Browser) Context() context.Context { return b.conn.Context() }

// Connect talks to a worker that Bridge runs itself, and that has no popup.
func Connect(conn *wire.Conn) (*Browser, error) {
	browser := &Browser{conn: conn, holds: map[string]*hold{}}
	go func() {
		_ = conn.Serve(func(_ context.Context, request *wire.Request) (any, error) { return nil, browser.deliver(request.Body) })
	}()
	return browser, browser.greet()
}

// Route says that the browser is the owner's own.
func (b *Browser) Route() driver.Route { return driver.Attached }

// ask makes a call that involves no page, and so has no reason to be slow.
func ask[Args, Reply any](ctx context.Context, b *Browser, command protocol.Command[Args, Reply], args Args) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errSilent)
	defer cancel()
	return command.Call(ctx, b.conn, args)
}

// Tabs returns the browser's HTTP(S) tabs, the most recently used first.
func (b *Browser) Tabs(ctx context.Context) ([]driver.TabInfo, error) {
	tabs, err := ask(ctx, b, protocol.Tabs, protocol.None{})
	for i := range tabs {
		tabs[i].Browser = b
	}
	return tabs, err
}

// Open opens an address in a new background tab of a window, or with 0 of the current one.
func (b *Browser) Open(ctx context.Context, window int, address string) (driver.TabInfo, error) {
	tab, err := protocol.Open.Call(ctx, b.conn, protocol.OpenArgs{URL: address, Window: window})
	tab.Browser = b
	return tab, err
}

// RedactURL masks the credentials in an address, by the extension's rules.
func (b *Browser) RedactURL(ctx context.Context, address string) (string, error) {
	return ask(ctx, b, protocol.RedactURL, protocol.URLArgs{URL: address})
}

// Hold takes hold of a tab. The browser hears of it with the first Apply.
func (b *Browser) Hold(tab int) driver.Handle {
	h := &hold{browser: b, address: protocol.Address{Tab: tab, Lease: rand.Text()[:10]}}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.holds[h.address.Lease] = h
	return h
}

func (b *Browser) deliver(notice json.RawMessage) error {
	var event protocol.Notice
	if err := json.Unmarshal(notice, &event); err != nil {
		return err
	}
	b.mu.Lock()
	h := b.holds[event.Lease]
	b.mu.Unlock()
	if h != nil {
		h.deliver(event.Event, event.Body)
	}
	return nil
}
