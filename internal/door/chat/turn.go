package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"bridge/internal/gate"
	"bridge/internal/mask"
)

const (
	working       = "working..."
	typingEvery   = 3 * time.Second
	progressLines = 6
	maxArtifacts  = 10
	// editableFor stays under the quarter of an hour for which WhatsApp takes edits.
	editableFor = 14 * time.Minute
)

// turn runs a prompt and delivers what comes of it. task ends on /cancel, and ctx only with the conversation.
func (c *Conversation) turn(ctx, task context.Context, message Message) error {
	settings, err := c.backend.Settings(task)
	if err != nil {
		return err
	}
	thread, err := c.threads.current(settings.Harness)
	if err != nil {
		return err
	}
	turn := Turn{Settings: settings, Prompt: reference(settings.Workspace) + message.Text, Session: thread.SessionID}
	if message.File != nil {
		if turn.Attachment, err = c.saveAttachment(task, settings.Workspace, message); err != nil {
			return fmt.Errorf("the file was not read, so nothing was run: %w", err)
		}
		turn.Prompt, turn.Mime = strings.TrimSpace(turn.Prompt+"\n\nAttached file: "+turn.Attachment), message.File.Mime
	}

	prompts := c.inbox.posts.Load()
	placeholder, _ := c.send(ctx, working)
	var steps progress
	stopShowing := c.showProgress(ctx, placeholder, &steps, settings.ProgressEvery)
	outcome := c.backend.Run(task, turn, steps.add)
	stopShowing()
	if ctx.Err() != nil {
		return nil
	}
	answer := c.conclude(thread, outcome)
	// An answer that is edited in above a prompt would be out of sight.
	if c.inbox.posts.Load() != prompts {
		c.edit(ctx, placeholder, Outgoing{Text: c.render("The answer follows below."), Fleeting: true})
		placeholder = receipt{}
	}
	c.deliver(ctx, placeholder, answer)
	for _, path := range steps.artifacts {
		if err := c.sendFile(ctx, settings.Workspace, path); err != nil {
			c.say(ctx, "error: "+err.Error())
		}
	}
	c.transport.Typing(ctx, false)
	return nil
}

// conclude keeps the thread's session, and words the answer.
func (c *Conversation) conclude(thread thread, outcome Outcome) string {
	answer := cut(strings.TrimSpace(outcome.Answer))
	if outcome.Failure != "" {
		answer = strings.TrimSpace(answer + "\n\nerror: " + mask.Text(outcome.Failure))
		if outcome.SessionInDoubt {
			answer += "\nIf this keeps happening, send " + c.transport.Trigger() + "/new to start the thread afresh."
		}
		return answer
	}
	answer = cmp.Or(answer, "(no output)")
	if err := c.threads.remember(thread, outcome.Session, outcome.Model); err != nil {
		return answer + "\n\nerror: the next message will start a new session: " + err.Error()
	}
	if outcome.Session != "" && outcome.Session != thread.SessionID {
		answer += fmt.Sprintf("\n\n(session %.8s)", outcome.Session)
	}
	return answer
}

// progress collects a run's events without holding the run up.
type progress struct {
	mu        sync.Mutex
	lines     []string
	artifacts []string
}

func (p *progress) add(event Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lines = append(p.lines[max(0, len(p.lines)+1-progressLines):], fmt.Sprintf("%.200s", mask.Text(event.Line)))
	if event.Artifact != "" && len(p.artifacts) < maxArtifacts && !slices.Contains(p.artifacts, event.Artifact) {
		p.artifacts = append(p.artifacts, event.Artifact)
	}
}

func (p *progress) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(append([]string{working}, p.lines...), "\n")
}

// showProgress keeps the placeholder up to date. stop waits for an edit under way, which could else land on the answer.
func (c *Conversation) showProgress(ctx context.Context, placeholder receipt, steps *progress, every time.Duration) (stop func()) {
	showing, cancel := context.WithCancel(ctx)
	var parts sync.WaitGroup
	parts.Go(func() {
		c.transport.Typing(ctx, true)
		for gate.Sleep(showing, typingEvery) {
			c.transport.Typing(ctx, true)
		}
	})
	parts.Go(func() {
		for shown := working; gate.Sleep(showing, every); {
			if now := steps.String(); now != shown {
				shown = now
				c.edit(ctx, placeholder, Outgoing{Text: c.render(now), Fleeting: true})
			}
		}
	})
	return func() {
		cancel()
		parts.Wait()
	}
}
