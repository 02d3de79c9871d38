package audit

import (
	"context"
	"log/slog"
	"time"

	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	tendEvery = time.Minute
	// breather lets other processes at the database between two steps.
	breather = 5 * time.Millisecond
	// giveWay replaces breather while entries are being added.
	giveWay = 500 * time.Millisecond

	settleBatch = 5000
)

// keeper does the work on the record that no action should wait for.
type keeper struct {
	db       *store.DB
	settings *settings.File
}

// step does a few milliseconds of a chore, and reports whether there may be more.
type step func(context.Context, *store.DB) (more bool, err error)

// Tend applies the retention setting, and keeps searches and the next start quick, until ctx ends.
func Tend(ctx context.Context, db *store.DB, settings *settings.File) {
	k := &keeper{db, settings}
	for failing := false; ; {
		err := k.tend(ctx, time.Now())
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("the audit record was not indexed or pruned; Bridge keeps trying", "error", err)
		}
		failing = err != nil
		if !timing.Sleep(ctx, tendEvery) {
			return
		}
	}
}

func (k *keeper) tend(ctx context.Context, now time.Time) error {
	if err := noteDay(ctx, k.db, now); err != nil {
		return err
	}
	if err := k.inSteps(ctx, settleMore); err != nil {
		return err
	}
	if err := k.prune(ctx); err != nil {
		return err
	}
	return k.inSteps(ctx, indexMore)
}

// inSteps does a chore to its end. Steps share the one connection that actions write through, so they give way to those.
func (k *keeper) inSteps(ctx context.Context, next step) error {
	for seen := int64(0); ; {
		var newest int64
		if err := k.db.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM audit").Scan(&newest); err != nil {
			return err
		}
		if more, err := next(ctx, k.db); err != nil || !more {
			return err
		}
		pause := breather
		if seen != 0 && newest != seen {
			pause = giveWay
		}
		seen = newest
		if !timing.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

// settleMore moves on the mark below which no entry is open, so that the next start has few entries to look at.
func settleMore(ctx context.Context, db *store.DB) (bool, error) {
	result, err := db.ExecContext(ctx, `WITH
		batch AS (SELECT id, outcome FROM audit WHERE id > (SELECT id FROM audit_settled) ORDER BY id LIMIT ?),
		next AS (SELECT coalesce(min(id) FILTER (WHERE `+isOpen+`) - 1, max(id)) AS id FROM batch)
		UPDATE audit_settled SET id = next.id FROM next WHERE next.id > audit_settled.id`, settleBatch)
	if err != nil {
		return false, err
	}
	moved, err := result.RowsAffected()
	return moved > 0, err
}

// change runs statements, which share their arguments, as one transaction.
func change(ctx context.Context, db *store.DB, args []any, statements ...string) error {
	tx, err := db.BeginTx(ctx, nil)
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
