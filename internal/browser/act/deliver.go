package act

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/wire"
)

// The page's report normally beats the browser's receipt for the input. If it has not come this
// long after, the page never saw the input end, as when a key moves the focus to another frame.
const reportGrace = 15 * time.Millisecond

var errNotRead = errors.New("the page was not read along with the action")

// delivery is what is known about an action that was sent.
type delivery struct {
	// sent is the sender's own error; err says why there is no outcome.
	sent, err error
	protocol.Outcome
}

// fetchOutcome asks the page about an action whose sender has returned.
func (p *Page) fetchOutcome(ctx context.Context, t *target, sent error) delivery {
	got := delivery{sent: sent, err: sent}
	// Even when the driver gave up halfway, the page knows whether the action arrived.
	if _, driverFailed := errors.AsType[*wire.Error](sent); sent == nil || driverFailed {
		got.Outcome, got.err = protocol.Settle.Call(ctx, p.tab, t.frame(), protocol.SettleArgs{})
	}
	return got
}

// send sends input together with the request for its outcome, so that the page reports before it
// paints. read, if not nil, is the arguments of a read for the page to add.
func (p *Page) send(ctx context.Context, t *target, in input, read *protocol.ReadArgs) delivery {
	dispatch := func() error {
		_, err := protocol.Input.Call(ctx, p.tab, protocol.InputArgs{Events: in.events, Text: in.text})
		return err
	}
	if !in.marked {
		return p.fetchOutcome(ctx, t, dispatch())
	}
	receipt, answered := make(chan error, 1), make(chan struct{})
	// The number keeps a late "settle.now" from ending the wait of a later action.
	p.sends++
	number := p.sends
	go func() {
		sent := dispatch()
		receipt <- sent
		select {
		case <-answered:
		case <-time.After(reportGrace):
			_, _ = protocol.SettleNow.Call(ctx, p.tab, t.frame(), protocol.SettleArgs{Number: number})
		}
	}()
	var got delivery
	got.Outcome, got.err = protocol.Settle.Call(ctx, p.tab, t.frame(), protocol.SettleArgs{Number: number, Read: read})
	close(answered)
	if got.err != nil || !got.Delivered {
		got.sent = <-receipt
	}
	return got
}

// deliver sends input. For a plan's last action, it gets what changed in the same round trip.
func (r *run) deliver(ctx context.Context, t *target, in input) (got delivery) {
	if !r.final || r.thorough || t.frame() != driver.TopFrame {
		return r.page.send(ctx, t, in, nil)
	}
	reading, err := r.page.view.Changes(ctx, readWith{r.page.tab, func(args protocol.ReadArgs, reply any) error {
		if got = r.page.send(ctx, t, in, &args); got.Read == nil {
			return errNotRead
		}
		return json.Unmarshal(got.Read, reply)
	}})
	if err == nil {
		r.reading, got.Changed = &reading, reading.Text != ""
	}
	return got
}

// readWith is a tab whose top frame is read in another way.
type readWith struct {
	driver.Tab
	read func(args protocol.ReadArgs, reply any) error
}

func (w readWith) Page(ctx context.Context, frame int, op string, args, reply any) error {
	if read, ok := args.(protocol.ReadArgs); ok && frame == driver.TopFrame {
		return w.read(read, reply)
	}
	return w.Tab.Page(ctx, frame, op, args, reply)
}
