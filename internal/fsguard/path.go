package fsguard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"bridge/internal/gate"
	"bridge/internal/store"
)

const (
	longestPath = 4096
	mostLinks   = 40
	separator   = string(filepath.Separator)
)

// ErrSealed refuses a path that no consent opens.
var ErrSealed = errors.New("the path leads to Bridge's own state folder or secrets, which no agent may reach; use another path")

// Path is an absolute path as the caller named it, and where it leads.
// Until there is consent, the caller is told nothing of Real.
type Path struct{ Named, Real string }

// Find follows a path. A relative one starts at the home folder.
// It fails only for reasons that say nothing of which files exist.
func Find(path string) (Path, error) {
	if err := Check(path); err != nil {
		return Path{}, err
	}
	named := Absolute(Expand(path), Expand("~"))
	return Path{named, Resolve(named)}, nil
}

// Locate is Find for a path that an agent wants to reach. It refuses the state folder,
// and a process's environment and memory, which can hold the owner key.
func Locate(state store.Home, path string) (Path, error) {
	at, err := Find(path)
	name := filepath.Base(at.Real)
	if err == nil && (strings.HasPrefix(at.Real, "/proc/") && (name == "environ" || name == "mem") || state.Holds(at.Real)) {
		err = ErrSealed
	}
	return at, err
}

// Check refuses a path that must not even be looked up.
func Check(path string) error {
	switch {
	case len(path) > longestPath || strings.ContainsRune(path, 0):
		return gate.BadInput("a path has at most 4,096 bytes, and no NUL character")
	case isNetworkPath(path):
		return gate.BadInput("network and device paths are not supported; use a drive letter")
	}
	return nil
}

// isNetworkPath finds the paths on Windows at which a mere look sends the person's credentials to another computer.
func isNetworkPath(path string) bool {
	return runtime.GOOS == "windows" && len(filepath.VolumeName(path)) > len("C:")
}

// Expand puts the home folder in place of a leading "~".
func Expand(path string) string {
	if path == "~" || len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		if user, err := os.UserHomeDir(); err == nil {
			return filepath.Join(user, path[1:])
		}
	}
	return path
}

// Absolute returns a clean absolute path. A relative one starts at from.
func Absolute(path, from string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(from, path)
}

// Resolve follows every link in an absolute path, even if the path or a link's target does not exist yet.
func Resolve(path string) string {
	links := mostLinks
	var follow func(string) string
	follow = func(path string) string {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
		if filepath.Dir(path) == path {
			return path
		}
		parent := follow(filepath.Dir(path))
		path = filepath.Join(parent, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil || links == 0 {
			return path
		}
		links--
		return follow(Absolute(target, parent))
	}
	return follow(path)
}

// below returns the way from a folder down to a path, which is empty for the folder itself.
func below(folder, path string) (way string, inside bool) {
	if path == folder {
		return "", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}

// Inside reports whether a path is a folder, or lies below it.
func Inside(folder, path string) bool {
	_, inside := below(folder, path)
	return inside
}

// Describe words a file-system error with the whole path, where a root gives only the last name.
func (at Path) Describe(verb string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: verb, Path: at.Named, Err: failure.Err}
	}
	return err
}
