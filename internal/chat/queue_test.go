package chat

import (
	"errors"
	"strings"
	"testing"

	"bridge/internal/gate"
	"bridge/internal/store"
)

func TestAFullQueueTakesNoMore(t *testing.T) {
	db, err := store.Open(store.Home(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, err = db.Exec(`WITH n(i) AS (VALUES (2) UNION ALL SELECT i + 1 FROM n WHERE i < ?)
INSERT INTO chat_messages (channel, key, content) SELECT 'test', i, CAST('{}' AS BLOB) FROM n`, maxQueued)
	c := New(Channel{ID: "test"}, nil, Backend{DB: db, Gate: &gate.Gate{}})
	for _, key := range []string{"last", "extra"} {
		err = errors.Join(err, c.receive(t.Context(), Message{Key: key, Text: "hello", Addressed: true}))
	}
	var queued string
	err = errors.Join(err, db.QueryRow("SELECT key FROM chat_messages WHERE content IS NOT NULL ORDER BY id DESC").Scan(&queued))
	if err != nil || queued != "last" || !strings.Contains(c.whyNotQueued(), "2000 messages wait") {
		t.Errorf("the newest in the queue is %q, %v; the refusal is %q", queued, err, c.whyNotQueued())
	}
}
