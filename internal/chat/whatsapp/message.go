package whatsapp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"bridge/internal/chat"
	"bridge/internal/lazy"
)

const (
	keptSent    = 500
	phoneKind   = "@c.us"
	privacyKind = "@lid"
)

var events = []string{"message.received", "message.sent"}

// envelope is a delivery. The shape of its data depends on the event.
type envelope struct {
	Event, SessionID, IdempotencyKey string
	Data                             json.RawMessage
}

type incoming struct {
	ID, From, To, ChatID, Body         string
	Timestamp                          int64
	FromMe, IsGroup, IsStatusBroadcast bool
	MentionedIDs                       []string
	QuotedMessage                      struct{ ID string }
	Media                              *struct {
		Mimetype, Filename, Data string
		SizeBytes                int64
	}
}

var (
	personID = lazy.Regexp(`^\+?(\d+)(?::\d+)?(?:@(?:c\.us|s\.whatsapp\.net|(lid)))?$`)
	// A mention follows no letter, which spares an e-mail address.
	mention = lazy.Regexp(`(?i)\B@(me|\d+)\b[,:]?[ \t]*`)
)

// canonical gives a person's id one spelling, which keeps its kind. It is empty for a group or anything else.
func canonical(id string) string {
	switch match := personID().FindStringSubmatch(strings.ToLower(strings.TrimSpace(id))); {
	case match == nil:
		return ""
	case match[2] != "":
		return match[1] + privacyKind
	default:
		return match[1] + phoneKind
	}
}

func parseIDs(list string) (ids []string, err error) {
	for id := range strings.SplitSeq(list, ",") {
		if canonical(id) != "" {
			ids = append(ids, canonical(id))
		} else if strings.TrimSpace(id) != "" {
			return nil, fmt.Errorf("%.40q is not a person's id; write your own as 15551234567@c.us or 123456789@lid", id)
		}
	}
	return ids, nil
}

func (t *transport) isOwnID(id string) bool { return slices.Contains(t.own, canonical(id)) }

// ownMessage passes only what the owner wrote to themselves.
func (t *transport) ownMessage(delivery envelope) (chat.Message, bool) {
	var in incoming
	if !slices.Contains(events, delivery.Event) || json.Unmarshal(delivery.Data, &in) != nil || !in.FromMe || in.IsGroup || in.IsStatusBroadcast {
		return chat.Message{}, false
	}
	from, to := canonical(in.From), canonical(in.To)
	own := t.own
	if len(own) == 0 {
		own = []string{from}
	}
	if from == "" || to == "" || !slices.Contains(own, from) || t.isEcho(in) {
		return chat.Message{}, false
	}
	// The phone addresses the self-chat by a privacy id, which only such a message reveals.
	if (slices.Contains(own, to) || strings.HasSuffix(to, privacyKind)) && t.Claim(in.Body, strings.Join(slices.Compact(append(slices.Clone(own), to)), ",")) {
		return chat.Message{}, false
	}
	if !slices.Contains(own, to) || in.ID == "" && delivery.IdempotencyKey == "" {
		return chat.Message{}, false
	}
	if !slices.Contains(own, canonical(in.ChatID)) {
		in.ChatID = to
	}
	t.replyAt(route{delivery.SessionID, in.ChatID})
	return in.message(delivery, own), true
}

func (t *transport) isEcho(in incoming) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return labelled(in.Body) || in.ID != "" && slices.Contains(t.sent, in.ID)
}

// replyAt keeps to the first of the self-chat's two names, since an edit must name the chat that its message went to.
func (t *transport) replyAt(to route) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.route.Session == to.Session && (len(t.own) > 0 || t.route.Chat == to.Chat) {
		return
	}
	t.route = to
	if err := t.saved.Update(func(saved *route) { *saved = to }); err != nil {
		slog.Warn("the self-chat's address was not saved", "error", err)
	}
}

func (in incoming) message(delivery envelope, own []string) chat.Message {
	message := chat.Message{Key: delivery.SessionID + ":" + in.ID, Chat: in.ChatID, ID: in.ID, Quoted: in.QuotedMessage.ID, Sent: time.Unix(in.Timestamp, 0)}
	if in.ID == "" {
		message.Key = delivery.IdempotencyKey
	}
	if in.Timestamp == 0 {
		message.Sent = time.Now()
	}
	message.Addressed = slices.ContainsFunc(in.MentionedIDs, func(id string) bool { return slices.Contains(own, canonical(id)) })
	message.Text = strings.TrimSpace(mention().ReplaceAllStringFunc(in.Body, func(token string) string {
		name := mention().FindStringSubmatch(token)[1]
		if !strings.EqualFold(name, "me") && !slices.Contains(own, name+phoneKind) && !slices.Contains(own, name+privacyKind) {
			return token
		}
		message.Addressed = true
		return ""
	}))
	if media := in.Media; media != nil {
		kind, _, _ := strings.Cut(cmp.Or(media.Mimetype, "application/octet-stream"), ";")
		message.File = &chat.File{Name: media.Filename, Mime: kind, Ref: delivery.SessionID, Size: media.SizeBytes}
		if data, err := base64.StdEncoding.DecodeString(media.Data); err == nil {
			message.File.Data = data
		}
	}
	return message
}
