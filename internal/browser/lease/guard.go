package lease

import (
	"context"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
)

// startGuard has the tab's writes judged. Once the tab has left its lease, release lets go of it as soon as the guard allows.
func (t *Tab) startGuard() (release func()) {
	l := t.Lease
	ctx, end := context.WithCancel(l.Browser.Context())
	protocol.OnClosed.Listen(ctx, t.Handle, func(protocol.None) { end() })
	t.guard = guard.New(ctx, t.Handle, guard.Config{
		Gate: t.table.gate, Caller: l.Caller, Lease: l.ctx, Blocked: &l.blocked,
		MayEdit: func(origin string) bool { return l.LevelAt(origin) >= Edit },
		Origin:  func() string { return t.Info().Origin },
	})
	// A new lease must not be a way around the guard of the last one.
	key := browserTab{l.Browser, t.number}
	if found, taken := t.table.guarded.Swap(key, t); taken {
		last := found.(*Tab)
		t.applying = last.applying
		t.guard.Succeed(last.guard)
	}
	return func() {
		if t.keepGuarded(ctx, key) {
			t.guard.Linger(ctx)
		}
		end()
		t.applying.Lock()
		defer t.applying.Unlock()
		t.Handle.Release()
		t.table.guarded.CompareAndDelete(key, t)
	}
}

// keepGuarded leaves the driver only the holding of writes, if there is need of it, and reports whether there is.
func (t *Tab) keepGuarded(ctx context.Context, key browserTab) bool {
	t.applying.Lock()
	defer t.applying.Unlock()
	// A throw-away tab closes with its lease, and its timers with it.
	closes := t.OutOfReach() && t.Lease.ctx.Err() != nil
	if !t.guard.Recent() || closes && !t.guard.Holds() {
		return false
	}
	if holder, _ := t.table.guarded.Load(key); holder != t {
		return true
	}
	policy := t.policy()
	policy.Held, policy.Guarded, policy.Logs, policy.Label = true, true, false, ""
	_, err := t.Handle.Apply(ctx, policy)
	return err == nil
}

// browserTab names a tab whichever lease has it.
type browserTab struct {
	browser driver.Browser
	number  int
}

// needsGuard reports whether the driver must hold writes even while the agent cannot act.
func (t *Tab) needsGuard() bool {
	if t.state == Paused || t.state == Flagged {
		return t.guard.Raised()
	}
	return !t.outside() && t.guard.Recent()
}

// unguardLater lets the driver stop holding the writes of a tab that was taken over, once no action can cause one.
func (t *Tab) unguardLater() {
	if t.guard.Recent() {
		go func() {
			t.guard.Linger(t.ctx)
			_ = t.apply()
		}()
	}
}
