package audit

import (
	"context"
	"slices"
	"strings"
)

const (
	// searchable is the text of an entry that a search looks through.
	searchable = "concat_ws(' ', caller_name, action, target, summary, consent, outcome, reason)"
	isOpen     = "outcome IN ('waiting', 'running')"
	// wildcard is indexed in place of an open entry's text, which will still change. Every search looks at such entries.
	wildcard = "?!?"
	// The index holds trigrams, so it cannot find a shorter word.
	gram = 3

	indexBatch = 100
)

// index adds the next few entries to the index, and reports whether there were any.
func (m maintainer) index(ctx context.Context) (bool, error) {
	var from, to int64
	err := m.db.QueryRowContext(ctx, `SELECT id, (SELECT coalesce(max(id), 0) FROM (SELECT id FROM audit WHERE id > mark.id ORDER BY id LIMIT ?))
		FROM audit_indexed AS mark`, indexBatch).Scan(&from, &to)
	if err != nil || to == 0 {
		return false, err
	}
	return true, m.transact(ctx, []any{from, to, wildcard},
		"INSERT INTO audit_index (rowid, text) SELECT id, iif("+isOpen+", ?3, "+searchable+") FROM audit WHERE id > ?1 AND id <= ?2",
		"UPDATE audit_indexed SET id = ?2")
}

// indexQuery matches the entries that hold every trigram of the words. It is empty if no word is long enough.
func indexQuery(words []string) string {
	var trigrams []string
	for _, word := range words {
		for letters := []rune(word); len(letters) >= gram; letters = letters[1:] {
			trigrams = append(trigrams, `"`+strings.ReplaceAll(string(letters[:gram]), `"`, `""`)+`"`)
		}
	}
	if len(trigrams) == 0 {
		return ""
	}
	slices.Sort(trigrams)
	return strings.Join(slices.Compact(trigrams), " AND ") + ` OR "` + wildcard + `"`
}
