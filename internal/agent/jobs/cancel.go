package jobs

import (
	"errors"
	"os"
	"path/filepath"

	"bridge/internal/store"
)

// everyJob stands in for a job's id.
const everyJob = "*"

// Cancel records the request, which the job's supervisor carries out.
func (t Table) Cancel(id string) (Job, error) {
	if _, err := t.Get(id); errors.Is(err, ErrUnknown) {
		return Job{}, err
	}
	if err := t.cancel(id); err != nil {
		return Job{}, err
	}
	return t.Get(id)
}

// CancelAll cancels every job.
func (t Table) CancelAll() error { return t.cancel(everyJob) }

// FlagAll is CancelAll for a state folder whose database cannot be opened.
func FlagAll(home store.Home) error { return Table{Home: home}.flag(everyJob) }

func (t Table) cancel(id string) error {
	const chosen = active + " AND ? IN (id, '" + everyJob + "')"
	// Reaping ends what a dead supervisor has left behind, which no request would reach.
	_, err := t.queryAndReap(chosen, id)
	if err == nil {
		_, err = t.change("UPDATE jobs SET cancel_requested = 1 WHERE "+chosen, id)
	}
	if err != nil && t.flag(id) == nil {
		return nil
	}
	return err
}

// flag records the request as an empty file, which needs neither the database nor room on the disk.
func (t Table) flag(id string) (err error) {
	folders, _ := os.ReadDir(t.Diagnostics(""))
	for _, folder := range folders {
		if name := folder.Name(); (id == everyJob || id == name) && t.supervised(name) {
			err = errors.Join(err, os.WriteFile(t.flagPath(name), nil, 0o600))
		}
	}
	return err
}

func (t Table) flagPath(id string) string { return filepath.Join(t.Diagnostics(id), "cancel") }

func (t Table) flagged(id string) bool { return store.Exists(t.flagPath(id)) }

func (t Table) cancelRequested(id string) (requested bool) {
	_ = t.DB.QueryRow("SELECT cancel_requested FROM jobs WHERE id = ?", id).Scan(&requested)
	return requested || t.flagged(id)
}
