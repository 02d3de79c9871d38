package chat

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image/jpeg"
	"log/slog"
	"slices"
	"sync"
	"time"

	"bridge/internal/gate"
	"bridge/internal/timing"
)

const (
	// maxPromptParts is as much as a person can be expected to read on a phone before they answer.
	maxPromptParts = 4
	// shutdownTimeout is how long a shutdown waits to withdraw a prompt.
	shutdownTimeout = 2 * time.Second
)

// SendPrompts sets whether every waiting request comes to this chat, or only those of its own runs.
func (c *Conversation) SendPrompts(all bool) {
	c.inbox.forward.Store(all)
	timing.Wake(c.rewatch)
}

func (c *Conversation) watchPrompts(ctx context.Context) {
	var following sync.WaitGroup
	defer following.Wait()
	for {
		changed := c.backend.NextChange()
		for _, prompt := range c.inbox.reconcile(ctx, c.backend.Caller.ID) {
			following.Go(func() { c.follow(ctx, prompt) })
		}
		select {
		case <-changed:
		case <-c.rewatch:
		case <-ctx.Done():
			return
		}
	}
}

// follow shows a prompt, and then how it ended.
func (c *Conversation) follow(ctx context.Context, prompt *shown) {
	deadline := prompt.Expires
	if settings, err := c.backend.Settings(ctx); err == nil && prompt.own && prompt.Created.Add(settings.AnswerWithin).Before(deadline) {
		deadline = prompt.Created.Add(settings.AnswerWithin)
		silence := gate.Answer{By: "silence", Surface: c.channel.Place()}
		timing.AtDeadline(prompt.open, func() time.Time { return deadline }, func() { _ = c.backend.Gate.Answer(prompt.ID, silence) })
	}
	c.updatePresence(func(p *presence) { p.Waiting = append(p.Waiting, prompt.ID) })
	var last sentMessage
	err := c.recorded(ctx, "chat_prompt", "Show request "+prompt.ID+" in the chat", func() (err error) {
		last, err = c.show(ctx, prompt, deadline)
		return err
	})
	if err != nil && !errors.Is(err, errNotWaiting) {
		slog.Warn("a request was not shown in the chat", "error", gate.Legible(err.Error()))
	}
	close(prompt.posted)
	<-prompt.open.Done()

	verdict := c.backend.Gate.Verdict(prompt.ID)
	switch {
	case ctx.Err() != nil:
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		verdict = "no longer waits here, since this chat was disconnected"
	case verdict == "" && timing.Passed(deadline):
		verdict = "denied by silence"
	case verdict == "":
		verdict = "withdrawn"
	}
	if len(prompt.messages) > 0 {
		c.deliver(ctx, last, closing(prompt.Prompt, verdict))
	}
	if ctx.Err() == nil {
		c.updatePresence(func(p *presence) {
			p.Waiting = slices.DeleteFunc(p.Waiting, func(code string) bool { return code == prompt.ID })
		})
	}
}

// show sends a prompt, and returns the message that asks for the answer.
func (c *Conversation) show(ctx context.Context, prompt *shown, deadline time.Time) (last sentMessage, failure error) {
	c.inbox.posting.Lock()
	defer c.inbox.posting.Unlock()
	if prompt.open.Err() != nil {
		return sentMessage{}, errNotWaiting
	}
	c.inbox.posts.Add(1)
	obstacle := ""
	post := func(message Outgoing) sentMessage {
		sent, err := c.post(ctx, message)
		if err != nil {
			obstacle, failure = "Part of it could not be sent", cmp.Or(failure, err)
		}
		prompt.messages = append(prompt.messages, sent.id)
		return sent
	}

	body, masked := describe(prompt.Prompt)
	if masked {
		obstacle = "It holds what looks like a secret, which Bridge does not send to a chat"
	}
	if len(c.split(body)) > maxPromptParts {
		body, obstacle = headline(prompt.Prompt), "It is too long to show here"
	}
	if prompt.Picture != nil {
		var picture bytes.Buffer
		_ = jpeg.Encode(&picture, prompt.Picture, &jpeg.Options{Quality: 85})
		post(Outgoing{Text: c.render("Picture for request " + prompt.ID), File: &File{Name: "request.jpg", Mime: "image/jpeg", Data: picture.Bytes()}})
	}
	var needsCode bool
	c.inbox.locked(func() { needsCode = prompt.needsCode || len(c.inbox.open) > 1 })
	parts := c.split(body + "\n\n" + directions(prompt, needsCode, obstacle, deadline))
	for _, part := range parts[:len(parts)-1] {
		post(Outgoing{Text: c.render(part)})
	}
	c.inbox.locked(func() { prompt.visible = time.Now() })
	last = post(Outgoing{Text: c.render(parts[len(parts)-1]), Buttons: buttons(prompt.Prompt, obstacle == "")})
	prompt.whole = obstacle == ""
	return last, failure
}
