package audit

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	maintainEvery = time.Minute
	// The pause between two batches lets others use the database. It is longer while entries are being added.
	idlePause, busyPause = 5 * time.Millisecond, 500 * time.Millisecond

	markBatch = 5000
)

// maintainer does the work on the record that no action should wait for.
type maintainer struct {
	db       *store.DB
	settings *settings.File
}

// Maintain applies the retention setting, and keeps searches and the next start quick, until ctx ends.
func Maintain(ctx context.Context, db *store.DB, file *settings.File) {
	for failing := false; ctx.Err() == nil; timing.Sleep(ctx, maintainEvery) {
		err := maintainer{db, file}.run(ctx, time.Now())
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("the audit record was not indexed or pruned; Bridge keeps trying", "error", err)
		}
		failing = err != nil
	}
}

func (m maintainer) run(ctx context.Context, now time.Time) error {
	if err := m.countDay(ctx, now); err != nil {
		return err
	}
	return errors.Join(m.inBatches(ctx, m.markClosed), m.prune(ctx), m.inBatches(ctx, m.index))
}

// inBatches calls batch until it finds nothing to do. Actions write through the same connection, so it pauses in between.
func (m maintainer) inBatches(ctx context.Context, batch func(context.Context) (more bool, err error)) error {
	for seen := int64(0); ; {
		newest, err := newestID(ctx, m.db)
		if err != nil {
			return err
		}
		if more, err := batch(ctx); err != nil || !more {
			return err
		}
		pause := idlePause
		if seen != 0 && newest != seen {
			pause = busyPause
		}
		if seen = newest; !timing.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

func newestID(ctx context.Context, db *store.DB) (id int64, err error) {
	err = db.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM audit").Scan(&id)
	return id, err
}

// markClosed raises the id below which no entry is open, so that the next start has few entries to look at.
func (m maintainer) markClosed(ctx context.Context) (bool, error) {
	result, err := m.db.ExecContext(ctx, `WITH
		batch AS (SELECT id, outcome FROM audit WHERE id > (SELECT id FROM audit_settled) ORDER BY id LIMIT ?),
		next AS (SELECT coalesce(min(id) FILTER (WHERE `+isOpen+`) - 1, max(id)) AS id FROM batch)
		UPDATE audit_settled SET id = next.id FROM next WHERE next.id > audit_settled.id`, markBatch)
	if err != nil {
		return false, err
	}
	moved, err := result.RowsAffected()
	return moved > 0, err
}

// transact runs statements, which share their arguments, as one transaction.
func (m maintainer) transact(ctx context.Context, args []any, statements ...string) error {
	tx, err := m.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, statement := range statements {
		if _, err := tx.Exec(statement, args...); err != nil {
			return err
		}
	}
	return tx.Commit()
}
