// Package account is the client of the account service that a computer is paired with.
package account

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"bridge/internal/store"
)

// DefaultURL is the Shapes account service.
const DefaultURL = "https://api.shapes.inc"

// ErrRevoked reports that the service no longer knows the device's credential.
var ErrRevoked = errors.New("the account has removed this computer")

const (
	callTimeout    = 20 * time.Second
	offlineTimeout = 2500 * time.Millisecond
	longestReply   = 1 << 20
)

// Service is the base address of an account service.
type Service string

// At checks that a credential may be sent to an address.
func At(address string) (Service, error) {
	base, err := store.ParseBaseURL(address)
	if err != nil {
		return "", fmt.Errorf("the account service's address %w", err)
	}
	return Service(base), nil
}

// Device is a paired computer, as the service knows it.
type Device struct {
	Service    Service
	Credential string
}

// Endpoint is how the service reaches the computer.
type Endpoint struct {
	URL   string `json:"bridge_url,omitempty"`
	Token string `json:"token,omitempty"`
}

// Heartbeat says where the computer is, and what the system lets it do.
func (d Device) Heartbeat(ctx context.Context, at Endpoint, permissions map[string]string) error {
	body := struct {
		Endpoint
		Permissions map[string]string `json:"permissions"`
	}{at, permissions}
	return d.call(ctx, http.MethodPost, "/devices/heartbeat", body, nil)
}

// Offline withdraws an endpoint; the zero one withdraws any. It is best effort: it waits briefly, and ignores a failure.
func (d Device) Offline(at Endpoint) {
	ctx, cancel := context.WithTimeout(context.Background(), offlineTimeout)
	defer cancel()
	_ = d.call(ctx, http.MethodPost, "/devices/offline", at, nil)
}

// Remove revokes the credential.
func (d Device) Remove(ctx context.Context) error {
	if err := d.call(ctx, http.MethodDelete, "/devices/current", nil, nil); !errors.Is(err, ErrRevoked) {
		return err
	}
	return nil
}

// call never quotes a reply, which could hold a credential.
func (d Device) call(ctx context.Context, method, route string, body, reply any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("no answer in %s", callTimeout))
	defer cancel()
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, string(d.Service)+"/bridge"+route, &content)
	if err != nil {
		return err
	}
	// A connection kept from before a sleep or a change of network would only time out.
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	if d.Credential != "" {
		request.Header.Set("Authorization", "Bearer "+d.Credential)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s (%w); check the network", d.Service.Host(), failure.Err)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized && d.Credential != "":
		return ErrRevoked
	case response.StatusCode/100 != 2:
		return fmt.Errorf("%s answered with HTTP status %d; check the address, or try again later", d.Service.Host(), response.StatusCode)
	case response.StatusCode == http.StatusNoContent && method == http.MethodDelete:
		return nil
	case reply == nil:
		reply = new(json.RawMessage)
	}
	if json.NewDecoder(io.LimitReader(response.Body, longestReply)).Decode(reply) != nil {
		return fmt.Errorf("%s did not answer as an account service does; check the address, and that the network wants no sign-in", d.Service.Host())
	}
	return nil
}

// Host names the service to a person.
func (s Service) Host() string { return strings.TrimPrefix(string(s), "https://") }
