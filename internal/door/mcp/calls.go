package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"bridge/internal/gate"
)

const (
	// requestTimeout is how long one request waits. Many clients give up at 60 seconds.
	requestTimeout = 50 * time.Second
	progressEvery  = 10 * time.Second
	// Results that nobody collects are dropped after keepResultsFor, or when there are more than maxKeptResults.
	keepResultsFor = 15 * time.Minute
	maxKeptResults = 16
)

// sessionKey holds what tells apart the clients that share one caller.
type sessionKey struct{}

// call is one run of an action. It may outlive the request that began it.
type call struct {
	id       string
	session  any
	action   string
	input    json.RawMessage
	withdraw context.CancelFunc

	// prompted closes once firstStatus is set, and done once result and err are.
	prompted, done chan struct{}
	firstStatus    string
	progress       atomic.Pointer[gate.Progress]
	result         gate.Result
	err            error

	// These are guarded by calls.mu.
	requests int
	parked   bool
}

func (c *call) uncollected() bool { return c.parked && closed(c.done) }

// calls are one caller's calls whose results have not been delivered, oldest first.
type calls struct {
	lifetime context.Context
	backend  Backend

	mu   sync.Mutex
	open []*call
}

// run starts a call, unless it is the same client's retry of one that the owner was asked about or that is parked.
func (cs *calls) run(ctx context.Context, action string, input json.RawMessage, report reporter) (gate.Result, error) {
	session := ctx.Value(sessionKey{})
	earlier := cs.join(func(c *call) bool {
		return (c.parked || closed(c.prompted)) && c.session == session && c.action == action && sameInput(c.input, input)
	})
	if earlier == nil {
		return cs.await(ctx, cs.start(session, action, input), report)
	}
	if !closed(earlier.done) {
		return cs.collect(ctx, earlier, report)
	}
	// The caller may have meant a second action, so it must learn that there was none.
	const note = "This is the result of your identical earlier call. It was not run again.\n"
	result, err := cs.collect(ctx, earlier, report)
	if err != nil {
		return result, fmt.Errorf(note+"%w", err)
	}
	result.Text = note + result.Text
	return result, nil
}

// resume goes on waiting for a parked call.
func (cs *calls) resume(ctx context.Context, id string, report reporter) (gate.Result, error) {
	parked := cs.join(func(c *call) bool { return c.id == id })
	if parked == nil {
		return gate.Result{}, fmt.Errorf("no call %.40q is pending: its result was collected or has been dropped, "+
			"or it was cancelled; check whether it took effect before you call again", id)
	}
	return cs.collect(ctx, parked, report)
}

// collect is await for an earlier call. The gate has its say again, since the owner may have paused or revoked meanwhile.
func (cs *calls) collect(ctx context.Context, c *call, report reporter) (gate.Result, error) {
	done, ticket := closed(c.done), c.progress.Load().Ticket
	if done && ticket == "" {
		// This is a refusal, or a result that came a moment ago.
		return cs.await(ctx, c, report)
	}
	input, _ := json.Marshal(gate.CollectInput{Ticket: ticket})
	withheld, err := cs.backend.Call(ctx, gate.CollectAction, input, func(gate.Progress) {})
	switch {
	case err != nil:
		cs.park(c)
		return gate.Result{}, fmt.Errorf(`the result of %s is kept for a later bridge_wait {"id":%q}, since this wait was refused: %w`, c.action, c.id, err)
	case withheld.Text != "":
		cs.abandon(c)
		return gate.Result{}, errors.New(withheld.Text)
	}
	// The first prompt may have been answered long ago.
	return cs.await(ctx, c, func(string) { report(c.status()) })
}

func (cs *calls) join(matches func(*call) bool) *call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	i := slices.IndexFunc(cs.open, matches)
	if i < 0 {
		return nil
	}
	cs.open[i].requests++
	return cs.open[i]
}

func (cs *calls) start(session any, action string, input json.RawMessage) *call {
	ctx, withdraw := context.WithCancel(cs.lifetime)
	c := &call{
		id: "w" + strings.ToLower(rand.Text()[:6]), session: session, action: action, input: input, withdraw: withdraw,
		prompted: make(chan struct{}), done: make(chan struct{}), requests: 1,
	}
	c.progress.Store(&gate.Progress{})
	cs.mu.Lock()
	cs.open = append(cs.open, c)
	cs.mu.Unlock()
	go func() {
		defer withdraw()
		var first sync.Once
		c.result, c.err = cs.backend.Call(ctx, action, input, func(progress gate.Progress) {
			if c.progress.Store(&progress); progress.Waiting != "" {
				first.Do(func() {
					c.firstStatus = c.status()
					close(c.prompted)
				})
			}
		})
		cs.mu.Lock()
		defer cs.mu.Unlock()
		close(c.done)
		cs.keep(c)
	}()
	return c
}

// await holds a request until its call ends, its client cancels it, or requestTimeout passes.
func (cs *calls) await(ctx context.Context, c *call, report reporter) (gate.Result, error) {
	timedOut, tick := time.After(requestTimeout), time.Tick(progressEvery)
	prompted := c.prompted
	for {
		select {
		case <-c.done:
			cs.mu.Lock()
			cs.forget(c)
			cs.mu.Unlock()
			return c.result, c.err
		case <-prompted:
			prompted = nil
			report(c.firstStatus)
		case <-tick:
			report(c.status())
		case <-timedOut:
			cs.park(c)
			return pending(c), nil
		case <-ctx.Done():
			cs.abandon(c)
			return gate.Result{}, gate.ErrWithdrawn
		}
	}
}

func (c *call) status() string {
	if summary := c.progress.Load().Waiting; summary != "" {
		return "Waiting for the owner: " + summary
	}
	return "Working"
}

func pending(c *call) gate.Result {
	state := "is still running"
	if c.progress.Load().Waiting != "" {
		state = "needs the owner's approval in Bridge, and has not finished"
	}
	return gate.Result{Text: fmt.Sprintf(`Pending: %s %s. Call bridge_wait {"id":%q} for its result.`, c.action, state, c.id)}
}

func (cs *calls) park(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.requests--
	c.parked = true
	cs.keep(c)
}

// abandon withdraws a call once the last request that waits on it is cancelled.
func (cs *calls) abandon(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c.requests--; c.requests == 0 {
		cs.forget(c)
		c.withdraw()
	}
}

// keep bounds how long, and beside how many others, the result of a parked call is held. It needs cs.mu.
func (cs *calls) keep(c *call) {
	if !c.uncollected() {
		return
	}
	id := c.id
	time.AfterFunc(keepResultsFor, func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.open = slices.DeleteFunc(cs.open, func(other *call) bool { return other.id == id })
	})
	kept := slices.DeleteFunc(slices.Clone(cs.open), func(other *call) bool { return !other.uncollected() })
	for _, oldest := range kept[:max(0, len(kept)-maxKeptResults)] {
		cs.forget(oldest)
	}
}

// forget needs cs.mu.
func (cs *calls) forget(c *call) {
	cs.open = slices.DeleteFunc(cs.open, func(other *call) bool { return other == c })
}

// sameInput ignores spacing and the order of keys.
func sameInput(a, b json.RawMessage) bool {
	var left, right map[string]any
	if len(a) > 0 && json.Unmarshal(a, &left) != nil || len(b) > 0 && json.Unmarshal(b, &right) != nil {
		return false
	}
	return maps.EqualFunc(left, right, reflect.DeepEqual)
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
