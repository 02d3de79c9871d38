//go:build linux

package upgrade

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
)

// The samples hold these, so they never change.
const (
	accountAddress, gatewayAddress = "127.0.0.1:17701", "127.0.0.1:17702"
	webhookPort, remotePort        = "17703", "17704"

	// personsHome is where a sample is made, so that its paths say nothing of whoever made it.
	personsHome = "/tmp/bridge-sample"
	ownerKey    = "made-up-owner-key"
	credential  = "made-up-device-credential"
	// grantedFolder is one that every computer has.
	grantedFolder = "/usr/share"
	seenMessage   = "seen-before"
)

// notes is what the maker of a sample wrote down beside it.
type notes struct {
	ClientKey     string `json:"clientKey"`
	WebhookSecret string `json:"webhookSecret"`
	// Migrations holds the SHA-256 of each file that made the sample's schema.
	Migrations map[string]string `json:"migrations"`
	// Shown holds what the release printed for each command.
	Shown map[string]any `json:"shown"`
}

// world is a computer, with stand-ins for the owner's account and WhatsApp gateway.
type world struct {
	*rig.Sandbox
	gateway *openwa.Gateway
	// heard says that a heartbeat has come with the pairing's credential.
	heard atomic.Bool
}

func TestMain(m *testing.M) { rig.Main(m) }

func newWorld(t *testing.T) *world {
	w := &world{Sandbox: rig.NewSandbox(t), gateway: openwa.Start(t)}
	w.OwnerKey = ownerKey
	w.Env = append(w.Env, "TZ=UTC", "DASHBOARD_PORT=0", "DBUS_SESSION_BUS_ADDRESS=unix:path="+w.Dir+"/no-bus")
	serveAt(t, gatewayAddress, w.gateway)
	serveAt(t, accountAddress, http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/heartbeat") && r.Header.Get("Authorization") == "Bearer "+credential {
			w.heard.Store(true)
		}
		_ = json.NewEncoder(reply).Encode(map[string]any{
			"ok": true, "pairing_id": "p1", "device_code": "d1", "user_code": "WXYZ-2345", "verification_uri_complete": "http://" + accountAddress + "/confirm",
			"status": "approved", "device_id": "dev1", "device_token": credential,
		})
	}))
	return w
}

func serveAt(t *testing.T, address string, handler http.Handler) {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
}

// show returns what a command prints as JSON.
func (w *world) show(t *testing.T, command string) (shown any) {
	t.Helper()
	output := w.Bridge(t, append(strings.Fields(command), "--json")...).OK(t)
	// A job's folder is wherever the state folder is now.
	output = strings.ReplaceAll(output, w.Home.Path("jobs"), personsHome+"/state/jobs")
	must(t, json.Unmarshal([]byte(output), &shown))
	return shown
}

// say writes to Bridge from the phone, and waits for a new reply that holds a phrase.
func (w *world) say(t *testing.T, id, text, phrase string) {
	t.Helper()
	read := len(w.gateway.Messages())
	w.gateway.Type(t, text, openwa.Object{"id": id})
	rig.Eventually(t, "a reply with "+phrase, func() bool { return w.replied(read, phrase) })
}

func (w *world) replied(since int, phrase string) bool {
	for _, message := range w.gateway.Messages()[since:] {
		if strings.Contains(message.Text, phrase) {
			return true
		}
	}
	return false
}

var must = rig.Must
