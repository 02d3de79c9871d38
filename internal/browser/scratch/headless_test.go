package scratch

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"bridge/internal/browser/network"
	"bridge/internal/settings"
)

func TestTheBrowserEndsWhenIdleAndComesBack(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	profile := filepath.Join(t.TempDir(), "profile")
	headless := NewHeadless(profile, 0)
	defer headless.Close()
	for range 2 {
		window, err := headless.NewWindow(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		window.Close()
		<-window.host.page.Done()
	}
	headless.Close()
	if _, err := os.Stat(profile); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("the profile is still there (%v)", err)
	}
}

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
