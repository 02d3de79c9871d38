package desktop

import (
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"bridge/internal/e2e/rig"
)

const (
	secretService   = "org.freedesktop.secrets"
	loginCollection = "/org/freedesktop/secrets/collection/login"
)

// Keyring is a real gnome-keyring on a session bus of its own.
type Keyring struct {
	sandbox *rig.Sandbox
	bus     *dbus.Conn
	daemon  *rig.Process
}

// StartKeyring returns once the keyring is unlocked. What the sandbox starts afterwards finds it.
func StartKeyring(t testing.TB, sandbox *rig.Sandbox) *Keyring {
	t.Helper()
	k := &Keyring{sandbox: sandbox, bus: StartBus(t, sandbox)}
	k.Unlock(t)
	return k
}

// Unlock starts the daemon anew, with its password.
func (k *Keyring) Unlock(t testing.TB) {
	t.Helper()
	if k.daemon != nil {
		k.daemon.Stop(t)
	}
	cmd := k.sandbox.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	cmd.Stdin = strings.NewReader("made-up password")
	k.daemon = rig.Start(t, cmd)
	rig.Eventually(t, "the keyring", func() bool {
		locked := true
		return k.bus.Object(secretService, loginCollection).StoreProperty("org.freedesktop.Secret.Collection.Locked", &locked) == nil && !locked
	})
}

// Lock locks the keyring behind a password dialog that nobody answers, so that each use of it blocks.
func (k *Keyring) Lock(t testing.TB) {
	t.Helper()
	must(t, k.bus.Export(silentPrompter(t.Context().Done()), "/org/gnome/keyring/Prompter", "org.gnome.keyring.internal.Prompter"))
	_, err := k.bus.RequestName("org.gnome.keyring.SystemPrompter", 0)
	must(t, err)
	must(t, k.call("Lock", []dbus.ObjectPath{loginCollection}).Err)
}

// Items counts Bridge's secrets.
func (k *Keyring) Items(t testing.TB) int {
	t.Helper()
	var unlocked, locked []dbus.ObjectPath
	must(t, k.call("SearchItems", map[string]string{"service": "Bridge"}).Store(&unlocked, &locked))
	return len(unlocked) + len(locked)
}

func (k *Keyring) call(method string, args ...any) *dbus.Call {
	return k.bus.Object(secretService, "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service."+method, 0, args...)
}

type silentPrompter <-chan struct{}

func (p silentPrompter) BeginPrompting(dbus.ObjectPath) *dbus.Error {
	<-p
	return nil
}
