package whatsapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"bridge/internal/chat"
)

const (
	setUpAgain = "set WhatsApp up again"
	// echoWithin is how long the gateway may take to report a message that Bridge sent.
	echoWithin = 20 * time.Second
)

type session struct{ ID, Name, Status, Phone string }

func (s session) owner() string { return canonical(s.Phone) }

// sessions lists those at the gateway that may be the owner's.
func (t *transport) sessions(ctx context.Context) ([]session, error) {
	var all []session
	if err := t.do(ctx, request{method: http.MethodGet, path: "/api/sessions", reply: &all, noRetry: true}); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(s session) bool {
		if id := t.Values.String("sessionId"); id != "" {
			return s.ID != id
		}
		return len(t.own) > 0 && s.Phone != "" && !t.isOwnID(s.Phone)
	}), nil
}

// session finds the owner's session, and fails unless it is ready.
func (t *transport) session(ctx context.Context) (session, error) {
	fitting, err := t.sessions(ctx)
	if err != nil {
		return session{}, err
	}
	ready := slices.DeleteFunc(slices.Clone(fitting), func(s session) bool { return s.Status != "ready" })
	switch {
	case len(ready) == 1:
		return ready[0], nil
	case len(ready) > 1:
		return session{}, errors.New("the gateway has several sessions; name yours in the WhatsApp settings")
	case len(fitting) == 0:
		return session{}, errors.New("the gateway has no session of yours; make one in OpenWA, or correct the session and ids in the WhatsApp settings")
	}
	return session{}, fmt.Errorf("the session %.40q is %.40s, not ready; start it in OpenWA, and scan its QR code with your phone", fitting[0].Name, fitting[0].Status)
}

func (t *transport) Check(ctx context.Context) []chat.Check {
	found, err := t.session(ctx)
	checks := []chat.Check{chat.Checked("Gateway", fmt.Sprintf("The session %.40q is ready.", found.Name), err)}
	if err != nil {
		return checks
	}
	return append(checks,
		chat.Checked("Webhook", "The gateway delivers to "+t.webhookURL()+".", t.checkWebhook(ctx, found)),
		chat.Checked("Own ids", "Bridge listens to your self-chat alone.", t.checkIDs()))
}

func (t *transport) checkWebhook(ctx context.Context, of session) error {
	hooks, err := t.registered(ctx, of, t.webhookURL())
	hook := append(hooks, webhook{})[0]
	t.mu.Lock()
	defer t.mu.Unlock()
	switch missing := func(event string) bool {
		return !slices.Contains(hook.Events, event) && !slices.Contains(hook.Events, "*")
	}; {
	case t.fault != nil || err != nil:
		return cmp.Or(t.fault, err)
	case hook.ID == "" || slices.ContainsFunc(events, missing):
		return fmt.Errorf("the gateway does not deliver messages to %s; %s", t.webhookURL(), setUpAgain)
	case hook.Active != nil && !*hook.Active:
		return errors.New("Bridge's webhook is switched off at the gateway; switch it on there")
	case t.badSignature:
		return errors.New("the last delivery was not signed with Bridge's secret; " + setUpAgain)
	case !t.echoDueSince.IsZero() && time.Since(t.echoDueSince) > echoWithin:
		return fmt.Errorf("the gateway cannot reach %s; if it runs in a container, set the webhook's address as it sees it", t.webhookURL())
	}
	return nil
}

// linked reports whether Bridge knows how the phone addresses the self-chat, which is mostly by a privacy id.
func (t *transport) linked() bool {
	sentCode := t.Owner != "" && t.Owner == t.Values.String("selfIds")
	return sentCode || slices.ContainsFunc(t.own, func(id string) bool { return strings.HasSuffix(id, privacyKind) })
}

func (t *transport) checkIDs() error {
	if !t.linked() {
		return errors.New("Bridge does not know your privacy id (…@lid), so it may miss what you type on your phone; set up again and send yourself the code, or add that id to OPENWA_SELF_JID")
	}
	return nil
}
