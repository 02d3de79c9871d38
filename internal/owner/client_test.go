package owner_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"bridge/internal/audit"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/service"
)

var halts = map[string]func(*owner.Client, context.Context) (owner.Halted, error){"pause": (*owner.Client).Pause, "stop": (*owner.Client).Stop}

// offline returns a client of a folder with no service, and counts the services that it starts.
func offline(t *testing.T) (*owner.Client, *int) {
	home, starts := newHome(t), new(0)
	return &owner.Client{Home: home, Key: key, Start: func() (owner.Service, error) {
		*starts++
		return service.Start(service.Options{Home: home, Host: owner.Serve, Dormant: true})
	}}, starts
}

func TestAFolderThatWasNeverUsedStaysUntouched(t *testing.T) {
	client, starts := offline(t)
	entries, err := owner.Logs(t.Context(), client, audit.Query{})
	must(t, err)
	sites, err := owner.Metrics(t.Context(), client)
	must(t, errors.Join(err, owner.Unpair(t.Context(), client)))
	if _, err := os.Stat(string(client.Home)); err == nil || len(entries)+len(sites)+*starts > 0 {
		t.Errorf("got %v and %v, %d starts, and for the folder %v", entries, sites, *starts, err)
	}
}

func TestWithoutAServiceEachMethodDoesAsDeclared(t *testing.T) {
	client, starts := offline(t)
	if workspace, err := owner.Workspace(t.Context(), client); workspace == "" || err != nil || *starts != 0 {
		t.Errorf("the workspace is %q, %v, after %d starts", workspace, err, *starts)
	}
	_, unanswered := owner.GetState(t.Context(), client)
	for _, err := range []error{unanswered, owner.Resume(t.Context(), client), owner.SetFullAccess(t.Context(), client, true)} {
		if !errors.Is(err, owner.ErrNotRunning) {
			t.Errorf("a method that needs a service gave %v", err)
		}
	}
	must(t, owner.Unpair(t.Context(), client))
	must(t, client.WithService(func(api owner.API) error {
		_, err := owner.GetState(t.Context(), api)
		return err
	}))
	// This start shows that those before it gave the folder up.
	start(t, client.Home, owner.Serve)
	if must(t, owner.Unpair(t.Context(), client)); *starts != 2 {
		t.Errorf("%d services were started, want 2", *starts)
	}
}

func TestAHaltHolds(t *testing.T) {
	for name, halt := range halts {
		t.Run(name+" with no service", func(t *testing.T) {
			client, _ := offline(t)
			if halted, err := halt(client, t.Context()); err != nil || halted != (owner.Halted{}) || lastEntry(t, client).Action != name {
				t.Errorf("got %+v, %v, and the entry %+v", halted, err, lastEntry(t, client))
			}
			s := start(t, client.Home, owner.Serve)
			if !s.Gate.Paused() {
				t.Error("the next service is not paused")
			}
			must(t, s.Gate.Resume())
			if halted, err := halt(client, t.Context()); err != nil || halted.State == nil || !halted.State.Paused {
				t.Errorf("with a service: %+v, %v", halted, err)
			}
		})
		t.Run(name+" with a damaged database", func(t *testing.T) {
			client, _ := offline(t)
			must(t, errors.Join(client.Home.Create(), os.WriteFile(client.Home.DatabasePath(), []byte("this is no database"), 0o600)))
			if halted, err := halt(client, t.Context()); err != nil || halted.Unrecorded == nil || !gate.PausedAt(client.Home) {
				t.Errorf("got %+v, %v; marked: %t", halted, err, gate.PausedAt(client.Home))
			}
		})
		t.Run(name+" with a hung service", func(t *testing.T) {
			client, _ := offline(t)
			must(t, client.Home.Create())
			listener, err := platform.Listen(string(client.Home))
			must(t, err)
			defer listener.Close()
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if _, err := halt(client, ctx); !says(err, "may not have taken effect") || !gate.PausedAt(client.Home) {
				t.Errorf("got %v; marked: %t", err, gate.PausedAt(client.Home))
			}
		})
	}
}

func TestTheKeyIsAskedForOnlyWhenNeeded(t *testing.T) {
	s := start(t, newHome(t), owner.Serve)
	typed := []string{"a guess", key}
	client := &owner.Client{Home: s.Home, AskKey: func() (next string, _ error) {
		next, typed = typed[0], typed[1:]
		return next, nil
	}}
	must(t, owner.Pause(t.Context(), client))
	if err := owner.Resume(t.Context(), client); !says(err, "that is not the owner key") || !s.Gate.Paused() {
		t.Fatalf("a wrong key gave %v", err)
	}
	for range 2 {
		must(t, owner.Resume(t.Context(), client))
	}
	if s.Gate.Paused() {
		t.Error("the right key did not resume")
	}
}

func TestACommandHearsOfItsConfirmationAndWithdrawsIt(t *testing.T) {
	s := start(t, newHome(t), owner.Tray)
	ctx, leave := context.WithCancel(t.Context())
	heard := make(chan gate.Prompt, 1)
	client := &owner.Client{Home: s.Home, Waiting: func(prompt gate.Prompt) { heard <- prompt }}
	done := inBackground(func() error {
		_, err := owner.OpenDashboard(ctx, client)
		return err
	})
	if prompt, shown := <-heard, nextPrompt(t, s.Window()); prompt.ID != shown.ID || len(prompt.Details) > 0 || len(shown.Details) == 0 {
		t.Errorf("the command heard of %+v, and the window shows %+v", prompt, shown)
	}
	leave()
	if <-done == nil {
		t.Error("the withdrawn command succeeded")
	}
	waiting, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	err := owner.Watch(waiting, s.Window(), func(state owner.State) {
		if len(state.Approvals) == 0 {
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the confirmation still waits: %v", err)
	}
}
