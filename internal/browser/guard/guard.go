// Package guard decides what becomes of each write that a page makes once an agent has acted in its tab:
// it is sent, or it waits for the owner.
package guard

import (
	"context"
	"slices"
	"sync"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/write"
	"bridge/internal/gate"
	"bridge/internal/timing"
)

// Lasts is how long an action can still be the cause of a write. It outlasts an "Undo" notice, behind which pages put off a deletion.
const Lasts = 30 * time.Second

// Config is what a guard needs from its tab's lease.
type Config struct {
	Gate *gate.Gate
	// Caller is nil for a tab that is only offered.
	Caller *gate.Caller
	// Lease ends with the lease.
	Lease context.Context
	// Blocked is shared by the lease's tabs.
	Blocked *Blocked
	// Origin is where the tab is now. MayEdit reports whether the lease allows ordinary changes to a site.
	Origin  func() string
	MayEdit func(origin string) bool
}

// Guard answers for the writes of one tab.
type Guard struct {
	config Config
	tab    driver.Tab
	ctx    context.Context
	stop   context.CancelFunc

	// mu guards the fields below, and those of each Action. Nothing of Config or Cause is called under it.
	mu      sync.Mutex
	changed timing.Signal
	// actions are the recent ones, oldest first.
	actions []*Action
	// lowered is true once the person has used the tab after the latest action.
	lowered bool
	// held has the writes that wait for the owner, by id.
	held    map[string]*heldWrite
	repeats write.Repeats
	news    []string
}

// New guards a tab until ctx ends, which fails what is held.
func New(ctx context.Context, tab driver.Tab, config Config) *Guard {
	g := &Guard{config: config, tab: tab, held: map[string]*heldWrite{}}
	g.ctx, g.stop = context.WithCancel(ctx)
	protocol.OnWrite.Listen(g.ctx, tab, g.judge)
	protocol.OnWriteGone.Listen(g.ctx, tab, func(e struct{ ID string }) { g.drop(e.ID) })
	for _, event := range []protocol.Event[protocol.None]{protocol.OnPerson, protocol.OnTakenOver} {
		event.Listen(g.ctx, tab, func(protocol.None) { g.update(func() { g.lowered = true }) })
	}
	return g
}

// Succeed ends the guard that an earlier lease had on the tab, and takes over its latest action, though not that action's approval.
func (g *Guard) Succeed(earlier *Guard) {
	// By then the driver has the new lease, so the tab is never unguarded.
	time.AfterFunc(answerLimit, earlier.stop)
	if !earlier.Recent() {
		return
	}
	earlier.mu.Lock()
	last := earlier.latest()
	cause := Cause{Summary: last.Summary, Origin: last.Origin}
	earlier.mu.Unlock()
	g.Begin(cause).End()
}

func (g *Guard) update(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
	g.changed.Raise()
}

// Changed returns a channel that is closed when anything next happens to a write.
func (g *Guard) Changed() <-chan struct{} { return g.changed.Next() }

// Raised reports whether the agent has acted since the person last used the tab.
func (g *Guard) Raised() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.latest() != nil && !g.lowered
}

// Recent reports whether the tab must stay guarded even without a lease: a write is held, or an action may yet cause one.
func (g *Guard) Recent() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	last := g.latest()
	return g.ctx.Err() == nil && (len(g.held) > 0 || last != nil && !g.lowered && last.age() < Lasts)
}

// Holds reports whether a write waits for the owner.
func (g *Guard) Holds() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.held) > 0
}

// Linger waits while Recent holds, or until ctx ends.
func (g *Guard) Linger(ctx context.Context) {
	for changed := g.Changed(); g.Recent(); changed = g.Changed() {
		select {
		case <-changed:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}

// answer gives the driver a verdict. Only a write that was sent can count as one that the page repeats by itself.
func (g *Guard) answer(w protocol.Write, verdict protocol.WriteVerdict) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(g.ctx), answerLimit)
	defer cancel()
	_, err := protocol.AnswerWrite.Call(ctx, g.tab, protocol.WriteAnswer{ID: w.ID, Verdict: verdict})
	if verdict == protocol.Send && err == nil {
		g.update(func() { g.repeats.Note(w, time.Now()) })
	}
	return err
}

// Blocked holds the kinds of write that the owner denied in a lease. The zero value is empty.
type Blocked struct {
	// denials has, by kind, the id of the denial at the gate, where the owner can take it back.
	denials sync.Map
}

func (g *Guard) blocks(kind write.Kind) bool {
	id, denied := g.config.Blocked.denials.Load(kind)
	return denied && slices.ContainsFunc(g.config.Gate.Denials(), func(d gate.Denial) bool { return d.ID == id })
}
