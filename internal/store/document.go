package store

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"bridge/internal/textfile"
)

// Document is a small JSON value, which is T's zero value until it is first written.
type Document[T any] struct {
	db         *DB
	name, path string
	writing    sync.Mutex
}

// NewDocument names a value in the database or, if path is not empty, in that file.
func NewDocument[T any](db *DB, name, path string) *Document[T] {
	return &Document[T]{db: db, name: name, path: path}
}

// Read returns the value as it is now.
func (d *Document[T]) Read() (value T, err error) {
	var content []byte
	if d.path != "" {
		content, err = textfile.ReadFile(d.path)
	} else {
		err = d.db.QueryRow("SELECT content FROM documents WHERE name = ?", d.name).Scan(&content)
	}
	if err == nil && len(bytes.TrimSpace(content)) > 0 {
		err = json.Unmarshal(content, &value)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, sql.ErrNoRows) {
		return value, fmt.Errorf("read %s: %w", cmp.Or(d.path, "the saved "+d.name), err)
	}
	return value, nil
}

// Update changes the value and stores it.
func (d *Document[T]) Update(change func(*T)) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	value, err := d.Read()
	if err != nil {
		return err
	}
	change(&value)
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if d.path != "" {
		return WriteFile(d.path, content)
	}
	_, err = d.db.Exec("REPLACE INTO documents (name, content) VALUES (?, ?)", d.name, string(content))
	return err
}

// UpdateEntry changes one entry of a document that is a map.
func UpdateEntry[V any](d *Document[map[string]V], key string, change func(*V)) error {
	return d.Update(func(entries *map[string]V) {
		if *entries == nil {
			*entries = map[string]V{}
		}
		entry := (*entries)[key]
		change(&entry)
		(*entries)[key] = entry
	})
}
