// Package audit keeps the record: who asked for what, who allowed it and where, and how it ended.
package audit

import (
	"cmp"
	"database/sql"
	"fmt"
	"time"

	"bridge/internal/store"
)

// Outcome is how far an entry has got.
type Outcome string

// The outcomes. Waiting and Running are open; the rest are final.
const (
	Waiting Outcome = "waiting"
	Running Outcome = "running"
	Done    Outcome = "done"
	Failed  Outcome = "failed"
	Denied  Outcome = "denied"
	Refused Outcome = "refused"
	Unknown Outcome = "unknown"
)

// Entry is one line of the record. It holds no secret and no page text beyond a control's name.
type Entry struct {
	ID         int64     `json:"id"`
	Time       time.Time `json:"time"`
	Caller     string    `json:"caller"`
	CallerName string    `json:"callerName"`
	Action     string    `json:"action"`
	Target     string    `json:"target,omitempty"`
	Summary    string    `json:"summary"`
	// Consent says who decided, and where: "allowed by the owner in the dialog".
	Consent    string  `json:"consent,omitempty"`
	Outcome    Outcome `json:"outcome"`
	Reason     string  `json:"reason,omitempty"`
	DurationMS int64   `json:"durationMs"`
}

// Headline says what the entry is about. A call that was refused early has a reason but no summary.
func (e *Entry) Headline() string { return cmp.Or(e.Summary, e.Reason) }

// Log is the record as the service writes it.
type Log struct {
	// Interrupted holds the action and target of each entry that was running when the service before this one died.
	Interrupted []Entry

	db             *store.DB
	insert, update *sql.Stmt
}

const insertion = `INSERT INTO audit
	(time, caller, caller_name, action, target, summary, consent, outcome, reason, duration_ms) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`

// Open returns the record of a service that is starting, and closes the entries that a crash left open.
func Open(db *store.DB) (log *Log, err error) {
	log = &Log{db: db}
	if log.insert, err = db.Prepare(insertion); err == nil {
		log.update, err = db.Prepare("UPDATE audit SET consent = ?, outcome = ?, reason = ?, duration_ms = ? WHERE id = ?")
	}
	if err == nil {
		err = log.closeInterrupted()
	}
	if err != nil {
		return nil, unwritable(db, err)
	}
	return log, log.recordGap()
}

// Write adds a new entry and sets its ID, or stores the progress of one that it added before.
func (l *Log) Write(e *Entry) error {
	if e.ID != 0 {
		_, err := l.update.Exec(e.Consent, string(e.Outcome), e.Reason, e.DurationMS, e.ID)
		return unwritable(l.db, err)
	}
	err := add(e, l.insert.Exec)
	if err == nil {
		l.db.SetLastEntry(e.ID)
	}
	return unwritable(l.db, err)
}

// Append adds one finished entry. Any process may call it, whether or not a service runs.
func Append(db *store.DB, e *Entry) error {
	return unwritable(db, add(e, func(values ...any) (sql.Result, error) { return db.Exec(insertion, values...) }))
}

func add(e *Entry, insert func(...any) (sql.Result, error)) error {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	result, err := insert(e.Time.UnixMilli(), e.Caller, e.CallerName, e.Action, e.Target, e.Summary, e.Consent, string(e.Outcome), e.Reason, e.DurationMS)
	if err == nil {
		e.ID, err = result.LastInsertId()
	}
	return err
}

func unwritable(db *store.DB, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("Bridge cannot write its audit record, so it refuses to act: %w", db.Explain(err))
}
