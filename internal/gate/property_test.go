package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"bridge/internal/store"
)

// event is one thing that happens. Its kind uses the fields that it needs.
type event struct {
	Kind          string
	Caller, Which int
	Folder, Offer string
	Sleep         time.Duration
	style
}

// Kinds repeat, and the common ones come first, so that most scripts get as far as grants and running work.
var kinds = []string{
	"call", "allow", "retry", "call", "allow", "retry", "recheck ends", "sleep", "revoke grant", "restart", "resume", "mend record",
	"call", "allow", "retry", "recheck ends", "deny", "two answers", "late answer", "cancel", "work ends", "target changes",
	"pause", "stop", "resume", "revoke caller", "reconnect", "lease ends", "break record", "mend record", "flood",
	"deny", "deny once", "take back",
}

var anyEvent = rapid.Custom(func(t *rapid.T) event {
	sometimes := rapid.SampledFrom([]bool{false, false, true})
	return event{
		Kind:   rapid.SampledFrom(kinds).Draw(t, "kind"),
		Caller: rapid.IntRange(0, len(identities)-1).Draw(t, "caller"), Which: rapid.IntRange(0, 7).Draw(t, "which"),
		Folder: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "folder"),
		Offer:  rapid.SampledFrom([]string{"hour", "always", "", "lease", "never offered"}).Draw(t, "offer"),
		Sleep:  rapid.SampledFrom([]time.Duration{time.Hour, 5 * time.Minute, time.Second, 5*time.Minute - time.Second, time.Hour - time.Second}).Draw(t, "sleep"),
		style:  style{sometimes.Draw(t, "leased"), sometimes.Draw(t, "slow recheck"), sometimes.Draw(t, "long work"), rapid.Bool().Draw(t, "outlasts pause")},
	}
})

// Each event goes to a real gate and to a model of its rules. After each, they must agree on what has run,
// what waits, what is granted and what is on record.
func TestNothingRunsWithoutALiveGrantOrItsOwnApproval(t *testing.T) {
	db := openBench(t, store.Home(t.TempDir())).db
	rapid.Check(t, func(check *rapid.T) {
		script := rapid.SliceOfN(anyEvent, 25, 50).Draw(check, "events")
		var fault error
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, db)
			defer w.crash()
			for i, e := range script {
				w.play(e)
				synctest.Wait()
				if w.compare(); w.fault != nil {
					fault = fmt.Errorf("after event %d, %+v: %w", i, e, w.fault)
					return
				}
			}
		})
		if fault != nil {
			check.Fatal(fault)
		}
	})
}

func (w *world) play(e event) {
	caller := w.callers[e.Caller]
	switch e.Kind {
	case "call":
		w.call(caller, e.Folder, e.style)
	case "flood":
		for range maxPromptsPerCaller + 1 {
			w.call(caller, e.Folder, e.style)
		}
	case "sleep":
		time.Sleep(e.Sleep)
		w.timePassed()
	case "target changes":
		w.targets[e.Folder]++
	case "pause":
		w.must(w.gate.Pause())
		w.halted(false)
	case "stop":
		w.must(w.gate.Stop())
		w.halted(true)
	case "resume":
		w.must(w.gate.Resume())
		w.paused = false
	case "revoke caller":
		_, err := w.gate.Revoke(caller.ID)
		w.must(err)
		w.revoked(caller.holder())
	case "revoke grant":
		w.revokeGrant(e.Which)
	case "reconnect":
		w.gate.Dismiss(caller)
		w.dismissed(caller)
		w.callers[e.Caller] = w.gate.Admit(caller.Identity)
	case "lease ends":
		if held := w.leases[caller]; held != nil {
			held.end()
			w.leaseEnded(caller)
		}
	case "break record", "mend record":
		w.setUnwritable(e.Kind == "break record")
	case "restart":
		w.crash()
		w.boot()
	default:
		w.playOnCall(e)
	}
}

// playOnCall plays an event that is about an earlier call, if one is at the stage for it.
func (w *world) playOnCall(e event) {
	wanted := map[string][]stage{
		"retry": {prompting, rechecking, working, over}, "cancel": {prompting, rechecking, working},
		"allow": {prompting}, "deny": {prompting}, "deny once": {prompting}, "take back": {over}, "two answers": {prompting},
		"late answer": {rechecking, working, over}, "recheck ends": {rechecking}, "work ends": {working},
	}[e.Kind]
	calls := slices.DeleteFunc(slices.Clone(w.calls), func(c *modelCall) bool { return !slices.Contains(wanted, c.stage) })
	if len(calls) == 0 {
		return
	}
	c := calls[len(calls)-1-e.Which%len(calls)]
	switch e.Kind {
	case "retry":
		w.call(w.callers[slices.Index(identities, c.caller.Identity)], c.folder, c.style)
	case "cancel":
		c.cancel()
		c.withdraw()
		c.interrupt()
	case "deny once":
		w.answer(c, Answer{Once: true})
	case "take back":
		w.gate.TakeBack(w.denied[c.request()].prompt)
		delete(w.denied, c.request())
	case "allow", "deny", "late answer":
		w.answer(c, Answer{Allow: e.Kind != "deny", Offer: e.Offer})
	case "two answers":
		w.answer(c, Answer{Allow: true, Offer: "hour"}, Answer{Allow: e.Which%2 == 0})
	case "recheck ends":
		close(c.rechecked)
		w.recheckEnded(c)
	case "work ends":
		close(c.worked)
		c.stage = over
	}
}

// answer gives all the answers at once. One is taken if the call waits for it, and none otherwise.
func (w *world) answer(c *modelCall, answers ...Answer) {
	refusals := make([]error, len(answers))
	var answering sync.WaitGroup
	for i, answer := range answers {
		answering.Go(func() { refusals[i] = w.gate.Answer(c.prompt, answer) })
	}
	answering.Wait()
	taken, want := slices.Index(refusals, nil), c.stage == prompting && c.offers(answers[0].Offer)
	if (taken >= 0) != want || slices.Contains(refusals[taken+1:], nil) {
		w.fail("the answers %+v to call %d gave %v", answers, c.number, refusals)
	} else if want {
		w.answered(c, answers[taken])
	}
}

func (w *world) revokeGrant(which int) {
	if len(w.grants) == 0 {
		return
	}
	chosen, live := w.grants[which%len(w.grants)], w.gate.Grants()
	_, err := w.gate.Revoke(live[slices.IndexFunc(live, func(g Grant) bool { return describe(g) == chosen.String() })].ID)
	w.must(err)
	w.grantRevoked(chosen)
}

// The record may be slow to write, and the owner may pause meanwhile.
func TestAPauseWhileTheRecordIsWrittenStopsTheAction(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		b.start(t.Context(), caller, "a")
		b.allow(t, "always")
		busy, err := b.db.Conn(context.Background())
		if err != nil {
			t.Fatal(err)
		}
		done := b.start(t.Context(), caller, "a")
		_ = b.Pause()
		_ = busy.Close()
		b.want(t, done, ErrPaused, 1, "refused")
	})
}
