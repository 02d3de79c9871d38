// Package act plans and carries out what an agent does in a tab: it checks the target just before
// acting, checks the effect after, and says what changed.
package act

import (
	"context"
	"errors"
	"strings"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
	"bridge/internal/gate"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

const pageTimeout = 20 * time.Second

var errBusy = errors.New("the page did not respond for 20 seconds; it may be busy or showing a dialog, so call browser_takeover if this goes on")

// Page is what Bridge knows about one leased tab.
type Page struct {
	// tab gives up on a call when a dialog blocks the page; direct does not.
	tab, direct driver.Tab
	activity    *activity
	// lock is held while a call uses the page, and guards the fields below.
	lock chan struct{}
	view *snapshot.View
	// calls counts the times that lock was taken, and sends the inputs that were sent.
	calls, sends int
	// lastSensitive identifies the latest sensitive action, to notice a repeat.
	lastSensitive string
	// editing is the latest action, if it left the focus in a field that has yet to commit.
	editing *action
}

// NewPage follows a tab until ctx ends. It tells the guard of the tab's writes about each action.
func NewPage(ctx context.Context, tab driver.Tab, writes *guard.Guard) *Page {
	activity := watchActivity(ctx, tab, writes)
	return &Page{
		tab: interruptible{tab, activity}, direct: tab, activity: activity,
		lock: make(chan struct{}, 1), view: &snapshot.View{},
	}
}

// withLock runs work once no other call is using the page.
func withLock[T any](ctx context.Context, p *Page, work func() (T, error)) (T, error) {
	select {
	case p.lock <- struct{}{}:
		defer func() { <-p.lock }()
		p.calls++
		result, err := work()
		return result, p.explain(err)
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// explain moves page content out of an error's text, which the record keeps, into its detail.
// The page script puts such content after a line break.
func (p *Page) explain(err error) error {
	if errors.Is(err, errDialog) {
		return gate.WithDetail(err, p.activity.describeDialog())
	}
	if _, fromPage := errors.AsType[*wire.Error](err); !fromPage {
		return err
	}
	cause, content, found := strings.Cut(err.Error(), "\n")
	if !found {
		return err
	}
	return gate.WithDetail(errors.New(cause), snapshot.Untrusted(content))
}

// interruptible is a tab whose calls never hang: they end when a dialog opens or the page stalls.
type interruptible struct {
	driver.Tab
	activity *activity
}

func (u interruptible) limit(ctx context.Context, call func(context.Context) error) error {
	ctx, stop := timing.Within(ctx, u.activity.untilDialog())
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, pageTimeout, errBusy)
	defer cancel()
	return call(ctx)
}

func (u interruptible) Page(ctx context.Context, frame int, op string, args, reply any) error {
	return u.limit(ctx, func(ctx context.Context) error { return u.Tab.Page(ctx, frame, op, args, reply) })
}

func (u interruptible) Call(ctx context.Context, command string, args, reply any) error {
	return u.limit(ctx, func(ctx context.Context) error { return u.Tab.Call(ctx, command, args, reply) })
}

// Redact masks the secrets in what an agent wrote, so that the owner can be shown it.
func (p *Page) Redact(ctx context.Context, text string) (string, error) {
	return p.redact(ctx, text, false)
}

func (p *Page) redact(ctx context.Context, text string, isURL bool) (string, error) {
	return protocol.Redact.Call(ctx, p.direct, protocol.RedactArgs{Text: text, IsURL: isURL})
}
