//go:build unix

package fsguard

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"bridge/internal/store"
)

// A path leads where the system says that it does, and never into the state folder.
func FuzzLocate(f *testing.F) {
	user := Resolve(f.TempDir())
	f.Setenv("HOME", user)
	state := store.Home(filepath.Join(user, "state"))
	err := errors.Join(os.Mkdir(string(state), 0o700), os.MkdirAll(filepath.Join(user, "a", "b"), 0o700))
	for link, target := range map[string]string{"s": "state", "l": "a/b", "o": "o", "n": "state/new", "u": "l/../../state/new", "a/b/p": ".."} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(user, link)))
	}
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"s/x", "l/p/b", "o/o", "n", "u", "a/../state/", "l/../x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if !filepath.IsLocal(path) {
			return
		}
		at, err := Locate(state, "~/"+path)
		if err != nil {
			return
		}
		real, err := filepath.EvalSymlinks(at.Named)
		if !filepath.IsAbs(at.Real) || filepath.Clean(at.Real) != at.Real || Inside(string(state), at.Real) || err == nil && real != at.Real {
			t.Fatalf("%q leads to %q; the system says %q", path, at.Real, real)
		}
	})
}
