// Package dashboard serves the owner's page for the settings of harnesses and channels, on loopback and with no script.
package dashboard

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/timing"
)

const (
	hostVariable, defaultHost = "DASHBOARD_HOST", "127.0.0.1"
	portVariable, defaultPort = "DASHBOARD_PORT", "8789"

	linkLifetime   = 5 * time.Minute
	idleTimeout    = 30 * time.Minute
	requestTimeout = 30 * time.Second
)

// Host is what the dashboard needs of the service.
type Host struct {
	Config *settings.Store
	// Channels are the sections of chat, the shared one first.
	Channels  []settings.Section
	Harnesses func() (agent.Registry, error)
	// Widen records a change, and runs it only if that worked.
	Widen func(context.Context, gate.Widening) error
	// Reserve keeps agents' browser tools away from an origin.
	Reserve func(origin string)
	// IsOn reports whether a channel has been set up.
	IsOn   func(channel string) bool
	Paused func() bool
	Theme  func() string
}

// SignInLink signs one browser or script in, once.
type SignInLink struct {
	URL     string    `json:"url"`
	Expires time.Time `json:"expires"`
}

// Dashboard listens only while a link or a session is live.
type Dashboard struct {
	host Host

	mu sync.Mutex
	// origin is empty, and stop nil, while nothing listens.
	origin        string
	stop          func()
	link, session credential
	// basePath is the secret path under which the session's pages are.
	basePath string
}

// New returns a dashboard that does not listen yet.
func New(host Host) *Dashboard { return &Dashboard{host: host} }

// Open starts to listen if need be, and returns a link in place of any earlier one.
func (d *Dashboard) Open() (SignInLink, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stop == nil {
		listener, err := listen()
		if err != nil {
			return SignInLink{}, err
		}
		d.serve(listener)
	}
	d.link = credential{rand.Text(), time.Now().Add(linkLifetime)}
	return SignInLink{d.origin + signInPath + d.link.secret, d.link.expires}, nil
}

// Close signs out and stops listening.
func (d *Dashboard) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.close()
}

func (d *Dashboard) close() {
	if d.stop != nil {
		d.stop()
	}
	d.origin, d.stop, d.link, d.session = "", nil, credential{}, credential{}
}

func listen() (net.Listener, error) {
	host := strings.Trim(strings.ToLower(os.Getenv(hostVariable)), " []")
	if host == "" || host == "localhost" {
		host = defaultHost
	}
	if address, err := netip.ParseAddr(host); err != nil || !address.IsLoopback() {
		return nil, fmt.Errorf("%s is %q, but the dashboard listens only on loopback; unset it, and forward the port with ssh -L", hostVariable, host)
	}
	port := strings.TrimSpace(os.Getenv(portVariable))
	listener, err := net.Listen("tcp", net.JoinHostPort(host, cmp.Or(port, defaultPort)))
	if err != nil && port == "" {
		// Another Bridge may have the usual port.
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, fmt.Errorf("the dashboard cannot listen: %w; set %s to a free port where Bridge is started", err, portVariable)
	}
	return listener, nil
}

func (d *Dashboard) serve(listener net.Listener) {
	address := strings.TrimSuffix(listener.Addr().String(), ":80")
	d.origin = "http://" + address
	d.host.Reserve(d.origin)
	server := &http.Server{Handler: checkOrigin(address, d.routes()), ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, MaxHeaderBytes: 64 << 10}
	ctx, cancel := context.WithCancel(context.Background())
	d.stop = func() {
		cancel()
		_ = listener.Close()
		// A reply that is under way, such as the page that says "Signed out", still goes out.
		server.SetKeepAlivesEnabled(false)
	}
	go func() { _ = server.Serve(listener) }()
	go d.closeWhenIdle(ctx)
}

func (d *Dashboard) closeWhenIdle(listening context.Context) {
	for timing.Sleep(listening, time.Second) {
		d.mu.Lock()
		if listening.Err() == nil && !d.link.live() && !d.session.live() {
			d.close()
		}
		d.mu.Unlock()
	}
}
