// Package link drives the person's own browsers, through the extension and the native host.
package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"bridge/extension"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/wire"
)

// replyTimeout bounds the calls that involve no page, which a working extension answers at once.
const replyTimeout = 5 * time.Second

// Why there is no browser to use.
var (
	ErrNoBrowser = errors.New(`no browser is connected to Bridge; open the browser that has Bridge's extension, or run "bridge doctor" to find the broken link`)
	ErrOutdated  = errors.New(`the browser has an outdated copy of Bridge's extension; reload it on the browser's extensions page, from the folder that "bridge browser extension" prints`)
)

// Hub holds the connected browsers.
type Hub struct {
	changed  func()
	mu       sync.Mutex
	browsers []*Browser
}

// NewHub returns an empty hub, which calls changed when a browser comes or goes.
func NewHub(changed func()) *Hub { return &Hub{changed: changed} }

// Serve talks to one extension until its link drops. host is the native host's process.
// popup answers its toolbar popup's requests.
func (h *Hub) Serve(conn *wire.Conn, host int, popup func(context.Context, *Browser, *wire.Request) (any, error)) error {
	browser := &Browser{conn: conn, pid: browserProcess(host), holds: map[string]*hold{}}
	served := make(chan error, 1)
	go func() {
		served <- conn.Serve(func(ctx context.Context, request *wire.Request) (any, error) {
			if request.Method == "event" {
				return nil, browser.deliver(request.Body)
			}
			if request.IsNotice() || !slices.Contains(h.Browsers(), browser) {
				return nil, errors.New("the extension spoke out of turn; it must answer hello first")
			}
			return popup(ctx, browser, request)
		})
	}()
	if err := browser.greet(); err != nil {
		conn.Close()
		return err
	}
	h.update(func() { h.browsers = append(h.browsers, browser) })
	defer h.update(func() { h.browsers = slices.DeleteFunc(h.browsers, func(b *Browser) bool { return b == browser }) })
	return <-served
}

func (b *Browser) greet() error {
	hello, err := ask(b.conn.Context(), b, protocol.Hello, protocol.HelloArgs{Build: extension.Build()})
	if err != nil {
		return fmt.Errorf("greet the extension: %w", err)
	}
	b.Name, b.Outdated = fmt.Sprintf("%.40s", hello.Name), hello.Build != extension.Build()
	return nil
}

func (h *Hub) update(change func()) {
	h.mu.Lock()
	change()
	h.mu.Unlock()
	h.changed()
}

// Browsers returns the connected browsers, oldest first.
func (h *Hub) Browsers() []*Browser {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.browsers)
}

// Usable returns the connected browsers that have this build's extension. It fails if there is none.
func (h *Hub) Usable() ([]*Browser, error) {
	all := h.Browsers()
	if len(all) == 0 {
		return nil, ErrNoBrowser
	}
	current := slices.DeleteFunc(all, func(b *Browser) bool { return b.Outdated })
	if len(current) == 0 {
		return nil, ErrOutdated
	}
	return current, nil
}

// Tabs returns every HTTP(S) tab, each browser's most recently used first.
func (h *Hub) Tabs(ctx context.Context) ([]driver.TabInfo, error) {
	browsers, err := h.Usable()
	var all []driver.TabInfo
	for _, browser := range browsers {
		tabs, failure := browser.Tabs(ctx)
		all, err = append(all, tabs...), errors.Join(err, failure)
	}
	// One browser that hangs must not hide the others' tabs.
	if len(all) > 0 {
		return all, nil
	}
	return nil, err
}

// Tab returns the tab with the id that the owner was shown.
func (h *Hub) Tab(ctx context.Context, id string) (driver.TabInfo, error) {
	tabs, err := h.Tabs(ctx)
	if err != nil {
		return driver.TabInfo{}, err
	}
	switch tabs = slices.DeleteFunc(tabs, func(tab driver.TabInfo) bool { return strconv.Itoa(tab.ID) != id }); len(tabs) {
	case 0:
		return driver.TabInfo{}, fmt.Errorf(`no HTTP(S) tab has the id %.40q; "bridge tabs" lists them`, id)
	case 1:
		return tabs[0], nil
	}
	return driver.TabInfo{}, fmt.Errorf("two browsers have a tab with the id %s; open the page in a new tab", id)
}
