package owner_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"bridge/internal/audit"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/service"
	"bridge/internal/store"
)

const key = "the owner's key"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }

// newHome returns a state folder that does not exist yet, out of reach of the person's own files and keyring.
func newHome(t *testing.T) store.Home {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("PATH", dir)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+dir+"/no-bus")
	return store.Home(dir + "/state")
}

func start(t *testing.T, home store.Home, host owner.Host) *service.Service {
	t.Helper()
	running, err := service.Start(service.Options{Home: home, Host: host, OwnerKey: key})
	must(t, err)
	t.Cleanup(func() { must(t, running.Close()) })
	return running
}

// nextPrompt waits until a request waits.
func nextPrompt(t *testing.T, api owner.API) (prompt gate.Prompt) {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	err := owner.Watch(ctx, api, func(state owner.State) {
		if len(state.Approvals) > 0 {
			prompt = state.Approvals[0]
			stop()
		}
	})
	if prompt.ID == "" {
		t.Fatalf("no prompt came: %v", err)
	}
	return prompt
}

func lastEntry(t *testing.T, api owner.API) audit.Entry {
	t.Helper()
	entries, err := owner.Logs(t.Context(), api, audit.Query{Limit: 1})
	if len(entries) != 1 {
		t.Fatalf("the record gave %v, %v", entries, err)
	}
	return entries[0]
}

func inBackground(do func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- do() }()
	return done
}
