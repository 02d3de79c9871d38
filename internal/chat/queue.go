package chat

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"bridge/internal/store"
)

// keptKeys is how many handled messages are remembered. An older one that is delivered again counts as late, and so asks first.
const keptKeys = 10_000

// maxQueued is how many messages may wait their turn.
const maxQueued = 2000

// queue is a channel's messages, on disk.
type queue struct {
	db      *store.DB
	channel string
}

type entry struct {
	Message
	Received time.Time

	id int64
	// started is true of an entry whose run a crash or a shutdown cut short.
	started bool
}

// add notes a message's key, and with keep also queues it. It reports whether the key is new.
func (q queue) add(message Message, keep bool) (fresh bool, err error) {
	var content any
	if keep {
		if content, err = json.Marshal(entry{Message: message, Received: time.Now()}); err != nil {
			return false, err
		}
	}
	added, err := q.db.ExecDurably("INSERT OR IGNORE INTO chat_messages (channel, key, content) VALUES (?, ?, ?)", q.channel, message.Key, content)
	return added > 0, err
}

// full ignores a database error, which add then reports.
func (q queue) full() bool {
	var count int
	_ = q.db.QueryRow("SELECT count(*) FROM chat_messages INDEXED BY chat_queue WHERE channel = ? AND content IS NOT NULL", q.channel).Scan(&count)
	return count >= maxQueued
}

// take returns the oldest entry, or nil, and marks it as started.
func (q queue) take(ctx context.Context) (*entry, error) {
	var next entry
	var content []byte
	err := q.db.QueryRowContext(ctx, "SELECT id, started, content FROM chat_messages INDEXED BY chat_queue WHERE channel = ? AND content IS NOT NULL ORDER BY id LIMIT 1", q.channel).
		Scan(&next.id, &next.started, &content)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, &next); err != nil {
		return nil, errors.Join(err, q.finish(&next))
	}
	_, err = q.db.ExecDurably("UPDATE chat_messages SET started = 1 WHERE id = ?", next.id)
	return &next, err
}

func (q queue) finish(done *entry) error {
	_, err := q.db.Exec("UPDATE chat_messages SET content = NULL WHERE id = ?", done.id)
	if err == nil {
		_, err = q.db.Exec("DELETE FROM chat_messages WHERE id <= ? AND content IS NULL", done.id-keptKeys)
	}
	return err
}

// clear drops what waits.
func (q queue) clear() error {
	_, err := q.db.Exec("UPDATE chat_messages SET content = NULL WHERE channel = ? AND content IS NOT NULL AND NOT started", q.channel)
	return err
}

// Forget drops what a channel that is turned off had left to do or to report.
func Forget(db *store.DB, channel string) error {
	_, err := db.Exec("UPDATE chat_messages SET content = NULL WHERE channel = ?", channel)
	return errors.Join(err, presenceOf(db, channel).Update(func(p *presence) { *p = presence{} }))
}
