// Package drivertest is a browser for tests. It runs no page: a test sets the replies, sends the events, and
// looks at what was asked. It starts no goroutine, so it works inside a synctest bubble.
package drivertest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"bridge/internal/browser/driver"
	"bridge/internal/wire"
)

// ErrReleased is the failure of a call on a tab that is held back, released or outside its origins.
var ErrReleased = &wire.Error{Code: "released", Message: "the tab is not under this lease any more"}

// Browser is a driver.Browser.
type Browser struct {
	// Disconnect ends the browser's context.
	Disconnect context.CancelFunc

	ctx   context.Context
	route driver.Route
	mu    sync.Mutex
	tabs  []*Tab
}

// NewBrowser returns a browser with no tab, which lasts until ctx ends.
func NewBrowser(ctx context.Context, route driver.Route) *Browser {
	b := &Browser{route: route}
	b.ctx, b.Disconnect = context.WithCancel(ctx)
	return b
}

// Context ends with Disconnect.
func (b *Browser) Context() context.Context { return b.ctx }

// Route is the one given to NewBrowser.
func (b *Browser) Route() driver.Route { return b.route }

// Open adds a tab at an origin. Until its first hold is released or given a policy, it answers every call.
func (b *Browser) Open(origin string) *Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	tab := &Tab{browser: b, id: len(b.tabs) + 1, origin: origin, replies: map[string]Reply{}}
	b.tabs = append(b.tabs, tab)
	return tab
}

// Hold takes the tab from its last holder.
func (b *Browser) Hold(id int) driver.Handle {
	b.mu.Lock()
	h := &hold{b.tabs[id-1]}
	b.mu.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.holder = h
	return h
}

// Reply answers a command or a page operation. Its result reaches the caller as JSON.
type Reply func(ctx context.Context, call Call) (any, error)

// Call is one use of a tab. Frame is driver.TopFrame for a command.
type Call struct {
	Name  string
	Frame int
	Args  json.RawMessage
}

type listener struct {
	ctx    context.Context
	event  string
	handle func(json.RawMessage)
}

// Tab is a driver.Tab.
type Tab struct {
	browser *Browser
	id      int

	mu        sync.Mutex
	origin    string
	holder    *hold
	policy    driver.Policy
	blocked   bool
	replies   map[string]Reply
	calls     []Call
	listeners []listener
}

// Info describes the tab as its browser would list it.
func (t *Tab) Info() driver.TabInfo {
	t.mu.Lock()
	defer t.mu.Unlock()
	return driver.TabInfo{Browser: t.browser, ID: t.id, Title: fmt.Sprint("Tab ", t.id), URL: t.origin + "/", Origin: t.origin}
}

// Handle sets the reply to a command or a page operation. One that has none fails, except "apply" and "show".
func (t *Tab) Handle(name string, reply Reply) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.replies[name] = reply
}

// Answer is Handle with a fixed result.
func (t *Tab) Answer(name string, result any) {
	t.Handle(name, func(context.Context, Call) (any, error) { return result, nil })
}

// Calls returns the calls of that name so far, or with "" all of them.
func (t *Tab) Calls(name string) []Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.calls), func(call Call) bool { return name != "" && call.Name != name })
}

// Policy returns the last policy applied, and whether anyone still holds the tab.
func (t *Tab) Policy() (policy driver.Policy, held bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.policy, t.holder != nil
}

// Page runs the reply to op.
func (t *Tab) Page(ctx context.Context, frame int, op string, args, reply any) error {
	t.mu.Lock()
	blocked, known := t.blocked, t.replies[op] != nil
	t.mu.Unlock()
	switch {
	case blocked:
		return ErrReleased
	case !known:
		return fmt.Errorf("the test set no reply to %q", op)
	}
	return t.run(ctx, Call{op, frame, encode(args)}, reply)
}

// Call runs the reply to command.
func (t *Tab) Call(ctx context.Context, command string, args, reply any) error {
	return t.Page(ctx, driver.TopFrame, command, args, reply)
}

func (t *Tab) run(ctx context.Context, call Call, reply any) error {
	t.mu.Lock()
	t.calls = append(t.calls, call)
	answer := t.replies[call.Name]
	t.mu.Unlock()
	if answer == nil {
		return nil
	}
	result, err := answer(ctx, call)
	if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(encode(result), reply)
}

// On hears what Emit sends.
func (t *Tab) On(ctx context.Context, event string, handle func(json.RawMessage)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listeners = append(t.listeners, listener{ctx, event, handle})
}

// Emit sends an event, and returns once each listener has heard it.
func (t *Tab) Emit(event string, body any) {
	t.mu.Lock()
	listeners := slices.Clone(t.listeners)
	t.mu.Unlock()
	for _, l := range listeners {
		if l.event == event && l.ctx.Err() == nil {
			l.handle(encode(body))
		}
	}
}

// Go moves the tab to an origin. As in a real driver, one outside its policy blocks it until the next Apply.
func (t *Tab) Go(origin string) {
	t.mu.Lock()
	t.origin, t.blocked = origin, t.blocked || t.holder != nil && !slices.Contains(t.policy.Origins, origin)
	t.mu.Unlock()
	t.Emit("moved", map[string]string{"origin": origin})
}

// Popup has the tab open another.
func (t *Tab) Popup(origin string) *Tab {
	popup := t.browser.Open(origin)
	t.Emit("popup", map[string]any{"tab": popup.id, "origin": origin})
	return popup
}

func encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

type hold struct{ *Tab }

func (h *hold) Apply(ctx context.Context, policy driver.Policy) (string, error) {
	if err := h.run(ctx, Call{Name: "apply", Args: encode(policy)}, nil); err != nil {
		return "", err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.policy, h.blocked = policy, policy.Held || !slices.Contains(policy.Origins, h.origin)
	return h.origin, nil
}

func (h *hold) Show(ctx context.Context) error { return h.run(ctx, Call{Name: "show"}, nil) }

func (h *hold) Release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holder == h {
		h.holder, h.blocked = nil, true
	}
}
