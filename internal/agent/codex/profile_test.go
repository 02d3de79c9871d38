package codex

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFilesThatRunLaterAreFoundFromTheTopDown(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{
		".github/workflows/ci.yml", ".github/CODEOWNERS", "Lefthook.yml", "a/b/c/CLAUDE.md", "a/b/c/d/CLAUDE.md",
		"not-claude.md", "node_modules/x/AGENTS.md", "app/[id]/AGENTS.md", "main.go",
	} {
		file := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"Lefthook.yml", ".github/workflows", "a/b/c/CLAUDE.md"}
	if found := filesThatRunLater(folder); !slices.Equal(found, want) {
		t.Errorf("found %q; want %q", found, want)
	}
}
