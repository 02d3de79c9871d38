package rig

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"bridge/internal/store"
)

// Account stands in for an account service that approves every pairing and accepts every heartbeat.
type Account struct {
	URL      string
	Pairings atomic.Int32
}

// NewAccount also writes a settings file by which the remote door needs no tunnel.
func NewAccount(t testing.TB, settingsPath string) *Account {
	t.Helper()
	account := &Account{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/bridge/pairings" {
			account.Pairings.Add(1)
		}
		// One reply serves every route.
		_ = json.NewEncoder(w).Encode(map[string]string{
			"pairing_id": "p1", "device_code": "d1", "user_code": "WXYZ-2345", "verification_uri_complete": "http://" + r.Host,
			"status": "approved", "device_id": "dev1", "device_token": "made-up",
		})
	}))
	t.Cleanup(server.Close)
	account.URL = server.URL
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	route := fmt.Sprintf("public_url = 'http://%s'\nremote_port = %d\n", free.Addr(), free.Addr().(*net.TCPAddr).Port)
	must(t, store.WriteFile(settingsPath, []byte(route)))
	return account
}
