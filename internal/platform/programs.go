package platform

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// The programs that other software is pointed at.
const (
	CommandLine = "bridge"
	BrowserHost = "bridge-browser-host"
	Tray        = "bridge-tray"
)

const hostFolder = "native-host"

func executableName(program string) string {
	if runtime.GOOS == "windows" {
		return program + ".exe"
	}
	return program
}

// Program returns the path of one of Bridge's programs, which are kept in one folder.
func Program(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("find %s: %w", name, err)
	}
	path := filepath.Join(filepath.Dir(self), executableName(name))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf(`find %s: %w; keep Bridge's programs in one folder, as "make build" does`, name, err)
	}
	return path, nil
}

// Packaged reports whether a program lies where a package, "make install" or the Applications folder keeps it,
// and so where an update will replace it. Any other folder may be a download or a checkout that is about to go.
func Packaged(program string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(program), "..", "share", "doc", "bridge", "copyright"))
	return err == nil || strings.HasSuffix(filepath.Dir(program), "/Applications/Bridge.app/Contents/MacOS")
}

// InstalledHost is where a state folder keeps its copy of the native host. A browser starts the
// host with no arguments of ours, so the copy's location is what tells it the folder.
func InstalledHost(home string) string {
	return filepath.Join(home, hostFolder, executableName(BrowserHost))
}

// HomeOfHost is the inverse of InstalledHost. It reports false for a host that lies elsewhere.
func HomeOfHost(path string) (string, bool) {
	folder := filepath.Dir(path)
	return filepath.Dir(folder), filepath.Base(folder) == hostFolder
}
