package link

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"bridge/internal/browser/driver"
)

// address names a tab, and the hold on it, so that a late command cannot reach its next holder.
type address struct {
	Tab   int    `json:"tab"`
	Lease string `json:"lease"`
}

type command struct {
	address
	Args any `json:"args,omitempty"`
}

type listener struct {
	ctx    context.Context
	event  string
	handle func(json.RawMessage)
}

// hold is the extension's driver.Handle.
type hold struct {
	browser *Browser
	address address

	mu        sync.Mutex
	listeners []listener
}

func (h *hold) Call(ctx context.Context, name string, args, reply any) error {
	return h.browser.conn.Call(ctx, name, command{h.address, args}, reply)
}

func (h *hold) Page(ctx context.Context, frame int, op string, args, reply any) error {
	return h.Call(ctx, "page", struct {
		Frame int    `json:"frame"`
		Op    string `json:"op"`
		Args  any    `json:"args,omitempty"`
	}{frame, op, args}, reply)
}

func (h *hold) Apply(ctx context.Context, policy driver.Policy) (string, error) {
	var at struct{ Origin string }
	err := h.browser.ask(ctx, "lease", command{h.address, policy}, &at)
	return at.Origin, err
}

func (h *hold) Show(ctx context.Context) error { return h.browser.ask(ctx, "show", h.address, nil) }

func (h *hold) Release() {
	h.browser.mu.Lock()
	delete(h.browser.holds, h.address.Lease)
	h.browser.mu.Unlock()
	// If this fails the link is down, and the extension lets go of every tab by itself.
	_ = h.browser.ask(context.Background(), "release", h.address, nil)
}

func (h *hold) On(ctx context.Context, event string, handle func(json.RawMessage)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	live := slices.DeleteFunc(slices.Clone(h.listeners), func(l listener) bool { return l.ctx.Err() != nil })
	h.listeners = slices.Concat(live, []listener{{ctx, event, handle}})
}

func (h *hold) deliver(event string, body json.RawMessage) {
	h.mu.Lock()
	listeners := h.listeners
	h.mu.Unlock()
	for _, l := range listeners {
		if l.event == event && l.ctx.Err() == nil {
			l.handle(body)
		}
	}
}
