package chat

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	// workerQueue is far more replies than a person can cause while one is being sent.
	workerQueue = 2048
	// oldAfter is when a message may no longer be what the owner wants, and when a silence is worth a word.
	oldAfter = 10 * time.Minute
)

// Conversation is one channel's chat with the owner.
type Conversation struct {
	channel   Channel
	transport Transport
	backend   Backend
	queue     queue
	threads   threads
	presence  *store.Document[presence]
	inbox     inbox

	// answers and background skip the queue. They are apart so that no answer waits for a message to be sent.
	answers, background worker
	queued, rewatch     chan struct{}
	// receiving keeps messages in the order in which they were stored.
	receiving sync.Mutex

	// cancel is set while a queued message is being handled.
	cancel atomic.Pointer[context.CancelFunc]
}

// New prepares a channel's conversation. Nothing happens until Serve.
func New(channel Channel, transport Transport, backend Backend) *Conversation {
	return &Conversation{
		channel: channel, transport: transport, backend: backend, queue: queue{backend.DB, channel.ID}, threads: threads{backend.Sessions, channel.ID},
		presence: presenceOf(backend.DB, channel.ID), inbox: inbox{gate: backend.Gate, closed: map[string]time.Time{}},
		answers: make(worker, workerQueue), background: make(worker, workerQueue), queued: make(chan struct{}, 1), rewatch: make(chan struct{}, 1),
	}
}

// Serve holds the conversation until ctx ends.
func (c *Conversation) Serve(ctx context.Context) {
	var parts sync.WaitGroup
	defer parts.Wait()
	c.reportWithdrawn()
	for _, part := range []func(context.Context){c.answers.serve, c.background.serve, c.work, c.watchPrompts, c.watchPresence} {
		parts.Go(func() { part(ctx) })
	}
	c.transport.Listen(ctx, func(message Message) error { return c.receive(ctx, message) })
}

// Test sends a message by which the owner can tell whether this chat rings their phone.
func (c *Conversation) Test(ctx context.Context) error {
	_, err := c.send(ctx, "This is a test from Bridge. Requests that wait for you will arrive like this.")
	return err
}

// receive stores a message and decides where it goes. It waits for no network.
func (c *Conversation) receive(ctx context.Context, message Message) error {
	c.receiving.Lock()
	defer c.receiving.Unlock()
	command, _ := parseCommand(message)
	reply, isReply := c.inbox.match(message)
	if command == "" && !isReply && message.Addressed && isCancel(message.Text) && c.cancel.Load() != nil {
		command = "cancel"
	}
	control, isControl := controls[command]
	forQueue := message.Addressed && !isReply && !isControl && (message.Text != "" || message.File != nil)

	refusal := ""
	if forQueue {
		refusal = c.whyNotQueued()
	}
	fresh, err := c.queue.add(message, forQueue && refusal == "")
	switch {
	case err != nil && (command == "stop" || command == "pause"):
		// A database that cannot be written must not keep these from working.
	case err != nil || !fresh:
		return err
	}
	switch {
	case isControl:
		control(ctx, c, message)
	case isReply:
		c.answers.add(func(ctx context.Context) { c.decide(ctx, reply) })
	case refusal != "":
		c.sayLater(refusal)
	case forQueue:
		c.inbox.forgetLapse()
		c.background.add(func(ctx context.Context) { c.transport.React(ctx, message) })
		timing.Wake(c.queued)
	}
	return nil
}

// whyNotQueued is empty while the queue takes messages.
func (c *Conversation) whyNotQueued() string {
	switch {
	case c.backend.Gate.Paused():
		return c.pausedNotice()
	case c.queue.full():
		return fmt.Sprintf("%d messages wait already, so that one was dropped. Send it again later, or %s/stop to drop them all.", maxQueued, c.channel.Trigger)
	}
	return ""
}

// sayLater is say for a caller that must not wait.
func (c *Conversation) sayLater(text string) {
	c.background.add(func(ctx context.Context) { c.say(ctx, text) })
}

// cancelRun reports whether there was anything to cancel.
func (c *Conversation) cancelRun() bool {
	cancel := c.cancel.Load()
	if cancel != nil {
		(*cancel)()
	}
	return cancel != nil
}

// worker does small jobs one at a time, in order.
type worker chan func(context.Context)

func (l worker) add(job func(context.Context)) {
	select {
	case l <- job:
	default:
		slog.Warn("a chat reply was dropped, since too many wait to be sent")
	}
}

func (l worker) serve(ctx context.Context) {
	for {
		select {
		case job := <-l:
			job(ctx)
		case <-ctx.Done():
			return
		}
	}
}
