package audit

import (
	"context"
	"fmt"
	"log/slog"
)

// closeInterrupted closes the entries that the last service left open: a waiting one never ran, and a running one may have.
func (l *Log) closeInterrupted() error {
	rows, err := l.db.Query(`UPDATE audit SET reason = 'Bridge stopped before this finished',
		outcome = iif(outcome = 'waiting', 'denied', 'unknown')
		WHERE id > (SELECT id FROM audit_settled) AND ` + isOpen + ` RETURNING action, target, outcome`)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var e Entry
		if err := rows.Scan(&e.Action, &e.Target, &e.Outcome); err != nil {
			return err
		}
		if e.Outcome == Unknown {
			l.Interrupted = append(l.Interrupted, e)
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	_, err = l.db.Exec("UPDATE audit_settled SET id = (SELECT coalesce(max(id), 0) FROM audit)")
	return err
}

// recordGap adds an entry if the latest ones are gone. SQLite drops a damaged write-ahead log without an error.
func (l *Log) recordGap() error {
	newest, err := newestID(context.Background(), l.db)
	lost := l.db.LastEntry() - newest
	if err != nil || lost <= 0 {
		return unwritable(l.db, err)
	}
	loss := Entry{
		Caller: "bridge", CallerName: "Bridge", Action: "record_gap", Outcome: Unknown,
		Summary: fmt.Sprintf("The record has lost its latest entries (%d)", lost),
		Reason:  `the database was damaged or replaced, or the power failed; check "bridge grants" and what agents last worked on`,
	}
	slog.Warn(loss.Summary + ": " + loss.Reason)
	return l.Write(&loss)
}
