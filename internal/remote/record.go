package remote

import (
	"database/sql"
	"errors"
	"fmt"

	"bridge/internal/remote/account"
	"bridge/internal/settings"
	"bridge/internal/store"
)

const credentialName = "device-credential"

// pairing is what survives a restart. It is in the database, so that no edit of the settings can make one.
type pairing struct {
	// client is new for each pairing, so that no grant passes from one account to another.
	client  string
	service account.Service
	name    string
	// state is Unpaired, Revoked or Leaving, and otherwise Offline.
	state State
}

func loadPairing(db *store.DB) (pairing, error) {
	var p pairing
	err := db.QueryRow("SELECT client, service, name, standing FROM pairing").Scan(&p.client, &p.service, &p.name, &p.state)
	if errors.Is(err, sql.ErrNoRows) {
		return pairing{state: Unpaired}, nil
	}
	return p, err
}

func (p pairing) save(db *store.DB) error {
	if _, err := db.Exec("REPLACE INTO pairing VALUES (1, ?, ?, ?, ?)", p.client, string(p.service), p.name, string(p.state)); err != nil {
		return fmt.Errorf(`save the pairing: %w; run "bridge doctor"`, err)
	}
	return nil
}

func (p pairing) status() Status {
	status := Status{State: p.state, Name: p.name, Service: p.service.Host()}
	switch p.state {
	case Revoked:
		status.Problem = account.ErrRevoked.Error() + "; pair it again to reconnect"
	case Leaving:
		status.Problem = "remote access is off, but the account still lists this computer; unpair or uninstall again when online"
	}
	return status
}

// SavedStatus is the status of a state folder whose service does not answer.
func SavedStatus(home store.Home) Status {
	p, err := pairing{state: Unpaired}, error(nil)
	if home.HasDatabase() {
		err = store.With(home, func(db *store.DB) (err error) {
			p, err = loadPairing(db)
			return err
		})
	}
	status := p.status()
	if err != nil {
		status.State, status.Problem = Offline, err.Error()
	}
	status.KeepAwake = keepAwakeSetting(settings.NewFile(home))
	return status
}
