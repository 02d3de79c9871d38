// Package clients adds Bridge to the user settings of MCP clients, and takes it out again.
// It edits Bridge's own entry and leaves every other byte of the file as it is.
package clients

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"reflect"

	"bridge/internal/platform"
	"bridge/internal/store"
)

// ErrNotAdded reports a client whose settings hold no entry to remove.
var ErrNotAdded = errors.New("Bridge is not in its settings, so there is nothing to remove")

// Client is an MCP client that Bridge can set up.
type Client struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
	// Added is true when its settings would start this Bridge.
	Added bool `json:"added"`
	// Problem says why its settings cannot be read, or why this Bridge's entry there would fail.
	Problem string `json:"problem,omitempty"`
}

// Known lists the clients, and whether each has the Bridge of home.
func Known(home store.Home) []Client {
	known := make([]Client, len(products))
	for i, p := range products {
		added, err := p.added(home)
		known[i] = Client{ID: p.id, Name: p.name, Installed: p.installed(), Added: added}
		if err != nil {
			known[i].Problem = err.Error()
		}
	}
	return known
}

func (p product) added(home store.Home) (bool, error) {
	file, err := p.settings()
	if err != nil {
		return false, err
	}
	l := p.shape.read(file.entry)
	if !l.startsBridge() || !home.Is(l.folder()) {
		return false, nil
	}
	if _, err := exec.LookPath(l.program); err != nil {
		return false, fmt.Errorf("its entry starts %s, which is missing", l.program)
	}
	if l.key == "" {
		return true, nil
	}
	err = store.With(home, func(db *store.DB) error {
		_, err := db.ClientByKey(l.key)
		return err
	})
	if errors.Is(err, store.ErrUnknownClientKey) {
		err = errors.New("its entry holds a key that this Bridge does not know")
	}
	return err == nil, err
}

// Add puts Bridge into a client's user settings, with a key of the client's own, and returns the
// file's path. A key that is still valid is kept, and with it the client's grants.
func Add(home store.Home, id string) (configPath string, err error) {
	p, file, err := openOwn(home, id)
	if err != nil {
		return "", err
	}
	program, err := platform.Program(platform.CommandLine)
	if err != nil {
		return "", err
	}
	return file.path, store.With(home, func(db *store.DB) error {
		key := p.shape.read(file.entry).key
		_, err := db.ClientByKey(key)
		issue := errors.Is(err, store.ErrUnknownClientKey)
		if issue {
			key, err = db.IssueClientKey(p.name)
		}
		if err != nil {
			return fmt.Errorf(`issue a key for %s: %w; run "bridge doctor"`, p.name, err)
		}
		if updated := p.shape.write(file.entry, launch{program, home, key}); !reflect.DeepEqual(updated, file.entry) {
			err = file.save(updated)
		}
		if err != nil && issue {
			_ = db.WithdrawClientKey(key)
		}
		return err
	})
}

// Remove takes Bridge out of a client's user settings, and withdraws the client's key.
// revoke is given the id under which the gate knows the client, to end its grants and jobs.
func Remove(home store.Home, id string, revoke func(client string) error) error {
	p, file, err := openOwn(home, id)
	if err != nil {
		return err
	}
	if file.entry == nil {
		return fmt.Errorf("%s: %w", p.name, ErrNotAdded)
	}
	if err := file.save(nil); err != nil {
		return err
	}
	return store.With(home, func(db *store.DB) error {
		key := p.shape.read(file.entry).key
		client, err := db.ClientByKey(key)
		if errors.Is(err, store.ErrUnknownClientKey) {
			return nil
		} else if err != nil {
			return err
		}
		return errors.Join(revoke(client.ID), db.WithdrawClientKey(key))
	})
}

// RemoveAll takes the Bridge of home out of every client that would start it, even if that would fail.
func RemoveAll(home store.Home, revoke func(client string) error) (err error) {
	for _, p := range products {
		if file, unread := p.settings(); unread == nil {
			if l := p.shape.read(file.entry); l.startsBridge() && home.Is(l.folder()) {
				err = errors.Join(err, Remove(home, p.id, revoke))
			}
		}
	}
	return err
}

// Snippet is the entry to paste into any other client. It has no key, so that client's grants end with its connection.
func Snippet(home store.Home) string {
	program, _ := platform.Program(platform.CommandLine)
	server := shape{env: "env"}.write(nil, launch{program: cmp.Or(program, platform.CommandLine), home: home})
	text, _ := json.MarshalIndent(entry{"mcpServers": entry{entryName: server}}, "", "  ")
	return string(text)
}

// openOwn opens a client's settings, unless the entry there is somebody else's.
func openOwn(home store.Home, id string) (product, *settingsFile, error) {
	p, err := findProduct(id)
	if err != nil {
		return p, nil, err
	}
	file, err := p.settings()
	if err != nil || file.entry == nil {
		return p, file, err
	}
	switch l := p.shape.read(file.entry); {
	case !l.startsBridge():
		err = fmt.Errorf("%s has another server named %q, which was left as it is; rename that one first", file.path, entryName)
	case !home.Is(l.folder()) && store.Exists(string(l.folder())):
		err = fmt.Errorf(`%s uses another Bridge, whose folder is %s; run "bridge mcp setup %s --remove" with %s set to that folder first`,
			p.name, l.folder(), p.id, store.HomeVariable)
	}
	return p, file, err
}
