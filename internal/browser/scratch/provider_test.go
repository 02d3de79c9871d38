package scratch

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"bridge/internal/browser/network"
	"bridge/internal/settings"
)

func TestAProviderOnThisComputerIsRefused(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	for _, scheme := range []string{"https://", "wss://"} {
		provider := Provider{RemoteBrowser: settings.RemoteBrowser{URL: scheme + server.Listener.Addr().String()}}
		if _, err := provider.NewWindow(t.Context()); !errors.Is(err, network.ErrNotPublic) {
			t.Errorf("%s: got %v, want ErrNotPublic", scheme, err)
		}
	}
}
