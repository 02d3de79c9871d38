package rig

import (
	"os"
	"path/filepath"
	"testing"
)

// Dist returns the folder that holds the packages under test.
func Dist(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("BRIDGE_TEST_DIST")
	if dir == "" {
		t.Fatal(`there are no packages to test; run "make test-packages", or set BRIDGE_TEST_DIST to the folder that "make dist" filled`)
	}
	return dir
}

// OnlyMatch returns the one path that matches a pattern.
func OnlyMatch(t testing.TB, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		t.Fatalf("%s matches %q, want one path", pattern, paths)
	}
	return paths[0]
}
