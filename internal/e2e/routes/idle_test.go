package routes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"bridge/internal/browser/scratch"
	"bridge/internal/e2e/rig"
)

func TestTheBrowserEndsWhenIdleAndComesBack(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	profile := filepath.Join(t.TempDir(), "profile")
	// The profile is removed once the browser has ended.
	ended := func() bool {
		_, err := os.Stat(profile)
		return errors.Is(err, fs.ErrNotExist)
	}
	headless := scratch.NewHeadless(profile, 0)
	defer headless.Close()
	for range 2 {
		window, err := headless.NewWindow(t.Context())
		must(t, err)
		if ended() {
			t.Fatal("a window is open, but the browser has no profile")
		}
		window.Close()
		rig.Eventually(t, "the idle browser to end", ended)
	}
	if headless.Close(); !ended() {
		t.Fatal("the profile is still there")
	}
}
