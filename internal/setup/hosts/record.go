package hosts

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bridge/internal/store"
)

// registration records a choice of the person's. Browsers can share a place, and a profile can lie
// anywhere, so the manifests alone would not tell. Each has a file of its own, which needs no lock.
type registration struct {
	Target
	Places []string `json:"places"`
}

func recordDir(home store.Home) string { return home.Path("browsers") }

func (r registration) path(home store.Home) string {
	sum := sha256.Sum256([]byte(r.Browser + "\x00" + r.Profile))
	return filepath.Join(recordDir(home), fmt.Sprintf("%x.json", sum[:8]))
}

// sameTarget lets a user-data folder be named with or without its browser.
func (r registration) sameTarget(target Target) bool {
	return r.Target == target || target.Profile != "" && r.Profile == target.Profile
}

func loadRegistrations(home store.Home) ([]registration, error) {
	files, err := os.ReadDir(recordDir(home))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []registration
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		path := filepath.Join(recordDir(home), file.Name())
		var r registration
		if err := readJSON(path, &r); err != nil {
			return nil, fmt.Errorf(`%s: %w; delete it and run "bridge browser register" again`, path, err)
		}
		all = append(all, r)
	}
	return all, nil
}

func readJSON(path string, value any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, value)
}

func writeJSON(path string, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return store.WriteFile(path, append(content, '\n'))
}
