package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Explain gives a failure of the database its cause and the next step. Any other error is returned as it is.
func (db *DB) Explain(err error) error {
	failure, fromSQLite := errors.AsType[*sqlite.Error](err)
	var code int
	if fromSQLite {
		code = failure.Code()
	}
	// The low byte of a code is its class.
	switch class := code & 0xff; {
	case class == codes.SQLITE_CORRUPT, class == codes.SQLITE_NOTADB:
		return db.damaged(err)
	case class == codes.SQLITE_FULL, code == codes.SQLITE_IOERR_SHMSIZE, errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("the disk is full (%w); free some space on the disk that holds %s", err, filepath.Dir(db.path))
	case fromSQLite:
		return fmt.Errorf(`%w; check that %s can be written, and run "bridge doctor"`, err, db.path)
	}
	return err
}

// Check reads the whole database, and reports the first damage that it finds.
func (db *DB) Check() error {
	var result string
	if err := db.Reader.QueryRow("PRAGMA quick_check(1)").Scan(&result); err != nil || result == "ok" {
		return db.Explain(err)
	}
	return db.damaged(errors.New("a page does not hold what it should"))
}

func (db *DB) damaged(cause error) error {
	return fmt.Errorf("%s is damaged (%w); quit Bridge, move that file and any %s-wal to another folder, "+
		"and start Bridge again, afresh or with a backup in its place", db.path, cause, filepath.Base(db.path))
}

// hasOrphanedWAL reports a write-ahead log with no database. SQLite would delete it, with all that it holds.
func (db *DB) hasOrphanedWAL() bool {
	filled := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	}
	return filled(db.path+"-wal") && !filled(db.path)
}

// SetLastEntry keeps the id of the newest audit entry outside the database, so that a later start can detect lost writes.
func (db *DB) SetLastEntry(n int64) { _, _ = db.lastEntry.WriteAt(fmt.Appendf(nil, "%19d\n", n), 0) }

// LastEntry returns that id, or 0.
func (db *DB) LastEntry() (n int64) {
	content, _ := os.ReadFile(db.lastEntry.Name())
	_, _ = fmt.Sscan(string(content), &n)
	return n
}
