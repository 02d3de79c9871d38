package jobs

import (
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/gate"
	"bridge/internal/store"
)

// The clock stands still, so that no queued job counts as abandoned.
func TestOldJobsGoAndTooManyAreRefused(t *testing.T) { synctest.Test(t, addJobs) }

func addJobs(t *testing.T) {
	home := store.Home(t.TempDir())
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	table := Table{Home: home, DB: db}
	err = errors.Join(
		table.add(Job{ID: "old", State: Completed, Created: time.Now().Add(-keepFor - time.Hour)}),
		table.add(Job{ID: "recent", State: Completed, Created: time.Now().Add(-keepFor + time.Hour)}),
	)
	queued := func(n int) Job { return Job{ID: strconv.Itoa(n), State: Queued, Created: time.Now()} }
	for n := range maxActive {
		err = errors.Join(err, table.add(queued(n)))
	}
	if extra := table.add(queued(maxActive)); err != nil || !errors.Is(extra, gate.ErrConflict) {
		t.Errorf("the jobs within the limit gave %v, and the next %v", err, extra)
	}
	_, old := table.Get("old")
	if _, recent := table.Get("recent"); !errors.Is(old, ErrUnknown) || recent != nil {
		t.Errorf("the old job gives %v, and the recent one %v", old, recent)
	}
}
