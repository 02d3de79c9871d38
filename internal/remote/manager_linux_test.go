package remote

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// heartbeats is an account service that only counts them.
type heartbeats struct{ count, failure atomic.Int32 }

func (h *heartbeats) RoundTrip(*http.Request) (*http.Response, error) {
	h.count.Add(1)
	return &http.Response{StatusCode: cmp.Or(int(h.failure.Load()), http.StatusOK), Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

type countedDoor struct{ open *atomic.Int32 }

func (countedDoor) Port() int      { return 1 }
func (d countedDoor) Close() error { d.open.Add(-1); return nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startPaired(t *testing.T, content string, door countedDoor) *Manager {
	home := store.Home(t.TempDir())
	db, err := store.Open(home)
	must(t, err)
	must(t, os.WriteFile(home.SettingsPath(), []byte(content), 0o600))
	must(t, home.Secrets().Set(t.Context(), credentialName, "secret"))
	must(t, pairing{"client", "https://account.test", "name", Offline}.save(db))
	consent, err := gate.New(home, db, settings.NewFile(home), func() {})
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	link, err := Start(ctx, Host{
		Home: home, DB: db, Settings: settings.NewFile(home), Gate: consent, Changed: func() {}, NextChange: func() <-chan struct{} { return nil },
		OpenDoor: func(*gate.Caller, string, int, func() string) (Door, error) { door.open.Add(1); return door, nil },
	})
	must(t, err)
	t.Cleanup(func() { stop(); link.Wait(); _ = db.Close() })
	return link
}

func TestHeartbeatsDecideTheState(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"ok": true}`) }))
	defer proxy.Close()
	service, network := &heartbeats{}, http.DefaultTransport
	http.DefaultTransport = service
	defer func() { http.DefaultTransport = network }()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+t.TempDir()+"/none")
	sound := fmt.Sprintf("keep_awake = false\nremote_port = 1\npublic_url = %q", proxy.URL)

	synctest.Test(t, func(t *testing.T) {
		door := countedDoor{new(atomic.Int32)}
		link := startPaired(t, sound+"\nslip", door)
		after := func(wait time.Duration, state State, beats, doors int32) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			if status := link.Status(); status.State != state || service.count.Load() != beats || door.open.Load() != doors {
				t.Fatalf("after %d heartbeats, with %d doors: %+v", service.count.Load(), door.open.Load(), status)
			}
		}
		after(time.Minute, Offline, 0, 0)
		must(t, os.WriteFile(link.Settings.Path(), []byte(sound), 0o600))
		after(pollEvery, Connected, 1, 1)
		after(29*time.Second, Connected, 1, 1)
		service.failure.Store(http.StatusBadGateway)
		after(time.Second, Reconnecting, 2, 1)
		service.failure.Store(0)
		after(30*time.Second, Connected, 3, 1)

		// This is what a computer finds on waking.
		link.update(func(status *Status) { status.Heartbeat = status.Heartbeat.Add(-time.Hour) })
		after(0, Reconnecting, 3, 1)
		after(30*time.Second, Connected, 4, 1)

		service.failure.Store(http.StatusUnauthorized)
		after(time.Hour, Revoked, 5, 0)
	})
}
