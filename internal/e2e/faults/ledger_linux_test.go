package faults

import (
	"math/rand/v2"
	"regexp"
	"sync"
	"time"
)

// kind is the action under which a request shows in the inbox and the record.
type kind string

const (
	submit kind = "browser_click"
	write  kind = "machine_write"
	job    kind = "agent_start"
	// step is what a job's agent asks to do.
	step kind = "agent_permission"
)

// fate is what the person does with a request.
type fate string

const (
	approve fate = "approved"
	deny    fate = "denied"
	ignore  fate = "unanswered"
)

// phase is how far a request has got, as the person and the witnesses see it.
type phase int

const (
	unsent phase = iota
	waiting
	approved
	underWay
	replying
	over
)

func (p phase) String() string {
	return [...]string{"unsent", "waiting", "just approved", "running", "replying", "between requests"}[p]
}

// outcome is what the caller was told. It is empty for a request that was never sent.
type outcome string

const (
	done    outcome = "done"
	notDone outcome = "not done"
	unknown outcome = "unknown"
)

// request is all that is known of one request. Its first three fields never change, and the ledger guards the rest.
type request struct {
	mark string
	kind kind
	fate fate

	phase phase
	since time.Time
	// allowed is set before the person's approval is sent.
	allowed bool
	// effects counts what the witnesses saw, and early those that came before an approval.
	effects, early int
	outcome        outcome
	reply          string
	// before is what a write's file held.
	before string
	// orphaned is the id of a job that lost its supervisor.
	orphaned string
}

var markPattern = regexp.MustCompile(`\bmark[a-z]{4}\b`)

type moment struct {
	kind  kind
	phase phase
}

// trap springs when a request of its kind enters its phase. The request's observer waits for it.
type trap struct {
	moment
	spring func(*request)
}

// ledger is the test's own record.
type ledger struct {
	mu       sync.Mutex
	requests map[string]*request
	latest   map[kind]*request
	// lengths says how long each phase took the last time.
	lengths map[moment]time.Duration
	trap    *trap
}

func newLedger() *ledger {
	return &ledger{requests: map[string]*request{}, latest: map[kind]*request{}, lengths: map[moment]time.Duration{}}
}

// open makes a request with a mark of its own. A mark has no digits, which Bridge might mask as a code.
func (l *ledger) open(of kind, random *rand.Rand) *request {
	l.mu.Lock()
	defer l.mu.Unlock()
	mark := []byte("markaaaa")
	for i, n := len(mark)-1, len(l.requests); n > 0; i, n = i-1, n/26 {
		mark[i] += byte(n % 26)
	}
	r := &request{mark: string(mark), kind: of, fate: approve}
	switch chance := random.IntN(100); {
	case chance < 5:
		r.fate = ignore
	case chance < 20:
		r.fate = deny
	}
	l.requests[r.mark], l.latest[of] = r, r
	return r
}

// find returns the request whose mark comes first in text, or nil.
func (l *ledger) find(text string) *request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.requests[markPattern.FindString(text)]
}

func (l *ledger) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

// enter moves a request on, unless it is further already.
func (l *ledger) enter(r *request, next phase) {
	var sprung *trap
	l.locked(func() {
		if r.phase >= next {
			return
		}
		if r.fate == approve {
			l.lengths[moment{r.kind, r.phase}] = time.Since(r.since)
		}
		if r.phase, r.since = next, time.Now(); l.trap != nil && l.trap.moment == (moment{r.kind, next}) {
			sprung, l.trap = l.trap, nil
		}
	})
	if sprung != nil {
		sprung.spring(r)
	}
}

func (l *ledger) witness(r *request) {
	l.locked(func() {
		if r.effects++; !r.allowed {
			r.early++
		}
	})
}

func (l *ledger) close(r *request, result outcome, reply string) {
	l.enter(r, over)
	l.locked(func() { r.outcome, r.reply = result, reply })
}
