package whatsapp

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"bridge/internal/chat"
	"bridge/internal/store"
)

// route is where replies go.
type route struct{ Session, Chat string }

type transport struct {
	chat.Connection
	// own holds the owner's ids. With none, a message to its own sender counts.
	own     []string
	client  *http.Client
	retrier chat.Retrier
	// saved lets Bridge write first after a restart.
	saved *store.Document[route]
	// registration is the address that the gateway was last told to deliver to.
	registration *store.Document[string]
	// large has room for as many large deliveries as may be in memory at once.
	large chan struct{}

	mu    sync.Mutex
	route route
	// sent holds the ids of Bridge's latest messages.
	sent []string
	// fault is why the webhook does not listen, and badSignature is true if the last delivery had a wrong signature.
	fault        error
	badSignature bool
	// echoDueSince is when Bridge sent its first message after lastDelivery. The gateway should report each one back.
	lastDelivery, echoDueSince time.Time
}

func open(connection chat.Connection) (chat.Transport, error) {
	if connection.Secrets["apiKey"] == "" {
		return nil, errors.New("there is no gateway key; make one with the operator role in OpenWA, and set up again")
	}
	if connection.Secrets["webhookSecret"] == "" {
		return nil, errors.New(`there is no webhook secret, so nothing listens; set OPENWA_WEBHOOK_SECRET or run "bridge chat setup whatsapp"`)
	}
	own, err := parseIDs(connection.Values.String("selfIds"))
	if err != nil {
		return nil, err
	}
	t := &transport{Connection: connection, own: own, client: chat.Client(connection.Values.Milliseconds("timeoutMs")), large: make(chan struct{}, largeAtOnce)}
	t.saved, t.registration = store.NewDocument[route](t.DB, "whatsapp route", ""), store.NewDocument[string](t.DB, "whatsapp webhook", "")
	if t.route, err = t.saved.Read(); len(own) > 0 && !t.isOwnID(t.route.Chat) {
		t.route = route{}
	}
	return t, err
}

// destination is the self-chat: where the owner last wrote, or else what the gateway says.
func (t *transport) destination(ctx context.Context) (route, error) {
	t.mu.Lock()
	to := t.route
	t.mu.Unlock()
	to.Session = cmp.Or(t.Values.String("sessionId"), to.Session)
	if len(t.own) > 0 {
		to.Chat = cmp.Or(to.Chat, t.own[0])
	}
	if to.Session != "" && to.Chat != "" {
		return to, nil
	}
	found, err := t.session(ctx)
	if err == nil && to.Chat == "" && found.Phone == "" {
		err = errors.New("Bridge does not know your self-chat yet; write @me /help there")
	}
	return route{found.ID, cmp.Or(to.Chat, found.owner())}, err
}

// toChat makes a request about the self-chat.
func (t *transport) toChat(ctx context.Context, call request) error {
	to, err := t.destination(ctx)
	if err != nil {
		return err
	}
	call.method, call.path = http.MethodPost, sessionPath(to.Session)+call.path
	call.body["chatId"] = cmp.Or(call.chat, to.Chat)
	return t.do(ctx, call)
}

func (t *transport) Send(ctx context.Context, message chat.Outgoing) (string, error) {
	var sent struct{ MessageID string }
	call := request{path: "/messages/send-text", body: object{"text": message.Text}, reply: &sent, once: true, noRetry: message.NoRetry}
	if file := message.File; file != nil {
		call.path = "/messages/send-document"
		if file.IsImage() {
			call.path = "/messages/send-image"
		}
		call.body = object{"base64": base64.StdEncoding.EncodeToString(file.Data), "mimetype": file.Mime, "filename": file.Name, "caption": message.Text}
	}
	began := time.Now()
	err := t.toChat(ctx, call)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && t.echoDueSince.IsZero() && t.lastDelivery.Before(began) {
		t.echoDueSince = time.Now()
	}
	t.sent = append(t.sent[max(0, len(t.sent)+1-keptSent):], sent.MessageID)
	return sent.MessageID, err
}

func (t *transport) Edit(ctx context.Context, id string, message chat.Outgoing) error {
	return t.toChat(ctx, request{path: "/messages/edit", body: object{"messageId": id, "body": message.Text}, noRetry: message.NoRetry})
}

func (t *transport) React(ctx context.Context, message chat.Message) {
	_ = t.toChat(ctx, request{path: "/messages/react", chat: message.Chat, body: object{"messageId": message.ID, "emoji": mark}, noRetry: true})
}

func (t *transport) Typing(ctx context.Context, on bool) {
	state := "paused"
	if on {
		state = "typing"
	}
	_ = t.toChat(ctx, request{path: "/chats/typing", body: object{"state": state}, noRetry: true})
}

// Fetch gets a file that was too large for the webhook.
func (t *transport) Fetch(ctx context.Context, message chat.Message) (data []byte, err error) {
	path := sessionPath(message.File.Ref) + "/messages/" + url.PathEscape(message.Chat) + "/" + url.PathEscape(message.ID) + "/media"
	err = t.do(ctx, request{method: http.MethodGet, path: path, raw: &data})
	if refusal, ok := errors.AsType[*gatewayError](err); ok && refusal.status == http.StatusNotFound {
		err = errors.New("the gateway omitted it and kept no copy; send a smaller file, or raise the gateway's limit")
	}
	return data, err
}
