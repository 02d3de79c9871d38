package chat

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode/utf16"

	"bridge/internal/clip"
	"bridge/internal/gate"
)

// maxAnswerParts bounds an answer, in whole messages.
const maxAnswerParts = 20

// sentMessage's zero value stands for a message that was not sent.
type sentMessage struct {
	id   string
	sent time.Time
}

func (c *Conversation) render(text string) string {
	return c.transport.Render(c.backend.Harness(), text)
}

// send sends a text that is known to be short.
func (c *Conversation) send(ctx context.Context, text string) (sentMessage, error) {
	return c.post(ctx, Outgoing{Text: c.render(text)})
}

func (c *Conversation) post(ctx context.Context, message Outgoing) (sentMessage, error) {
	id, err := c.transport.Send(ctx, message)
	if err != nil && ctx.Err() == nil {
		slog.Warn("a chat message failed", "channel", c.channel.ID, "error", gate.Legible(err.Error()))
	}
	return sentMessage{id, time.Now().Round(0)}, err
}

// edit reports whether the message now reads as given.
func (c *Conversation) edit(ctx context.Context, old sentMessage, message Outgoing) bool {
	return old.id != "" && time.Since(old.sent) < c.channel.EditWindow && c.transport.Edit(ctx, old.id, message) == nil
}

// say sends a text of any length.
func (c *Conversation) say(ctx context.Context, text string) { c.deliver(ctx, sentMessage{}, text) }

// deliver sends a text of any length. Its first part replaces the placeholder if that can still be edited.
func (c *Conversation) deliver(ctx context.Context, placeholder sentMessage, text string) {
	parts := c.split(text)
	for i, part := range parts {
		message := Outgoing{Text: c.render(part)}
		if i == 0 && c.edit(ctx, placeholder, message) {
			continue
		}
		if _, err := c.post(ctx, message); err != nil {
			// Without this, a reply with a hole in it would pass for a whole one.
			warning := fmt.Sprintf("Part %d of %d of a reply may not have reached you.", i+1, len(parts))
			_, _ = c.post(ctx, Outgoing{Text: c.render(warning), NoRetry: true})
		}
	}
}

func (c *Conversation) split(text string) []string {
	harness := c.backend.Harness()
	return split(text, c.channel.MaxMessage, func(part string) string { return c.transport.Render(harness, part) })
}

// split cuts text into parts that fit a message once they are rendered: at a line's end, else at a space,
// either in the latter half of the part, else between any two characters.
func split(text string, maxMessage int, render func(string) string) (parts []string) {
	for text != "" {
		room := maxMessage - units(render(""))
		part, rest := cutPart(text, room)
		for over := units(render(part)) - maxMessage; over > 0 && room > 2; over = units(render(part)) - maxMessage {
			room = max(min(room, units(part))-over, room/2)
			part, rest = cutPart(text, room)
		}
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
		text = rest
	}
	return parts
}

func cutPart(text string, room int) (part, rest string) {
	part = clip.UTF16(text, max(room, 2))
	if len(part) == len(text) {
		return part, ""
	}
	for _, gap := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(part, gap); at > len(part)/2 {
			return text[:at], text[at+1:]
		}
	}
	return part, text[len(part):]
}

// cut bounds an answer, and adds a note if it had to.
func cut(answer string, limit int) string {
	if kept := clip.UTF16(answer, limit); len(kept) < len(answer) {
		return kept + "\n\n(The answer is cut here. Ask for it as a file, then use /send.)"
	}
	return answer
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }
