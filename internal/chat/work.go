package chat

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"bridge/internal/gate"
	"bridge/internal/timing"
)

const (
	// longestWait is how long a message may wait its turn, as across a sleep, before it counts as old.
	longestWait = time.Hour
	queueRetry  = 5 * time.Second
)

// work takes the queue's messages one at a time, in order.
func (c *Conversation) work(ctx context.Context) {
	began := time.Now()
	for ctx.Err() == nil {
		next, err := c.queue.take(ctx)
		if err == nil && next != nil {
			c.handle(ctx, next, began)
			// An entry that a shutdown cut short stays, for the next start to report.
			if ctx.Err() == nil {
				err = c.queue.finish(next)
			}
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("the chat's queue failed", "error", err)
			timing.Sleep(ctx, queueRetry)
		} else if next == nil {
			select {
			case <-c.queued:
			case <-ctx.Done():
			}
		}
	}
}

func (c *Conversation) handle(ctx context.Context, next *entry, began time.Time) {
	if next.started {
		c.say(ctx, fmt.Sprintf("Bridge was interrupted while working on %.80q. It may be partly done, and was not run again.", next.Text))
		return
	}
	if c.backend.Gate.Paused() {
		c.say(ctx, c.pausedNotice())
		return
	}
	task, cancel := context.WithCancel(ctx)
	defer cancel()
	c.cancel.Store(&cancel)
	defer c.cancel.Store(nil)
	if next.isOld(began) {
		question := gate.Request{
			Summary: "Run a chat message that was sent at " + clock(next.Sent),
			Ask:     &gate.Question{AsksAgain: true, Details: []gate.Detail{{Label: "Message", Value: cmp.Or(next.Text, "(a file)"), Block: true}}},
		}
		if c.submit(task, "chat_message", question, func(context.Context) error { return nil }) != nil {
			return
		}
	}
	if name, argument := parseCommand(next.Message); name != "" {
		c.say(ctx, c.command(task, name, argument))
	} else if err := c.turn(ctx, task, next.Message); err != nil {
		c.say(ctx, "error: "+err.Error())
	}
}

func (c *Conversation) pausedNotice() string {
	return "Bridge is paused, so that was not done. Send " + c.channel.Trigger + "/resume first."
}

// isOld goes by the wall clock, which counts sleep. began is when this process took up the queue.
func (e *entry) isOld(began time.Time) bool {
	return e.Received.Sub(e.Sent) > oldAfter || began.Sub(e.Sent) > oldAfter || time.Since(e.Sent) > longestWait
}

func clock(moment time.Time) string { return moment.Local().Format("15:04 on Jan 2") }
