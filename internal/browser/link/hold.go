package link

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
)

type listener struct {
	ctx    context.Context
	event  string
	handle func(json.RawMessage)
}

// hold is the extension's driver.Handle.
type hold struct {
	browser *Browser
	address protocol.Address

	mu        sync.Mutex
	listeners []listener
}

func (h *hold) Call(ctx context.Context, name string, args, reply any) error {
	return h.browser.conn.Call(ctx, name, protocol.TabCall{Address: h.address, Action: protocol.ActionOf(ctx), Args: args}, reply)
}

func (h *hold) Page(ctx context.Context, frame int, op string, args, reply any) error {
	return h.Call(ctx, string(protocol.Page), protocol.PageCall{Frame: frame, Op: op, Args: args}, reply)
}

func (h *hold) Apply(ctx context.Context, policy driver.Policy) (string, error) {
	at, err := ask(ctx, h.browser, protocol.Lease, protocol.LeaseArgs{Address: h.address, Policy: policy})
	return at.Origin, err
}

func (h *hold) Show(ctx context.Context) error {
	_, err := ask(ctx, h.browser, protocol.Show, h.address)
	return err
}

func (h *hold) Release() {
	h.browser.mu.Lock()
	delete(h.browser.holds, h.address.Lease)
	h.browser.mu.Unlock()
	// If this fails the link is down, and the extension lets go of every tab by itself.
	_, _ = ask(context.Background(), h.browser, protocol.Release, h.address)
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
