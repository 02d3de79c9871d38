package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/godbus/dbus/v5"
)

// keyringLocked looks without raising a dialog, and without starting a session bus as go-keyring would.
func keyringLocked(ctx context.Context) (bool, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return false, errNoKeyring
	}
	defer func() { _ = bus.Close() }()
	if err = bus.Auth(nil); err == nil {
		err = bus.Hello()
	}
	if err != nil {
		return false, fmt.Errorf("%w (%w)", ErrKeyringLocked, err)
	}
	// These are the collections that go-keyring uses, in its order.
	for _, collection := range []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login", "/org/freedesktop/secrets/aliases/default"} {
		var locked bool
		err := bus.Object("org.freedesktop.secrets", collection).StoreProperty("org.freedesktop.Secret.Collection.Locked", &locked)
		if err == nil {
			return locked, nil
		}
		if !isNotFound(err) {
			return false, fmt.Errorf("%w (%w)", ErrKeyringLocked, err)
		}
	}
	return false, errNoKeyring
}

func isNotFound(err error) bool {
	refusal, _ := errors.AsType[dbus.Error](err)
	switch refusal.Name {
	case "org.freedesktop.DBus.Error.ServiceUnknown", "org.freedesktop.DBus.Error.UnknownMethod",
		"org.freedesktop.DBus.Error.UnknownObject", "org.freedesktop.Secret.Error.NoSuchObject":
		return true
	}
	return false
}
