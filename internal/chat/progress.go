package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"bridge/internal/mask"
	"bridge/internal/timing"
)

const (
	working       = "working..."
	typingEvery   = 3 * time.Second
	progressLines = 6
	maxArtifacts  = 10
)

// progress collects a run's events without holding the run up.
type progress struct {
	mu    sync.Mutex
	lines []string
	// artifacts has room for one more than are delivered, to show that there were too many.
	artifacts []string
}

func (p *progress) add(event Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lines = append(p.lines[max(0, len(p.lines)+1-progressLines):], fmt.Sprintf("%.200s", mask.Text(event.Line)))
	if event.Artifact != "" && len(p.artifacts) <= maxArtifacts && !slices.Contains(p.artifacts, event.Artifact) {
		p.artifacts = append(p.artifacts, event.Artifact)
	}
}

func (p *progress) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(append([]string{working}, p.lines...), "\n")
}

// showProgress keeps the placeholder up to date. stop waits for an edit under way, which could otherwise overwrite the answer.
func (c *Conversation) showProgress(ctx context.Context, placeholder sentMessage, steps *progress, every time.Duration) (stop func()) {
	showing, cancel := context.WithCancel(ctx)
	var parts sync.WaitGroup
	parts.Go(func() {
		c.transport.Typing(ctx, true)
		for timing.Sleep(showing, typingEvery) {
			c.transport.Typing(ctx, true)
		}
	})
	parts.Go(func() {
		for shown := working; timing.Sleep(showing, every); {
			if now := steps.String(); now != shown {
				shown = now
				c.edit(ctx, placeholder, Outgoing{Text: c.render(now), NoRetry: true})
			}
		}
	})
	return func() {
		cancel()
		parts.Wait()
	}
}
