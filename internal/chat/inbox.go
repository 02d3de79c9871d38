package chat

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bridge/internal/gate"
)

const (
	// lateAnswerWindow is how long after a prompt lapses a bare answer might still be meant for it.
	lateAnswerWindow = 2 * time.Minute
	// rememberFor is how long the code of a closed prompt is still known as a code.
	rememberFor = 24 * time.Hour
)

// shown is a prompt as this chat has it.
type shown struct {
	gate.Prompt
	// own is true if it comes from this chat's run.
	own bool
	// open ends when the prompt no longer waits.
	open  context.Context
	close context.CancelFunc

	// The inbox's lock guards these.
	needsCode, answeredHere bool
	// visible is when Bridge began to send its last part. No answer from before then can be meant for it.
	visible time.Time

	// posted closes once the fields below it are set.
	posted   chan struct{}
	messages []string
	whole    bool
}

// inbox is the prompts that this chat shows.
type inbox struct {
	gate    *gate.Gate
	forward atomic.Bool
	posts   atomic.Int64
	// posting keeps the parts of two prompts from mingling.
	posting sync.Mutex

	mu     sync.Mutex
	open   []*shown
	closed map[string]time.Time
	// lapsed is when a prompt last closed with no answer from here.
	lapsed time.Time
}

func (i *inbox) locked(do func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	do()
}

// forgetLapse is for when the owner writes something new, after which a bare answer cannot be for a closed prompt.
func (i *inbox) forgetLapse() { i.locked(func() { i.lapsed = time.Time{} }) }

func (i *inbox) lapse(code string) {
	i.locked(func() { i.closed[code], i.lapsed = time.Now(), time.Now() })
}

// sweep closes the prompts that no longer wait, and returns those that do. The lock must be held.
func (i *inbox) sweep() (waiting []gate.Prompt) {
	waiting = i.gate.Prompts()
	maps.DeleteFunc(i.closed, func(_ string, closed time.Time) bool { return time.Since(closed) > rememberFor })
	lapsed := false
	i.open = slices.DeleteFunc(i.open, func(s *shown) bool {
		if slices.ContainsFunc(waiting, func(prompt gate.Prompt) bool { return prompt.ID == s.ID }) {
			return false
		}
		s.close()
		if i.closed[s.ID] = time.Now(); !s.answeredHere {
			i.lapsed, lapsed = time.Now(), true
		}
		return true
	})
	for _, s := range i.open {
		s.needsCode = s.needsCode || lapsed
	}
	return waiting
}

// reconcile brings the inbox up to date. It returns the prompts that are new. caller is who this chat's runs are.
func (i *inbox) reconcile(ctx context.Context, caller string) (added []*shown) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, prompt := range i.sweep() {
		if own := prompt.Caller == caller; i.byCode(prompt.ID) == nil && (own || i.forward.Load()) {
			s := &shown{Prompt: prompt, own: own, needsCode: time.Since(i.lapsed) < lateAnswerWindow, posted: make(chan struct{})}
			s.open, s.close = context.WithCancel(ctx)
			i.open, added = append(i.open, s), append(added, s)
		}
	}
	return added
}

func (i *inbox) byCode(code string) *shown {
	if at := slices.IndexFunc(i.open, func(s *shown) bool { return s.ID == code }); at >= 0 {
		return i.open[at]
	}
	return nil
}
