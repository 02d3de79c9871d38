//go:build apps && linux

package apps

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"bridge/internal/e2e/rig"
)

// data is what a user keeps in an app: records by name, such as "label 3" or "file notes.md".
type data map[string]record

type record map[string]string

// exclusions say why something is not the user's data. A key is a regular expression for the whole of a record's
// name, or of "name.field".
type exclusions map[string]string

func (e exclusions) pattern() *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(slices.Collect(maps.Keys(e)), "|") + `)$`)
}

func (d data) without(excluded *regexp.Regexp) data {
	for name, fields := range d {
		if excluded.MatchString(name) {
			delete(d, name)
			continue
		}
		maps.DeleteFunc(fields, func(field, _ string) bool { return excluded.MatchString(name + "." + field) })
	}
	return d
}

// changesSince has a line for each record that differs.
func (d data) changesSince(before data) []string {
	var lines []string
	for name, now := range d {
		if old, found := before[name]; !found {
			lines = append(lines, "added "+name+now.changesSince(nil))
		} else if !maps.Equal(old, now) {
			lines = append(lines, "changed "+name+now.changesSince(old))
		}
	}
	for name := range before {
		if _, found := d[name]; !found {
			lines = append(lines, "removed "+name)
		}
	}
	slices.Sort(lines)
	return lines
}

func (r record) changesSince(old record) string {
	text := ""
	for _, field := range slices.Sorted(maps.Keys(r)) {
		was, now := []rune(old[field]), []rune(r[field])
		same := 0
		for same < min(len(was), len(now)) && was[same] == now[same] {
			same++
		}
		// A long value is shown from just before its first difference.
		from := max(0, same-20)
		if old == nil && len(now) > 0 {
			text += fmt.Sprintf(" %s=%.40q", field, string(now))
		} else if !slices.Equal(was, now) {
			text += fmt.Sprintf(" %s: %.60q -> %.60q", field, string(was[from:]), string(now[from:]))
		}
	}
	return text
}

// addFiles adds what is under root. A file that goes while it is read is left out.
func (d data) addFiles(root string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			d["folder "+path] = record{}
		} else if content, err := os.ReadFile(filepath.Join(root, path)); err == nil {
			d["file "+path] = record{"size": fmt.Sprint(len(content)), "sum": fmt.Sprintf("%.6x", sha256.Sum256(content))}
		}
		return nil
	})
}

func openSQLite(t *testing.T, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", "file:"+path+"?mode=ro&_pragma=busy_timeout(30000)")
	rig.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func query(t *testing.T, db *sql.DB, statement string) []record {
	t.Helper()
	rows, err := db.Query(statement)
	rig.Must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	rig.Must(t, err)
	var records []record
	for rows.Next() {
		values := make([]any, len(columns))
		for i := range values {
			values[i] = new(sql.NullString)
		}
		rig.Must(t, rows.Scan(values...))
		fields := record{}
		for i, column := range columns {
			fields[column] = values[i].(*sql.NullString).String
		}
		records = append(records, fields)
	}
	rig.Must(t, rows.Err())
	return records
}
