package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
)

// Each file takes the schema one version on, in name order. A released file never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// DB is the state folder's database.
type DB struct {
	*sql.DB
	// Reader is for long queries, which must not hold up the one connection that writes.
	Reader *sql.DB

	path      string
	lastEntry *os.File
	closed    atomic.Bool
}

// Open opens the folder's database, creating or migrating it as needed.
func Open(home Home) (*DB, error) { return open(home, migrations) }

// With opens the database for the length of one piece of work.
func With(home Home, do func(*DB) error) error {
	db, err := Open(home)
	if err != nil {
		return err
	}
	return errors.Join(do(db), db.Close())
}

// HasDatabase reports whether anything was ever stored in the folder.
func (h Home) HasDatabase() bool {
	_, err := os.Stat(h.DatabasePath())
	return !errors.Is(err, fs.ErrNotExist)
}

func open(home Home, steps fs.FS) (*DB, error) {
	if err := home.Create(); err != nil {
		return nil, err
	}
	db := &DB{path: home.DatabasePath()}
	if db.hasOrphanedWAL() {
		return nil, db.damaged(errors.New("it is missing or empty, but its log is not"))
	}
	// SQLite gives its journal files the mode of the database, so make that private first.
	if file, err := os.OpenFile(db.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(db.path)}).EscapedPath() + "?_pragma=busy_timeout(3000)"
	var err error
	if db.DB, err = sql.Open("sqlite", address+"&_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(normal)"); err != nil {
		return nil, err
	}
	if db.Reader, err = sql.Open("sqlite", address+"&_pragma=query_only(1)"); err != nil {
		return nil, err
	}
	// One connection queues writers in Go, which is far quicker than SQLite's sleep-and-retry.
	db.SetMaxOpenConns(1)
	db.Reader.SetMaxOpenConns(4)
	if db.lastEntry, err = os.OpenFile(db.path+".tally", os.O_CREATE|os.O_RDWR, 0o600); err == nil {
		err = migrate(db.DB, steps)
	}
	if err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("open the database: %w", db.Explain(err))
	}
	return db, nil
}

// Close closes every connection.
func (db *DB) Close() error {
	db.closed.Store(true)
	_ = db.lastEntry.Close()
	return errors.Join(db.Reader.Close(), db.DB.Close())
}

// Closed reports whether Close has been called.
func (db *DB) Closed() bool { return db.closed.Load() }

func migrate(db *sql.DB, steps fs.FS) error {
	names, err := fs.Glob(steps, "migrations/*.sql")
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var version int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(names) {
		return fmt.Errorf("a newer Bridge wrote it (schema %d, this build knows %d); update Bridge", version, len(names))
	}
	for _, name := range names[version:] {
		script, err := fs.ReadFile(steps, name)
		if err != nil {
			return err
		}
		version++
		if _, err := tx.Exec(fmt.Sprintf("%s\nPRAGMA user_version = %d", script, version)); err != nil {
			return fmt.Errorf("migrate to schema %d, which left the file unchanged: %w", version, err)
		}
	}
	return tx.Commit()
}
