package audit

import (
	"context"
	"slices"
	"strings"

	"bridge/internal/store"
)

const (
	// searchable is the text of an entry that a search looks through.
	searchable = "concat_ws(' ', caller_name, action, target, summary, consent, outcome, reason)"
	isOpen     = "outcome IN ('waiting', 'running')"
	// anything is indexed in place of an open entry's text, which will still change. Every search looks at such entries.
	anything = "?!?"
	// gram is the length of the pieces that the index holds. It cannot find a shorter word.
	gram = 3

	indexBatch = 100
)

// indexMore adds the next few entries to the index, and reports whether there were any.
func indexMore(ctx context.Context, db *store.DB) (bool, error) {
	var from, to int64
	err := db.QueryRowContext(ctx, `SELECT id, (SELECT coalesce(max(id), 0) FROM (SELECT id FROM audit WHERE id > mark.id ORDER BY id LIMIT ?))
		FROM audit_indexed AS mark`, indexBatch).Scan(&from, &to)
	if err != nil || to == 0 {
		return false, err
	}
	return true, change(ctx, db, []any{from, to, anything},
		"INSERT INTO audit_index (rowid, text) SELECT id, iif("+isOpen+", ?3, "+searchable+") FROM audit WHERE id > ?1 AND id <= ?2",
		"UPDATE audit_indexed SET id = ?2")
}

// indexQuery matches the entries that hold every piece of the words. It is empty if no word is long enough.
func indexQuery(words []string) string {
	var pieces []string
	for _, word := range words {
		for letters := []rune(word); len(letters) >= gram; letters = letters[1:] {
			pieces = append(pieces, `"`+strings.ReplaceAll(string(letters[:gram]), `"`, `""`)+`"`)
		}
	}
	if len(pieces) == 0 {
		return ""
	}
	slices.Sort(pieces)
	return strings.Join(slices.Compact(pieces), " AND ") + ` OR "` + anything + `"`
}
