package audit

import (
	"fmt"
	"log/slog"
)

// settle closes what the service before left open: what waited did not run, and what ran may have.
func (l *Log) settle() error {
	rows, err := l.db.Query(`UPDATE audit SET reason = 'Bridge stopped before this finished',
		outcome = iif(outcome = 'waiting', 'denied', 'unknown')
		WHERE id > (SELECT id FROM audit_settled) AND outcome IN ('waiting', 'running') RETURNING action, target, outcome`)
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

// noteLoss says so if the record ends earlier than it did. SQLite drops the damaged part of its log in silence.
func (l *Log) noteLoss() error {
	var newest int64
	if err := l.db.QueryRow("SELECT coalesce(max(id), 0) FROM audit").Scan(&newest); err != nil {
		return unwritable(l.db, err)
	}
	lost := l.db.Tally() - newest
	if lost <= 0 {
		return nil
	}
	loss := Entry{
		Caller: "bridge", CallerName: "Bridge", Action: "record_gap", Outcome: Unknown,
		Summary: fmt.Sprintf("The record has lost its latest entries (%d)", lost),
		Reason:  `the database was damaged or replaced, or the power failed; check "bridge grants" and what agents last worked on`,
	}
	slog.Warn(loss.Summary + ": " + loss.Reason)
	return l.Write(&loss)
}
