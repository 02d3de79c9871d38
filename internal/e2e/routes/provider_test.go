package routes

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/service"
)

const (
	keyVariable = "EXAMPLE_BROWSERS_KEY"
	providerKey = "made-up-provider-key-7391"
	// The test server's certificate is good for this name.
	providerSettings = "[remote_browser]\nurl = 'https://api.example.com/v1/sessions'\nkey_variable = '" + keyVariable + "'\nkey_header = 'X-BB-API-Key'\n"
)

// provider is a second Chromium behind loopback TLS, and a service in this process whose every dial ends there.
type provider struct {
	*rig.Rig
	service *service.Service
	// requests counts all that reach the provider, and connected its open sockets.
	requests, connected atomic.Int32
}

func newProvider(t *testing.T) *provider {
	p := &provider{Rig: &rig.Rig{Sandbox: rig.NewSandbox(t)}}
	server := httptest.NewTLSServer(p.api(t))
	t.Cleanup(server.Close)
	transport := server.Client().Transport.(*http.Transport)
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	t.Setenv(keyVariable, providerKey)
	t.Setenv("HOME", p.Dir)
	var err error
	p.service, err = service.Start(service.Options{Home: p.Home, Host: owner.Serve, OwnerKey: p.OwnerKey, ProviderTransport: transport})
	must(t, err)
	t.Cleanup(func() { must(t, p.service.Close()) })
	configure(t, p.Rig, providerSettings)
	p.Owner = p.DialOwner(t)
	return p
}

func (p *provider) api(t *testing.T) http.Handler {
	p.Browser = p.StartBrowser(t, rig.BrowserOptions{
		Unregistered: true, NoExtension: true, Extra: []chromedp.ExecAllocatorOption{chromedp.Flag("remote-debugging-port=0", true)},
	})
	var devTools []string
	rig.Eventually(t, "the browser's DevTools address", func() bool {
		content, _ := os.ReadFile(filepath.Join(p.Profile(), "DevToolsActivePort"))
		devTools = strings.Fields(string(content))
		return len(devTools) == 2
	})
	browser := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL, r.Out.Host = &url.URL{Scheme: "http", Host: "127.0.0.1:" + devTools[0], Path: devTools[1]}, ""
	}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.requests.Add(1)
		key, token := r.Header.Get("X-BB-API-Key"), r.URL.Query().Get("token")
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/v1/sessions", http.StatusTemporaryRedirect)
		case r.URL.Path == "/v1/sessions" && r.Method == http.MethodPost && key == providerKey && r.Header.Get("Content-Type") == "application/json":
			w.WriteHeader(http.StatusCreated)
			_ = json.NewEncoder(w).Encode(map[string]string{"id": "1", "connectUrl": "wss://connect.example.com/browser?token=session"})
		case r.URL.Path == "/browser" && key == "" && (token == "session" || token == providerKey):
			p.connected.Add(1)
			defer p.connected.Add(-1)
			browser.ServeHTTP(w, r)
		default:
			http.Error(w, "wrong key "+key+token, http.StatusUnauthorized)
		}
	})
}

func configure(t *testing.T, r *rig.Rig, settings string) {
	t.Helper()
	must(t, os.WriteFile(r.Home.Path("settings.toml"), []byte(settings), 0o600))
}

var must = rig.Must
