package whatsapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"

	"bridge/internal/settings"
)

type webhook struct {
	ID, URL string
	Events  []string
	Active  *bool
}

func hooksPath(of session) string { return sessionPath(of.ID) + "/webhooks" }

func (t *transport) webhookURL() string {
	host, port := t.Values.String("host"), t.Values.String("port")
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return cmp.Or(t.Values.String("webhookUrl"), "http://"+net.JoinHostPort(host, port)+"/webhook")
}

// registered returns a session's webhooks that deliver to one of the addresses.
func (t *transport) registered(ctx context.Context, of session, addresses ...string) (hooks []webhook, err error) {
	err = t.do(ctx, request{method: http.MethodGet, path: hooksPath(of), reply: &hooks, noRetry: true})
	return slices.DeleteFunc(hooks, func(hook webhook) bool { return !slices.Contains(addresses, hook.URL) }), err
}

// ownHooks returns Bridge's webhooks, also under the address that it had when it registered.
func (t *transport) ownHooks(ctx context.Context, of session) ([]webhook, error) {
	earlier, err := t.registration.Read()
	if err != nil {
		return nil, err
	}
	return t.registered(ctx, of, t.webhookURL(), cmp.Or(earlier, t.webhookURL()))
}

// SetUp has the gateway deliver messages to Bridge, signed.
func (t *transport) SetUp(ctx context.Context, changes settings.Values) (codeTo string, err error) {
	found, err := t.session(ctx)
	if err != nil {
		return "", err
	}
	hooks, err := t.ownHooks(ctx, found)
	if err != nil {
		return "", err
	}
	call := request{method: http.MethodPost, path: hooksPath(found), noRetry: true}
	call.body = object{"url": t.webhookURL(), "events": events, "secret": t.Secrets["webhookSecret"]}
	if len(hooks) > 0 {
		call.method, call.path = http.MethodPut, call.path+"/"+url.PathEscape(hooks[0].ID)
	}
	err = t.do(ctx, call)
	if refusal, ok := errors.AsType[*gatewayError](err); ok && refusal.status == http.StatusBadRequest {
		return "", fmt.Errorf("%w; add the host of %s to the gateway's SSRF_ALLOWED_HOSTS, restart it, and set up again", err, t.webhookURL())
	} else if err != nil {
		return "", err
	}
	if !t.linked() && t.Pinned["selfIds"] == "" {
		changes["selfIds"] = cmp.Or(t.Values.String("selfIds"), found.owner())
		codeTo = `yourself on WhatsApp ("Message yourself"), and to nobody else`
	}
	return codeTo, t.registration.Update(func(address *string) { *address = t.webhookURL() })
}

// TearDown stops the gateway from sending the owner's messages to a port that anything may take next.
// It forgets where the self-chat is, too.
func (t *transport) TearDown(ctx context.Context) error {
	if err := t.saved.Update(func(saved *route) { *saved = route{} }); err != nil {
		return err
	}
	all, err := t.sessions(ctx)
	for _, of := range all {
		hooks, failure := t.ownHooks(ctx, of)
		err = cmp.Or(err, failure)
		for _, hook := range hooks {
			err = cmp.Or(err, t.do(ctx, request{method: http.MethodDelete, path: hooksPath(of) + "/" + url.PathEscape(hook.ID), noRetry: true}))
		}
	}
	if err != nil {
		return fmt.Errorf("its webhook may still be at the gateway (%w); delete the one for %s in OpenWA", err, t.webhookURL())
	}
	return nil
}
