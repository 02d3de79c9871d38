package audit

import (
	"context"
	"fmt"
	"time"

	"bridge/internal/settings"
)

const pruneBatch = 200

// countDay records today as a day on which Bridge ran. Entries age by these days, so a jump of the clock ages them by one at most.
func (m maintainer) countDay(ctx context.Context, now time.Time) error {
	_, err := m.db.ExecContext(ctx, "INSERT OR IGNORE INTO audit_days (day, newest) SELECT ?, coalesce(max(id), 0) FROM audit",
		now.Unix()/int64(24*time.Hour/time.Second))
	return err
}

// prune deletes the closed entries that are older than the settings allow. A faulty settings file deletes nothing.
func (m maintainer) prune(ctx context.Context) error {
	current, _ := m.settings.Load()
	days := current.ActivityDays
	if days == settings.Forever {
		return nil
	}
	var last int64
	err := m.db.QueryRowContext(ctx, `SELECT coalesce((SELECT id FROM audit
		WHERE id <= (SELECT newest FROM audit_days ORDER BY position DESC LIMIT 1 OFFSET ?) AND NOT `+isOpen+` ORDER BY id DESC LIMIT 1), 0)`,
		int(days)+1).Scan(&last)
	if err != nil || last == 0 {
		return err
	}
	// This entry also keeps the table from running empty, which would start its ids again.
	err = Append(m.db, &Entry{
		Caller: "bridge", CallerName: "Bridge", Action: "prune", Outcome: Done,
		Summary: fmt.Sprintf("Delete the entries up to number %d, since the settings keep activity for %d days", last, days),
	})
	if err != nil {
		return err
	}
	return m.inBatches(ctx, func(ctx context.Context) (bool, error) {
		const batch = "(SELECT id FROM audit WHERE id <= ?1 AND NOT " + isOpen + " ORDER BY id LIMIT ?2)"
		var to int64
		err := m.db.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM "+batch, last, pruneBatch).Scan(&to)
		// If the owner changes the setting meanwhile, the rest is kept.
		if now, _ := m.settings.Load(); err != nil || to == 0 || now.ActivityDays != days {
			return false, err
		}
		return true, m.transact(ctx, []any{to, pruneBatch}, "DELETE FROM audit_index WHERE rowid IN "+batch, "DELETE FROM audit WHERE id IN "+batch)
	})
}
