package ui

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTheDashboardOpensInTheBrowser(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	onBench(t, func(b *bench) {
		b.open("Settings")
		click(b.button(b.window, "Dashboard"))
		b.expect()
		if text := textOf(b.window); !strings.Contains(text, `run "bridge dashboard"`) {
			b.t.Errorf("with no browser, the window says:\n%s", text)
		}
	})
	pipe := filepath.Join(dir, "opened")
	err := errors.Join(syscall.Mkfifo(pipe, 0o600), os.WriteFile(filepath.Join(dir, "xdg-open"), []byte("#!/bin/sh\nprintf %s \"$1\" > '"+pipe+"'"), 0o700))
	if err = errors.Join(err, (&app{service: &recorder{}}).openDashboard(t.Context())); err != nil {
		t.Fatal(err)
	}
	if opened, err := os.ReadFile(pipe); string(opened) != signInLink {
		t.Errorf("the browser got %q, %v", opened, err)
	}
}
