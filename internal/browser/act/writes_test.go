package act_test

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// withOwner puts the page behind a real gate. The function that it returns has the page write for the latest input.
func (f *fixture) withOwner() (*gate.Gate, func(protocol.WriteVia)) {
	home := store.Home(f.t.TempDir())
	db, err := store.Open(home)
	f.ok(err)
	f.t.Cleanup(func() {
		time.Sleep(time.Minute)
		f.ok(db.Close())
	})
	g, err := gate.New(home, db, settings.NewFile(home), func() {})
	f.ok(err)
	f.page = act.NewPage(f.t.Context(), f.Tab, guard.New(f.t.Context(), f.Tab, guard.Config{
		Gate: g, Caller: g.Admit(gate.Identity{Name: "Agent"}), Lease: f.t.Context(), Blocked: &guard.Blocked{},
		Origin: func() string { return shop }, MayEdit: func(string) bool { return false },
	}))
	f.done(f.page.Snapshot(f.t.Context(), snapshot.Options{}))
	f.Answer("write.answer", nil)
	var action, count int
	f.Handle("input", func(ctx context.Context, _ drivertest.Call) (any, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		action = protocol.ActionOf(ctx)
		return nil, f.onInput()
	})
	return g, func(via protocol.WriteVia) {
		count++
		f.Emit("write", protocol.Write{ID: strconv.Itoa(count), Via: via, Method: "POST", URL: shop + "/items", Granted: true, Action: action, Waits: true})
	}
}

// answers has the owner answer the waiting prompt a minute from now, once the page has been read meanwhile.
func (f *fixture) answers(g *gate.Gate, answer gate.Answer, then func()) {
	time.AfterFunc(time.Minute, func() {
		report, err := f.page.Snapshot(f.t.Context(), snapshot.Options{})
		f.says(f.done(report, err), "is pending")
		f.ok(g.Answer(g.Prompts()[0].ID, answer))
		f.after(10*time.Millisecond, then)
	})
}

func TestAReplyTellsOfTheWrite(t *testing.T) {
	scenario(t, "after waiting for the owner, with progress", func(f *fixture) {
		g, write := f.withOwner()
		f.reacts(func() { write(protocol.ViaFetch) })
		f.answers(g, gate.Answer{Allow: true}, func() { f.status = "Starred" })
		var waiting string
		ctx := gate.OnProgress(f.t.Context(), func(progress gate.Progress) { waiting += progress.Waiting })
		reply := f.done(f.plan(click(details)).Run(ctx, false))
		f.says(reply, "Clicked e1.", "was sent", "Starred")
		f.lacks(reply, "pending")
		f.says(waiting, "write waits")
		f.lacks(waiting, "/items")
	})
	scenario(t, "a denial is no error, and ends the steps", func(f *fixture) {
		g, write := f.withOwner()
		f.reacts(func() { write(protocol.ViaFetch) })
		f.answers(g, gate.Answer{}, func() {})
		f.says(f.done(f.run(click(details), typeIn(name, "x"))), "Clicked e1.", "denied by the owner", "1 of 2 steps were done")
		f.lists(f.input(), clicked)
	})
	scenario(t, "a page load that stalls the page and is denied is no error", func(f *fixture) {
		g, write := f.withOwner()
		f.reacts(func() { f.loading("started", ""); write(protocol.ViaPage) })
		f.Handle("settle", func(ctx context.Context, _ drivertest.Call) (any, error) {
			<-ctx.Done()
			return nil, context.Cause(ctx)
		})
		f.answers(g, gate.Answer{}, func() { f.loading("failed", "net::ERR_BLOCKED_BY_CLIENT") })
		reply := f.done(f.run(click(details)))
		f.says(reply, "next page) was denied")
		f.lacks(reply, "still loading")
	})
	scenario(t, "a call that ends leaves it pending, and the next reply tells the rest", func(f *fixture) {
		g, write := f.withOwner()
		f.reacts(func() { write(protocol.ViaFetch) })
		ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
		defer cancel()
		f.says(f.done(f.plan(click(details)).Run(ctx, false)), "Clicked e1.", "is pending")
		f.ok(g.Answer(g.Prompts()[0].ID, gate.Answer{Allow: true}))
		synctest.Wait()
		f.says(f.done(f.page.Snapshot(f.t.Context(), snapshot.Options{})), "After an earlier action", "was sent")
	})
	scenario(t, "an approved action's write does not wait", func(f *fixture) {
		g, write := f.withOwner()
		f.reacts(func() { write(protocol.ViaFetch) })
		f.says(f.done(f.approve(f.plan(click(save)))), "was sent")
		f.equal(len(g.Prompts()), 0)
	})
}

func TestAnUnknownControlAsksWhereWritesCannotBeHeld(t *testing.T) {
	scenario(t, "an unlabelled button", func(f *fixture) {
		f.controls[attach]["name"] = ""
		f.equal(f.plan(click(attach)).Sensitive(), true)
		f.equal(f.plan(click(details)).Sensitive(), false)
		f.controls[attach]["holding"], f.controls[pay]["holding"] = true, true
		f.equal(f.plan(click(attach)).Sensitive(), false)
		f.equal(f.plan(click(pay)).Sensitive(), true)
	})
}
