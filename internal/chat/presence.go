package chat

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"bridge/internal/store"
	"bridge/internal/timing"
)

const pingEvery = time.Minute

// presence is what the next start must know in order to say what the owner missed.
type presence struct {
	// Online is the time of the last round trip.
	Online time.Time
	// Waiting holds the codes of the prompts that the chat shows as open.
	Waiting []string
}

func presenceOf(db *store.DB, channel string) *store.Document[presence] {
	return store.NewDocument[presence](db, channel+" presence", "")
}

func (c *Conversation) updatePresence(change func(*presence)) {
	if err := c.presence.Update(change); err != nil {
		slog.Warn("the chat's state was not saved", "error", err)
	}
}

// watchPresence tells the owner of each long gap, in which their messages may have been lost.
func (c *Conversation) watchPresence(ctx context.Context) {
	for {
		if c.transport.Check(ctx)[0].OK {
			var last time.Time
			now := time.Now().Round(0)
			c.updatePresence(func(p *presence) { last, p.Online = p.Online, now })
			if !last.IsZero() && now.Sub(last) > oldAfter {
				c.say(ctx, fmt.Sprintf("Bridge was offline from %s to %s. What you sent then may be lost; send it again if it gets no reply.", clock(last), clock(now)))
			}
		}
		if !timing.Sleep(ctx, pingEvery) {
			return
		}
	}
}

// reportWithdrawn closes the prompts that a crash left open.
func (c *Conversation) reportWithdrawn() {
	var codes []string
	c.updatePresence(func(p *presence) { codes, p.Waiting = p.Waiting, nil })
	for _, code := range codes {
		c.inbox.lapse(code)
	}
	if len(codes) > 0 {
		c.sayLater("Bridge restarted, so these requests no longer wait here: " + strings.Join(codes, ", "))
	}
}
