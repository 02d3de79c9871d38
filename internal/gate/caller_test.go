package gate

import (
	"context"
	"errors"
	"testing"

	"bridge/internal/store"
)

func TestACallerThatLeavesTakesOnlyItsOwnWorkAlong(t *testing.T) {
	b := openBench(t, store.Home(t.TempDir()))
	keyless, keyed := b.Admit(Identity{}), b.Admit(Identity{Client: "client-1"})
	own, lasting := b.WorkOf(keyless.holder()), b.WorkOf(keyed.holder())
	b.Dismiss(keyless)
	b.Dismiss(keyed)
	if cause := context.Cause(own); !errors.Is(cause, ErrHungUp) || lasting.Err() != nil || len(b.work) != 1 {
		t.Fatalf("the keyless caller's work ended with %v and the client's with %v; the gate keeps %v", cause, lasting.Err(), b.work)
	}
}
