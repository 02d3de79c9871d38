package audit

import (
	"context"
	"fmt"
	"time"

	"bridge/internal/settings"
	"bridge/internal/store"
)

const pruneBatch = 200

// noteDay counts today as a day on which Bridge ran. Entries age by that count and not by the clock,
// so a clock that jumps ages them by one day, however far it goes. How many entries there are plays no part.
func noteDay(ctx context.Context, db *store.DB, now time.Time) error {
	_, err := db.ExecContext(ctx, "INSERT OR IGNORE INTO audit_days (day, newest) SELECT ?, coalesce(max(id), 0) FROM audit",
		now.Unix()/int64(24*time.Hour/time.Second))
	return err
}

// expired returns the id of the newest entry that has been kept for so many whole days, or zero if none is left to delete.
func expired(ctx context.Context, db *store.DB, days settings.Days) (id int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce((SELECT id FROM audit
		WHERE id <= (SELECT newest FROM audit_days ORDER BY position DESC LIMIT 1 OFFSET ?) AND NOT `+isOpen+` ORDER BY id DESC LIMIT 1), 0)`,
		int(days)+1).Scan(&id)
	return id, err
}

// prune deletes the entries that the owner no longer wants kept.
func (k *keeper) prune(ctx context.Context) error {
	days := k.keptDays()
	if days == settings.Forever {
		return nil
	}
	last, err := expired(ctx, k.db, days)
	if err != nil || last == 0 {
		return err
	}
	// This entry also keeps the table from running empty, which would start its ids again.
	err = Append(k.db, &Entry{
		Caller: "bridge", CallerName: "Bridge", Action: "prune", Outcome: Done,
		Summary: fmt.Sprintf("Delete the entries up to number %d, since the settings keep activity for %d days", last, days),
	})
	if err != nil {
		return err
	}
	return k.inSteps(ctx, func(ctx context.Context, db *store.DB) (bool, error) {
		// An owner who changes their mind keeps what is left.
		if k.keptDays() != days {
			return false, nil
		}
		return deleteMore(ctx, db, last)
	})
}

// keptDays is Forever while the settings file is faulty.
func (k *keeper) keptDays() settings.Days {
	settings, _ := k.settings.Load()
	return settings.ActivityDays
}

// deleteMore deletes the next few closed entries up to an id, and reports whether there were any.
func deleteMore(ctx context.Context, db *store.DB, last int64) (bool, error) {
	const batch = "(SELECT id FROM audit WHERE id <= ?1 AND NOT " + isOpen + " ORDER BY id LIMIT ?2)"
	var to int64
	if err := db.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM "+batch, last, pruneBatch).Scan(&to); err != nil || to == 0 {
		return false, err
	}
	return true, change(ctx, db, []any{to, pruneBatch}, "DELETE FROM audit_index WHERE rowid IN "+batch, "DELETE FROM audit WHERE id IN "+batch)
}
