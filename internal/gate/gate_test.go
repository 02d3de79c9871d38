package gate

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/audit"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// bench is a gate with one action, "touch", which asks unless a grant covers its folder.
type bench struct {
	*Gate
	ran     atomic.Int32
	recheck error
	// during, if set, is what the action does.
	during        func(context.Context) error
	outlastsPause bool
}

type touchInput struct {
	Folder string `json:"folder"`
}

func openBench(t *testing.T, home store.Home) *bench {
	t.Helper()
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return benchOn(t, home, db)
}

func benchOn(t *testing.T, home store.Home, db *store.DB) *bench {
	t.Helper()
	g, err := New(home, db, settings.NewFile(home), func() {})
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{Gate: g}
	g.Register(Declare("touch", "", Changes, func(_ context.Context, _ *Caller, in touchInput) (*Request, error) {
		return &Request{
			Summary: "Touch " + in.Folder, Target: in.Folder, OutlastsPause: b.outlastsPause,
			Ask: &Question{
				Offers: []Offer{
					{ID: "hour", Grant: &GrantSpec{Kind: "folder", Scope: in.Folder, For: time.Hour}},
					{ID: "always", Grant: &GrantSpec{Kind: "folder", Scope: in.Folder}},
				},
				CoveredBy: func(grant Grant) bool { return grant.Scope == in.Folder },
				Recheck:   func(context.Context) error { return b.recheck },
			},
			Run: func(ctx context.Context, _ Consent) (Result, error) {
				b.ran.Add(1)
				if b.during != nil {
					return Result{}, b.during(ctx)
				}
				return Result{Text: "touched"}, nil
			},
		}, nil
	}))
	return b
}

// start makes a call, and returns once it has finished or waits for the owner.
func (b *bench) start(ctx context.Context, caller *Caller, folder string) <-chan error {
	done := make(chan error, 1)
	go func() {
		input, _ := json.Marshal(touchInput{folder})
		_, err := b.Call(ctx, caller, "touch", input)
		done <- err
	}()
	synctest.Wait()
	return done
}

func (b *bench) allow(t *testing.T, offer string) {
	t.Helper()
	prompts := b.Prompts()
	if len(prompts) != 1 {
		t.Fatalf("%d prompts wait; want 1", len(prompts))
	}
	if err := b.Answer(prompts[0].ID, Answer{Allow: true, Offer: offer, Surface: "the test"}); err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
}

func (b *bench) want(t *testing.T, done <-chan error, wantErr error, runs int32, outcome audit.Outcome) {
	t.Helper()
	if err := <-done; !errors.Is(err, wantErr) || b.ran.Load() != runs {
		t.Fatalf("the call ended with %v after %d runs; want %v after %d", err, b.ran.Load(), wantErr, runs)
	}
	entries, err := audit.Search(t.Context(), b.db, audit.Query{Limit: 1})
	if err != nil || entries[0].Outcome != outcome {
		t.Fatalf("the record ends with %+v (%v); want %s", entries, err, outcome)
	}
}

func inBubble(t *testing.T, test func(*testing.T, *bench, *Caller)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := openBench(t, store.Home(t.TempDir()))
		test(t, b, b.Admit(Identity{Name: "agent", Client: "client-1"}))
	})
}

func TestOnlyAnAllowRunsTheAction(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(*bench, *Caller, context.CancelFunc)
		want   error
	}{
		"deny":    {func(b *bench, _ *Caller, _ context.CancelFunc) { _ = b.Answer(b.Prompts()[0].ID, Answer{}) }, ErrDenied},
		"silence": {func(*bench, *Caller, context.CancelFunc) { time.Sleep(5 * time.Minute) }, ErrSilence},
		"cancel":  {func(_ *bench, _ *Caller, cancel context.CancelFunc) { cancel() }, ErrWithdrawn},
		"leave":   {func(b *bench, c *Caller, _ context.CancelFunc) { b.Dismiss(c) }, ErrGone},
		"pause":   {func(b *bench, _ *Caller, _ context.CancelFunc) { _, _ = b.Pause(), b.Resume() }, ErrPaused},
		"revoke":  {func(b *bench, c *Caller, _ context.CancelFunc) { _, _ = b.Revoke(c.ID) }, ErrRevoked},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				done := b.start(ctx, caller, "a")
				id := b.Prompts()[0].ID
				c.answer(b, caller, cancel)
				b.want(t, done, c.want, 0, audit.Denied)
				if err := b.Answer(id, Answer{Allow: true}); !errors.Is(err, ErrNotWaiting) {
					t.Fatalf("a late Allow gave %v", err)
				}

				done = b.start(t.Context(), b.Admit(Identity{}), "a")
				time.Sleep(5*time.Minute - time.Second)
				b.allow(t, "")
				b.want(t, done, nil, 1, audit.Done)
			})
		})
	}
}

func TestAChangedTargetVoidsTheApprovalAndItsOffer(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		done := b.start(t.Context(), caller, "a")
		b.recheck = errors.New("it changed")
		b.allow(t, "always")
		b.want(t, done, ErrVoid, 0, audit.Denied)
		if len(b.Grants()) > 0 {
			t.Fatal("a void approval made a grant")
		}
	})
}

func TestAGrantCoversOneCallerOneScopeAndItsTime(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		done := b.start(t.Context(), caller, "a")
		b.allow(t, "hour")
		b.want(t, done, nil, 1, audit.Done)
		b.want(t, b.start(t.Context(), caller, "a"), nil, 2, audit.Done)
		b.want(t, b.start(t.Context(), caller, "b"), ErrSilence, 2, audit.Denied)
		b.want(t, b.start(t.Context(), b.Admit(Identity{Name: "agent"}), "a"), ErrSilence, 2, audit.Denied)
		time.Sleep(50 * time.Minute)
		b.want(t, b.start(t.Context(), caller, "a"), ErrSilence, 2, audit.Denied)
	})
}

func TestWhatSurvivesARestart(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, keyed *Caller) {
		for _, caller := range []*Caller{keyed, b.Admit(Identity{Name: "no key"})} {
			b.start(t.Context(), caller, "a")
			b.allow(t, "always")
		}
		_ = b.Pause()

		b = benchOn(t, b.home, b.db)
		keyed, anonymous := b.Admit(Identity{Client: "client-1"}), b.Admit(Identity{})
		b.want(t, b.start(t.Context(), keyed, "a"), ErrPaused, 0, audit.Refused)
		_ = b.Resume()
		b.want(t, b.start(t.Context(), keyed, "a"), nil, 1, audit.Done)
		b.want(t, b.start(t.Context(), anonymous, "a"), ErrSilence, 1, audit.Denied)

		if _, err := b.Revoke(b.Grants()[0].ID); err != nil {
			t.Fatal(err)
		}
		if grants := benchOn(t, b.home, b.db).Grants(); len(grants) > 0 {
			t.Fatalf("a revoked grant came back: %+v", grants)
		}
	})
}

func TestPauseLetsSuspendedWorkLiveAndStopEndsIt(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		b.outlastsPause = true
		b.during = func(ctx context.Context) error { <-ctx.Done(); return context.Cause(ctx) }
		done := b.start(t.Context(), caller, "a")
		b.allow(t, "")
		_ = b.Pause()
		if synctest.Wait(); len(done) > 0 {
			t.Fatal("Pause ended running work")
		}
		_ = b.Stop()
		b.want(t, done, ErrStopped, 1, audit.Failed)
	})
}

func TestAFaultRefusesActionsButNotStop(t *testing.T) {
	for name, c := range map[string]struct {
		fault  func(*bench)
		phrase string
	}{
		"record":   {func(b *bench) { _, _ = b.db.Exec("PRAGMA query_only = true") }, "cannot write its audit record"},
		"settings": {func(b *bench) { _ = os.WriteFile(b.settings.Path(), []byte("theme = "), 0o600) }, "line 1"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
				b.start(t.Context(), caller, "a")
				b.allow(t, "always")
				c.fault(b)
				err := <-b.start(t.Context(), caller, "a")
				if err == nil || !strings.Contains(err.Error(), c.phrase) || b.ran.Load() != 1 || b.Fault() == nil {
					t.Fatalf("the call gave %v after %d runs, and the fault shown is %v", err, b.ran.Load(), b.Fault())
				}
				if err := b.Stop(); err != nil || !b.Paused() {
					t.Fatalf("Stop gave %v", err)
				}
			})
		})
	}
}

func TestAFloodOfPromptsIsRefusedAndSparesOthers(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		for range maxPromptsPerCaller {
			b.start(t.Context(), caller, "a")
		}
		if err := <-b.start(t.Context(), caller, "a"); err == nil || !strings.Contains(err.Error(), "already wait") {
			t.Fatalf("one prompt too many gave %v", err)
		}
		b.start(t.Context(), b.Admit(Identity{}), "a")
		if got := len(b.Prompts()); got != maxPromptsPerCaller+1 {
			t.Fatalf("%d prompts wait", got)
		}
		_ = b.Pause()
		synctest.Wait()
	})
}

func TestBadInputIsRefusedAndKeptOutOfTheRecord(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		for _, input := range []string{``, `[]`, `{"folder": 7}`, `{"folder": "a", "hunter2": 1}`, `{`} {
			if _, err := b.Call(t.Context(), caller, "touch", json.RawMessage(input)); err == nil || !strings.Contains(err.Error(), "input schema") {
				t.Errorf("input %q gave %v", input, err)
			}
		}
		if entries, err := audit.Search(t.Context(), b.db, audit.Query{Text: "hunter2"}); err != nil || len(entries) > 0 {
			t.Errorf("the record holds %+v (%v)", entries, err)
		}
	})
}

func TestLegibleShowsWhatCouldHide(t *testing.T) {
	for text, want := range map[string]string{
		"plain 山田 é":                           "plain 山田 é",
		"a\nb\x1b[2J":                          `a\nb\x1b[2J`,
		"pay\u202eevil\u200b\u3164":            `pay\u202eevil\u200b\u3164`,
		"ls" + strings.Repeat(" ", 200) + "rm": "ls [200 spaces] rm",
	} {
		if got := Legible(text); got != want {
			t.Errorf("Legible(%q) = %q; want %q", text, got, want)
		}
	}
}
