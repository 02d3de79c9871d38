//go:build linux

package upgrade

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// openDatabase reads a file that nothing has open, and neither migrates nor touches it.
func openDatabase(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", "file:"+path+"?immutable=1")
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func schemaOf(t *testing.T, db *sql.DB) (version int) {
	must(t, db.QueryRow("PRAGMA user_version").Scan(&version))
	return version
}

func digestMigrations(t *testing.T, schema int) map[string]string {
	paths, err := filepath.Glob("../../store/migrations/*.sql")
	must(t, err)
	digests := map[string]string{}
	for _, path := range paths[:min(schema, len(paths))] {
		content, err := os.ReadFile(path)
		must(t, err)
		digests[filepath.Base(path)] = fmt.Sprintf("%x", sha256.Sum256(content))
	}
	return digests
}

func column(t *testing.T, db *sql.DB, query string, args ...any) (values []string) {
	t.Helper()
	rows, err := db.Query(query, args...)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		must(t, rows.Scan(&value))
		values = append(values, value)
	}
	must(t, rows.Err())
	return values
}

// compareTables wants rows in every table of a sample, and each of them as it was after the migrations.
func compareTables(t *testing.T, sample, migrated *sql.DB) {
	for _, table := range column(t, sample, "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'") {
		cells := column(t, sample, `SELECT 'quote("' || name || '")' FROM pragma_table_info(?)`, table)
		query := fmt.Sprintf("SELECT concat_ws(', ', %s) FROM %s ORDER BY 1", strings.Join(cells, ", "), table)
		before, after := column(t, sample, query), column(t, migrated, query)
		if len(before) == 0 {
			t.Errorf("the sample leaves out the table %s; have TestMakeSample use what fills it", table)
		} else if !slices.Equal(before, after) {
			t.Errorf("the table %s held\n%s\nand now holds\n%s", table, strings.Join(before, "\n"), strings.Join(after, "\n"))
		}
	}
}
