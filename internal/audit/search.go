package audit

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"bridge/internal/store"
)

const longestSearch = 500

// Query selects entries, newest first.
type Query struct {
	// Text holds words that must all occur in an entry, in any letter case.
	Text string `json:"text,omitempty"`
	// Before, if set, continues a listing below that entry id.
	Before int64 `json:"before,omitempty"`
	// Limit is 100 if unset.
	Limit int `json:"limit,omitempty"`
}

// Search reads the record. It needs no running service, and never holds up a write.
func Search(ctx context.Context, db *store.DB, query Query) ([]Entry, error) {
	if utf8.RuneCountInString(query.Text) > longestSearch {
		return nil, fmt.Errorf("the search is longer than %d characters; use fewer words", longestSearch)
	}
	words := strings.FieldsFunc(query.Text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	s := search{words: words, limit: cmp.Or(max(query.Limit, 0), 100), found: []Entry{}}
	before, trigrams := cmp.Or(query.Before, math.MaxInt64), indexQuery(words)
	var indexed int64
	if trigrams != "" {
		if err := db.Reader.QueryRowContext(ctx, "SELECT id FROM audit_indexed").Scan(&indexed); err != nil {
			return nil, db.Explain(err)
		}
	}
	err := s.collect(ctx, db.Reader, "audit WHERE id > ? AND id < ?", "id", indexed, before)
	if err == nil && indexed > 0 && len(s.found) < s.limit {
		err = s.collect(ctx, db.Reader, "audit_index CROSS JOIN audit ON id = audit_index.rowid WHERE audit_index MATCH ? AND audit_index.rowid < ?",
			"audit_index.rowid", trigrams, min(before, indexed+1))
	}
	return s.found, db.Explain(err)
}

type search struct {
	words []string
	limit int
	found []Entry
}

// collect adds the entries of a source that hold all the words.
func (s *search) collect(ctx context.Context, db *sql.DB, source, order string, args ...any) error {
	var statement strings.Builder
	statement.WriteString("SELECT id, time, caller, caller_name, action, target, summary, consent, outcome, reason, duration_ms FROM " + source)
	for _, word := range s.words {
		operator, pattern := patternFor(word)
		statement.WriteString(" AND " + searchable + operator)
		args = append(args, pattern)
	}
	rows, err := db.QueryContext(ctx, statement.String()+" ORDER BY "+order+" DESC LIMIT ?", append(args, s.limit-len(s.found))...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var e Entry
		var millis int64
		if err := rows.Scan(&e.ID, &millis, &e.Caller, &e.CallerName, &e.Action, &e.Target, &e.Summary, &e.Consent, &e.Outcome, &e.Reason, &e.DurationMS); err != nil {
			return err
		}
		e.Time = time.UnixMilli(millis)
		s.found = append(s.found, e)
	}
	return rows.Err()
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// patternFor matches a word in any letter case. LIKE is quicker, but knows the cases of ASCII alone.
func patternFor(word string) (operator, pattern string) {
	if !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r }) {
		return ` LIKE ? ESCAPE '\'`, "%" + likeEscaper.Replace(word) + "%"
	}
	var glob strings.Builder
	for _, letter := range word {
		cases := string(letter)
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			cases += string(other)
		}
		if letter != '^' {
			cases = "[" + cases + "]"
		}
		glob.WriteString(cases)
	}
	return " GLOB ?", "*" + glob.String() + "*"
}
