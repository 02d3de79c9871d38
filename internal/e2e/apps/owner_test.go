//go:build apps && linux

package apps

import (
	"sync"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

// person gives every prompt the same answer, and takes no offer, so no rule comes into being.
type person struct {
	allows  bool
	mu      sync.Mutex
	prompts []gate.Prompt
	waiting bool
	last    time.Time
}

func answerAll(t *testing.T, r *rig.Rig, allow bool) *person {
	p := &person{allows: allow}
	answered := map[string]bool{}
	var running sync.WaitGroup
	answer := func(id string) {
		// A prompt may have been withdrawn by now.
		if allow {
			_ = r.Owner.API.Approve(t.Context(), id, "")
		} else {
			_ = r.Owner.API.Deny(t.Context(), id)
		}
	}
	running.Go(func() {
		_ = r.Owner.API.Watch(t.Context(), func(state owner.State) {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.waiting {
				p.last = time.Now()
			}
			p.waiting = len(state.Approvals) > 0
			for _, prompt := range state.Approvals {
				if !answered[prompt.ID] {
					answered[prompt.ID], p.prompts = true, append(p.prompts, prompt)
					go answer(prompt.ID)
				}
			}
		})
	})
	t.Cleanup(running.Wait)
	return p
}

func (p *person) quietFor(d time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.waiting && time.Since(p.last) >= d
}

// take returns the prompts since the last call.
func (p *person) take() (prompts []gate.Prompt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	prompts, p.prompts = p.prompts, nil
	return prompts
}
