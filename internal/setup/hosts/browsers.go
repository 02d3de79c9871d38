package hosts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bridge/internal/store"
)

// Browser is a browser that the host can be registered with.
type Browser struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
}

// brand says where one browser keeps its things.
type brand struct {
	id, name string
	// commands start it from PATH.
	commands []string
	// linux, darwin and windows are its user-data folder, below the system's folder for those.
	linux, darwin, windows string
	// registry is the key below HKCU\Software where it looks for hosts on Windows.
	registry string
}

// The ids of the browsers outside Chromium's family. Each has its own build of the extension.
const (
	Firefox = "firefox"
	Safari  = "safari"
)

const chromeRegistry = `Google\Chrome`

var brands = []brand{
	{"chrome", "Chrome", []string{"google-chrome", "google-chrome-stable"}, "google-chrome", "Google/Chrome", "Google/Chrome/User Data", chromeRegistry},
	{"chromium", "Chromium", []string{"chromium", "chromium-browser"}, "chromium", "Chromium", "Chromium/User Data", "Chromium"},
	{"edge", "Edge", []string{"microsoft-edge", "microsoft-edge-stable"}, "microsoft-edge", "Microsoft Edge", "Microsoft/Edge/User Data", `Microsoft\Edge`},
	{"brave", "Brave", []string{"brave-browser", "brave"}, "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser/User Data", chromeRegistry},
	{"vivaldi", "Vivaldi", []string{"vivaldi", "vivaldi-stable"}, "vivaldi", "Vivaldi", "Vivaldi/User Data", chromeRegistry},
	{Firefox, "Firefox", []string{"firefox", "firefox-esr"}, "mozilla/firefox", "Firefox", "Mozilla/Firefox", "Mozilla"},
	{Safari, "Safari", nil, "", "", "", ""},
}

// Browsers lists the supported browsers.
func Browsers() []Browser {
	browsers := make([]Browser, 0, len(brands))
	for _, b := range brands {
		if b.id != Safari || b.installed() {
			browsers = append(browsers, Browser{ID: b.id, Name: b.name, Installed: b.installed()})
		}
	}
	return browsers
}

// ID returns the id of the browser that a person named.
func ID(name string) (string, error) {
	b, err := findBrand(name)
	return b.id, err
}

// Directions say how to load the extension into the browser with that id.
func Directions(browser string) string {
	switch browser {
	case Firefox:
		return `open about:debugging, choose "This Firefox" and "Load Temporary Add-on", and pick manifest.json in the folder that "bridge browser extension --browser firefox" prints`
	case Safari:
		return `run "make safari" in Bridge's source folder, run the app from Xcode, and turn Bridge on in Safari's settings`
	}
	return `open chrome://extensions, turn on Developer mode, choose "Load unpacked" and pick the folder that "bridge browser extension" prints`
}

func findBrand(name string) (brand, error) {
	var ids []string
	for _, b := range brands {
		if strings.EqualFold(name, b.id) {
			return b, nil
		}
		ids = append(ids, b.id)
	}
	return brand{}, fmt.Errorf("there is no browser %q; choose one of %s", name, strings.Join(ids, ", "))
}

func (b brand) installed() bool {
	if b.id == Safari {
		return runtime.GOOS == "darwin"
	}
	if dir, err := b.dataDir(runtime.GOOS); err == nil && isDataDir(dir) {
		return true
	}
	return slices.ContainsFunc(b.commands, func(command string) bool {
		_, err := exec.LookPath(command)
		return err == nil
	})
}

func (b brand) dataDir(system string) (string, error) {
	base, folder := os.UserConfigDir, b.linux
	switch system {
	case "darwin":
		folder = b.darwin
	case "windows":
		base, folder = os.UserCacheDir, b.windows
	}
	dir, err := base()
	if err != nil {
		return "", fmt.Errorf("find %s's folder: %w; name it with --profile", b.name, err)
	}
	return filepath.Join(dir, folder), nil
}

// isDataDir looks for a file that only a browser writes, as registering creates the folder itself.
func isDataDir(dir string) bool {
	return store.Exists(filepath.Join(dir, "Local State")) || store.Exists(filepath.Join(dir, "Profiles"))
}
