package store

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
)

// ClientKeyVariable names the environment variable in which an MCP client hands "bridge mcp" its key.
const ClientKeyVariable = "BRIDGE_CLIENT_KEY"

// ErrUnknownClientKey reports a key that this state folder never issued, or has withdrawn.
var ErrUnknownClientKey = errors.New(`this client key is not known; run "bridge mcp setup CLIENT" again`)

// Client is an MCP client that was given a key, so that its grants outlast its connections.
type Client struct{ ID, Name string }

// IssueClientKey makes a key for a new client, which starts with no grants. Only a hash is stored.
func (db *DB) IssueClientKey(name string) (string, error) {
	key := "bridge_" + rand.Text()
	_, err := db.Exec("INSERT INTO clients VALUES (?, ?, ?)", "client-"+rand.Text()[:10], name, hashKey(key))
	return key, err
}

// ClientByKey returns the client that holds key, or ErrUnknownClientKey.
func (db *DB) ClientByKey(key string) (Client, error) {
	var client Client
	err := db.QueryRow("SELECT id, name FROM clients WHERE key_hash = ?", hashKey(key)).Scan(&client.ID, &client.Name)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrUnknownClientKey
	}
	return client, err
}

// ClientName returns the name of the client with that id, if there is one.
func (db *DB) ClientName(id string) (name string, found bool) {
	err := db.QueryRow("SELECT name FROM clients WHERE id = ?", id).Scan(&name)
	return name, err == nil
}

// WithdrawClientKey makes key useless.
func (db *DB) WithdrawClientKey(key string) error {
	_, err := db.Exec("DELETE FROM clients WHERE key_hash = ?", hashKey(key))
	return err
}

func hashKey(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}
