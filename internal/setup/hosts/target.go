package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"bridge/extension/identity"
	"bridge/internal/store"
)

// Target is what the host is registered with: a browser's usual user-data folder, or the one in Profile.
type Target struct {
	Browser string `json:"browser,omitempty"`
	Profile string `json:"profile,omitempty"`
}

// String names the target for people.
func (t Target) String() string {
	name := "the browser"
	if b, err := findBrand(t.Browser); err == nil {
		name = b.name
	}
	if t.Profile != "" {
		return name + " in " + t.Profile
	}
	return name
}

// Flags are the options of "bridge browser register" that choose this target.
func (t Target) Flags() string {
	switch {
	case t.Profile == "":
		return "--browser " + t.Browser
	case t.Browser == "":
		return "--profile '" + t.Profile + "'"
	}
	return "--browser " + t.Browser + " --profile '" + t.Profile + "'"
}

// HasOwnBuild reports whether the target is outside Chromium's family, and so loads another build of the extension.
func (t Target) HasOwnBuild() bool { return t.Browser == Firefox || t.Browser == Safari }

// DataDir returns the target's user-data folder.
func (t Target) DataDir() (string, error) { return t.dataDir(runtime.GOOS) }

func (t Target) dataDir(system string) (string, error) {
	if t.Profile != "" {
		return t.Profile, nil
	}
	b, err := findBrand(t.Browser)
	if err != nil {
		return "", err
	}
	return b.dataDir(system)
}

// canonical checks the target and gives it one spelling.
func (t Target) canonical() (Target, error) {
	if t == (Target{}) {
		return t, errors.New("no browser was chosen; name one with --browser or --profile")
	}
	if t.Browser != "" {
		b, err := findBrand(t.Browser)
		if err != nil {
			return t, err
		}
		t.Browser = b.id
	}
	if t.Profile == "" {
		return t, nil
	}
	if t.HasOwnBuild() {
		return t, fmt.Errorf("%s has one registration for all its profiles; leave out --profile", Target{Browser: t.Browser})
	}
	var err error
	if t.Profile, err = filepath.Abs(t.Profile); err != nil {
		return t, err
	}
	if parent := filepath.Dir(t.Profile); isDataDir(parent) && store.Exists(filepath.Join(t.Profile, "Preferences")) {
		return t, fmt.Errorf("%s is one profile inside a user-data folder, where the browser would not look; use --profile '%s'", t.Profile, parent)
	}
	return t, nil
}

// ownPlaces are those outside a user-data folder, by browser and system, below the person's home folder.
var ownPlaces = map[[2]string]string{
	{Firefox, "linux"}:  ".mozilla/native-messaging-hosts/" + identity.HostName + ".json",
	{Firefox, "darwin"}: "Library/Application Support/Mozilla/NativeMessagingHosts/" + identity.HostName + ".json",
	{Safari, "darwin"}:  "Library/Application Scripts/" + identity.SafariID + "/" + launcherName,
}

// places returns where the target looks for the host: manifest files, or on Windows a registry key.
func (t Target) places(system string) ([]string, error) {
	if t.Browser == Safari && system != "darwin" {
		return nil, errors.New("Safari needs macOS; choose another browser")
	}
	if system == "windows" {
		// Windows has no place per user-data folder, and every browser here falls back on Chrome's key.
		b, err := findBrand(cmp.Or(t.Browser, "chrome"))
		return []string{`Software\` + b.registry + `\NativeMessagingHosts\` + identity.HostName}, err
	}
	if place, own := ownPlaces[[2]string{t.Browser, system}]; own {
		user, err := os.UserHomeDir()
		return []string{filepath.Join(user, place)}, err
	}
	dir, err := t.dataDir(system)
	if err != nil {
		return nil, err
	}
	places := []string{filepath.Join(dir, "NativeMessagingHosts", identity.HostName+".json")}
	if system == "darwin" && t.Browser == "brave" {
		// Depending on its version, Brave on macOS reads its own folder or Chrome's.
		chrome, err := Target{Browser: "chrome"}.places(system)
		return append(places, chrome...), err
	}
	return places, nil
}
