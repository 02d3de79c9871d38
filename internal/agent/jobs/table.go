package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"bridge/internal/agent/runs"
	"bridge/internal/audit"
	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/store"
)

const (
	// startTimeout is how long a supervisor has to claim its job.
	startTimeout = 30 * time.Second
	keepFor      = 30 * 24 * time.Hour
	maxActive    = 32
	maxListed    = 30

	notStarted = "the job's supervisor did not start, so nothing was run; start the job again"

	active = "state IN ('queued', 'running', 'waiting_on_user')"
)

// ErrUnknown reports an id that names no job, or one that is not the caller's.
var ErrUnknown = gate.BadInput("unknown job_id; use the one that the start returned")

// Table is the jobs of one state folder. Any number of processes may use it at once.
type Table struct {
	Home store.Home
	DB   *store.DB
}

// Diagnostics is the folder that holds a job's lock and its supervisor's log.
func (t Table) Diagnostics(id string) string { return t.Home.Path("jobs", id) }

// lock is held by a job's supervisor for as long as that lives, however it ends.
func (t Table) lock(id string) *flock.Flock {
	return flock.New(filepath.Join(t.Diagnostics(id), "lock"))
}

// Get returns one job.
func (t Table) Get(id string) (Job, error) {
	found, err := t.queryAndReap("id = ?", id)
	if err != nil {
		return Job{}, err
	} else if len(found) == 0 {
		return Job{}, ErrUnknown
	}
	return found[0], nil
}

// WholeID completes the short id that the record and the windows show. It returns any other text as it is.
// Only the owner's commands use it: to a caller, the whole id is what proves that a job is its own.
func (t Table) WholeID(id string) string {
	if found, _ := t.query("substr(id, 1, ?) = ?", shortID, id); len(found) == 1 {
		return found[0].ID
	}
	return id
}

// Recent returns the jobs under way and then the latest that have ended, each newest first.
func (t Table) Recent() ([]Job, error) {
	return t.queryAndReap(active+" OR id IN (SELECT id FROM jobs ORDER BY created DESC LIMIT ?)", maxListed)
}

func (t Table) add(job Job) error {
	old, err := t.queryAndReap(active+" OR created < ?", time.Now().Add(-keepFor).UnixMilli())
	for _, other := range old {
		if other.State.Ended() && time.Since(other.Created) > keepFor && os.RemoveAll(t.Diagnostics(other.ID)) == nil {
			_, _ = t.change("DELETE FROM jobs WHERE id = ?", other.ID)
		}
	}
	if err != nil {
		return err
	}
	record, _ := json.Marshal(job)
	added, err := t.change("INSERT INTO jobs SELECT ?, ?, ?, 0, ? WHERE (SELECT count(*) FROM jobs WHERE "+active+") < ?",
		job.ID, job.Created.UnixMilli(), string(job.State), string(record), maxActive)
	if err == nil && added == 0 {
		err = gate.Mark(fmt.Errorf("%d jobs are under way; wait for one to end, or cancel it", maxActive), gate.ErrConflict)
	}
	return err
}

// save stores a job if it is still in the state from, so that no job is claimed twice or comes back from its end.
// A cancel that was recorded in time outranks any other end.
func (t Table) save(job Job, from State) (saved bool, err error) {
	record, _ := json.Marshal(job)
	changed, err := t.change("UPDATE jobs SET state = iif(? AND cancel_requested, 'cancelled', ?), record = ? WHERE id = ? AND state = ?",
		job.State.Ended(), string(job.State), string(record), job.ID, string(from))
	return changed > 0, err
}

// queryAndReap is query, after closing the jobs that have no supervisor any more.
func (t Table) queryAndReap(where string, args ...any) ([]Job, error) {
	found, err := t.query(where, args...)
	closed := false
	for _, job := range found {
		switch {
		case job.State == Queued && time.Since(job.Created).Abs() > startTimeout:
			closed = t.abandon(job, notStarted) || closed
		case job.State != Queued && !job.State.Ended() && !t.supervised(job.ID):
			platform.KillDetached(job.ID)
			closed = t.abandon(job, "the job's supervisor died, so the job was ended part-way; check what it did before you start it again") || closed
		}
	}
	if closed {
		return t.query(where, args...)
	}
	return found, err
}

func (t Table) supervised(id string) bool {
	lock := t.lock(id)
	free, _ := lock.TryRLock()
	_ = lock.Unlock()
	return !free
}

func (t Table) abandon(job Job, reason string) bool {
	from := job.State
	job.State, job.Error, job.Finished = Failed, reason, time.Now()
	if t.flagged(job.ID) {
		job.State, job.Error = Cancelled, "the job was cancelled"
	}
	saved, _ := t.save(job, from)
	if saved {
		outcome := audit.Unknown
		if from == Queued {
			outcome = audit.Failed
		}
		// If the record cannot take this, the job's own row still says it.
		_ = audit.Append(t.DB, &audit.Entry{
			Caller: "bridge", CallerName: "Bridge", Action: runs.Action, Target: gate.Legible(job.Folder),
			Summary: "Job " + job.Short() + " ended early", Outcome: outcome, Reason: job.Error,
		})
	}
	return saved
}

func (t Table) query(where string, args ...any) ([]Job, error) {
	rows, err := t.DB.Query("SELECT state, cancel_requested, record FROM jobs WHERE "+where+" ORDER BY "+active+" DESC, created DESC", args...) //nolint:gosec // where is a constant
	if err != nil {
		return nil, t.unusable(err)
	}
	defer func() { _ = rows.Close() }()
	found := []Job{}
	for rows.Next() {
		var (
			job       Job
			state     State
			cancelled bool
			record    []byte
		)
		if err := errors.Join(rows.Scan(&state, &cancelled, &record), json.Unmarshal(record, &job)); err != nil {
			return nil, t.unusable(err)
		}
		if job.State, job.CancelRequested = state, cancelled; state == Cancelled {
			job.ErrorType = ""
		}
		found = append(found, job)
	}
	return found, t.unusable(rows.Err())
}

func (t Table) change(statement string, args ...any) (int, error) {
	result, err := t.DB.Exec(statement, args...)
	if err != nil {
		return 0, t.unusable(err)
	}
	changed, err := result.RowsAffected()
	return int(changed), t.unusable(err)
}

func (t Table) unusable(err error) error {
	if err == nil {
		return nil
	}
	return gate.Mark(fmt.Errorf(`Bridge cannot use its table of jobs: %w`, t.DB.Explain(err)), gate.ErrFailed)
}
