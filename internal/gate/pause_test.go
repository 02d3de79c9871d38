package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"bridge/internal/audit"
)

func TestPauseInterruptsAnAction(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		b.during = func(ctx context.Context) error { <-ctx.Done(); return context.Cause(ctx) }
		done := b.start(t.Context(), caller, "a")
		b.allow(t, "")
		_ = b.Pause()
		b.want(t, done, ErrPaused, 1, audit.Failed)
	})
}

func TestAResultThatComesDuringAPauseWaitsForItsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		end       func(*bench, *Caller)
		delivered bool
	}{
		"resume":       {func(b *bench, _ *Caller) { _ = b.Resume() }, true},
		"stop":         {func(b *bench, _ *Caller) { _ = b.Stop() }, false},
		"revoke":       {func(b *bench, c *Caller) { _, _ = b.Revoke(c.ID) }, false},
		"revoke grant": {func(b *bench, _ *Caller) { _, _ = b.Revoke(b.Grants()[0].ID) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
				b.during = func(context.Context) error { _ = b.Pause(); return WithDetail(errors.New("exit 1"), "its output") }
				done := b.start(t.Context(), caller, "a")
				if b.allow(t, "always"); len(done) > 0 {
					t.Fatalf("the result came during the pause: %v", <-done)
				}
				c.end(b, caller)
				if told := (<-done).Error(); strings.Contains(told, "its output") != c.delivered || strings.Contains(told, "recorded as failed") == c.delivered {
					t.Fatalf("the caller was told %q", told)
				}
			})
		})
	}
}

func TestATicketIsGoodForItsCallerWhileItsGrantLasts(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		var last Progress
		done := b.start(OnProgress(t.Context(), func(progress Progress) { last = progress }), caller, "a")
		time.Sleep(time.Minute)
		b.allow(t, "always")
		b.want(t, done, nil, 1, audit.Done)
		collect := func(caller *Caller) (Result, error) {
			input, _ := json.Marshal(CollectInput{last.Ticket})
			return b.Call(t.Context(), caller, CollectAction, input)
		}
		_ = b.Pause()
		if _, err := collect(caller); !errors.Is(err, ErrPaused) {
			t.Errorf("during a pause: %v", err)
		}
		_ = b.Resume()
		if withheld, err := collect(caller); withheld.Text != "" || err != nil {
			t.Errorf("after the pause: %q, %v", withheld.Text, err)
		}
		if withheld, _ := collect(b.Admit(Identity{})); withheld.Text == "" {
			t.Error("the ticket served another caller")
		}
		_, _ = b.Revoke(b.Grants()[0].ID)
		if withheld, _ := collect(caller); !strings.Contains(withheld.Text, "revoked") {
			t.Errorf("after the revocation: %q", withheld.Text)
		}
	})
}

func TestStopEndsFullControlAndNoOtherGrant(t *testing.T) {
	for name, stop := range map[string]func(*bench) error{
		"by the service":  (*bench).Stop,
		"with no service": func(b *bench) error { return StopAt(b.home) },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
				kinds := func() (kinds []string) {
					for _, grant := range b.Grants() {
						kinds = append(kinds, grant.Kind)
					}
					return kinds
				}
				for _, kind := range []string{KindFullAccess, KindAnyCommand, KindDesktopInput, "folder"} {
					_ = b.Grant(caller, GrantSpec{Kind: kind})
				}
				if _ = b.Pause(); len(kinds()) != 4 {
					t.Fatalf("a pause left %v", kinds())
				}
				_ = stop(b)
				if b = benchOn(t, b.home, b.db); !slices.Equal(kinds(), []string{"folder"}) {
					t.Fatalf("Stop left %v", kinds())
				}
				time.Sleep(time.Second)
				_ = b.Grant(b.Admit(caller.Identity), GrantSpec{Kind: KindFullAccess})
				if b = benchOn(t, b.home, b.db); len(kinds()) != 2 {
					t.Fatalf("a grant that came after the Stop did not last: %v", kinds())
				}
			})
		})
	}
}
