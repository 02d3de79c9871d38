package whatsapp

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"bridge/internal/chat"
	"bridge/internal/timing"
)

const (
	maxBody     = 16 << 20
	readWithin  = 30 * time.Second
	listenRetry = 5 * time.Second

	// A body is read before its signature can be checked, so the large ones take turns.
	largeBody   = 1 << 20
	largeAtOnce = 4
)

// Listen keeps trying while its port is taken.
func (t *transport) Listen(ctx context.Context, receive func(chat.Message) error) {
	for {
		if listener, err := t.bind(ctx); err == nil {
			t.serve(ctx, listener, receive)
		}
		if !timing.Sleep(ctx, listenRetry) {
			return
		}
	}
}

// bind retries briefly: a child process holds a copy of the previous listener between fork and exec.
// The lock makes Check wait for the result.
func (t *transport) bind(ctx context.Context) (net.Listener, error) {
	const tries, pause = 20, 25 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	address := net.JoinHostPort(t.Values.String("host"), t.Values.String("port"))
	listener, err := net.Listen("tcp", address)
	for try := 0; err != nil && try < tries && timing.Sleep(ctx, pause); try++ {
		listener, err = net.Listen("tcp", address)
	}
	if t.fault = nil; err != nil {
		t.fault = fmt.Errorf("Bridge cannot listen for the gateway (%w); free that port, or choose another", err)
	}
	return listener, t.fault
}

func (t *transport) serve(ctx context.Context, listener net.Listener, receive func(chat.Message) error) {
	// Shutdown closes it only once Serve has begun.
	defer func() { _ = listener.Close() }()
	routes := http.NewServeMux()
	healthy := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") }
	routes.HandleFunc("GET /health", healthy)
	routes.HandleFunc("GET /healthz", healthy)
	routes.HandleFunc("POST /webhook", func(w http.ResponseWriter, r *http.Request) {
		status, fault := t.delivered(w, r, receive)
		respond(w, status, fault)
	})
	server := &http.Server{ReadTimeout: readWithin, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Origin") != "" || !t.expects((&url.URL{Host: r.Host}).Hostname(), listener.Addr()) {
			respond(w, http.StatusForbidden, "only the gateway may call this, under the name in Bridge's webhook setting")
			return
		}
		routes.ServeHTTP(w, r)
	})}
	go func() { _ = server.Serve(listener) }()
	<-ctx.Done()
	// A delivery that is being stored gets a moment to be acknowledged.
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	_ = server.Shutdown(closing)
	_ = server.Close()
}

// expects refuses the names by which a web page could reach a loopback port.
func (t *transport) expects(host string, bound net.Addr) bool {
	if known, err := url.Parse(t.Values.String("webhookUrl")); err == nil && known.Host != "" {
		if strings.EqualFold(host, known.Hostname()) {
			return true
		}
	} else if address, ok := bound.(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		return true
	}
	return net.ParseIP(host) != nil || host == "localhost" || host == "host.docker.internal"
}

func respond(w http.ResponseWriter, status int, fault string) {
	body := []byte(`{"ok":true}`)
	if fault != "" {
		body, _ = json.Marshal(object{"error": fault})
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (t *transport) delivered(w http.ResponseWriter, r *http.Request, receive func(chat.Message) error) (status int, fault string) {
	const tooLarge = "the body is larger than 16 MiB"
	if r.ContentLength > maxBody {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	if r.ContentLength < 0 || r.ContentLength > largeBody {
		t.large <- struct{}{}
		defer func() { <-t.large }()
	}
	var body []byte
	signature, signed := strings.CutPrefix(r.Header.Get("X-OpenWA-Signature"), "sha256=")
	if signed {
		var err error
		if body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody)); errors.As(err, new(*http.MaxBytesError)) {
			return http.StatusRequestEntityTooLarge, tooLarge
		} else if err != nil {
			return http.StatusBadRequest, "the body was cut short; deliver it again"
		}
		digest := hmac.New(sha256.New, []byte(t.Secrets["webhookSecret"]))
		digest.Write(body)
		signed = hmac.Equal([]byte(signature), hex.AppendEncode(nil, digest.Sum(nil)))
	}
	t.mu.Lock()
	t.badSignature, t.lastDelivery, t.echoDueSince = !signed, time.Now(), time.Time{}
	t.mu.Unlock()
	if !signed {
		return http.StatusUnauthorized, "invalid signature"
	}
	var delivery envelope
	if json.Unmarshal(body, &delivery) != nil {
		return http.StatusBadRequest, "the body is not an OpenWA event"
	}
	if message, ours := t.ownMessage(delivery); ours {
		if err := receive(message); err != nil {
			slog.Warn("a WhatsApp message was not stored", "error", err)
			return http.StatusServiceUnavailable, "the message was not stored; deliver it again"
		}
	}
	return http.StatusOK, ""
}
