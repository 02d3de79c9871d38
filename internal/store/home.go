// Package store owns Bridge's state folder: its layout, the SQLite database and the secrets.
package store

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// HomeVariable names the environment variable that moves the state folder.
const HomeVariable = "BRIDGE_HOME"

// Home is the absolute path of a state folder.
type Home string

// ChooseHome returns the state folder that a flag names, or else BRIDGE_HOME, or else the default. It creates nothing.
// Programs that this process starts use the same folder.
func ChooseHome(dir string) (Home, error) {
	if dir = cmp.Or(dir, os.Getenv(HomeVariable)); dir == "" {
		return DefaultHome()
	}
	absolute, err := filepath.Abs(dir)
	if err == nil {
		err = os.Setenv(HomeVariable, absolute)
	}
	return Home(absolute), err
}

// DefaultHome is the state folder of a process that has no BRIDGE_HOME.
func DefaultHome() (Home, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("find Bridge's state folder: %w; set %s", err, HomeVariable)
	}
	return Home(filepath.Join(config, "bridge")), nil
}

// Create makes the folder if it is missing, and private to its owner.
func (h Home) Create() error {
	err := os.MkdirAll(string(h), 0o700)
	if err == nil {
		err = os.Chmod(string(h), 0o700)
	}
	if err != nil {
		return fmt.Errorf("create Bridge's state folder: %w; set %s to a folder that you own", err, HomeVariable)
	}
	return nil
}

// Path joins names to the folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// Is reports whether other is the same folder, even if a link gives it another name.
func (h Home) Is(other Home) bool {
	ours, _ := os.Stat(string(h))
	theirs, _ := os.Stat(string(other))
	return h == other || os.SameFile(ours, theirs)
}

// DatabasePath is where the database lives.
func (h Home) DatabasePath() string { return h.Path("bridge.db") }

// SettingsPath is where settings.toml lives.
func (h Home) SettingsPath() string { return h.Path("settings.toml") }

// ExtensionDir is where the unpacked extension lives.
func (h Home) ExtensionDir() string { return h.Path("extension") }

// FirefoxExtensionDir is where Firefox's build of it lives.
func (h Home) FirefoxExtensionDir() string { return h.Path("extension-firefox") }

// Holds reports whether a path, whose links are resolved, is the folder or lies in it.
// It compares files, not names, since names can differ in letter case.
func (h Home) Holds(path string) bool {
	home, err := os.Stat(string(h))
	if err != nil {
		return true
	}
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, home) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}
