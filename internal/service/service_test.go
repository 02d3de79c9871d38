package service

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"bridge/internal/audit"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/store"
	"bridge/internal/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newOptions name a new state folder, out of reach of the person's own files and keyring.
func newOptions(t *testing.T) Options {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+dir+"/no-bus")
	options := Options{Home: store.Home(dir + "/state"), Host: owner.Serve}
	must(t, options.Home.Create())
	return options
}

func start(t *testing.T, options Options) *Service {
	t.Helper()
	s, err := Start(options)
	must(t, err)
	return s
}

func TestOneServiceRunsPerFolder(t *testing.T) {
	options := newOptions(t)
	first := start(t, options)
	if _, err := Start(options); !errors.Is(err, ErrRunning) {
		t.Errorf("a second start gave %v", err)
	}
	must(t, first.Close())
	must(t, start(t, options).Close())
}

func TestAFailedStartGivesTheFolderUp(t *testing.T) {
	options := newOptions(t)
	must(t, os.WriteFile(options.Home.DatabasePath(), []byte("this is no database"), 0o600))
	if _, err := Start(options); err == nil {
		t.Fatal("the service started on a damaged database")
	}
	must(t, os.Remove(options.Home.DatabasePath()))
	must(t, start(t, options).Close())
}

func TestTheSavedOwnerKeyCountsUnlessAnotherIsGiven(t *testing.T) {
	options := newOptions(t)
	for _, c := range []struct{ saved, given, accepted string }{{"", "", "none"}, {"saved", "", "saved"}, {"saved", "given", "given"}} {
		if options.OwnerKey = c.given; c.saved != "" {
			must(t, options.Home.SaveOwnerKey(c.saved))
		}
		s := start(t, options)
		for _, key := range []string{"", "saved", "given"} {
			if err := owner.Resume(t.Context(), &owner.Client{Home: s.Home, Key: key}); (err == nil) != (key == c.accepted) {
				t.Errorf("with %+v, the key %q gave %v", c, key, err)
			}
		}
		must(t, s.Close())
	}
}

// slowChats answers only some time after it was told to end.
type slowChats struct {
	owner.ChatManager
	entered, release chan struct{}
}

func (c slowChats) Statuses(ctx context.Context) []owner.ChatStatus {
	close(c.entered)
	<-ctx.Done()
	<-c.release
	return nil
}

func TestCloseWaitsForHandlers(t *testing.T) {
	s := start(t, newOptions(t))
	chats := slowChats{entered: make(chan struct{}), release: make(chan struct{})}
	s.Chats = chats
	called, closed := make(chan error, 1), make(chan error, 1)
	go func() {
		_, err := owner.Chats(t.Context(), &owner.Client{Home: s.Home})
		called <- err
	}()
	<-chats.entered
	go func() { closed <- s.Close() }()
	if err := <-called; !errors.Is(err, wire.ErrClosed) {
		t.Errorf("the call gave %v", err)
	}
	select {
	case err := <-closed:
		t.Fatalf("Close returned %v while a handler ran", err)
	case <-time.After(500 * time.Millisecond):
	}
	close(chats.release)
	must(t, <-closed)
}

func TestCloseCompletesTheRecordOfAWaitingCall(t *testing.T) {
	s := start(t, newOptions(t))
	conn, err := owner.Connect(t.Context(), s.Home, wire.RoleCaller, "")
	must(t, err)
	defer conn.Close()
	waiting, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	go func() { _ = conn.Call(t.Context(), "machine_run", map[string]string{"cmd": "true"}, nil) }()
	_ = owner.Watch(waiting, s.Terminal(), func(state owner.State) {
		if len(state.Approvals) > 0 {
			stop()
		}
	})
	must(t, s.Close())
	entries, err := owner.Logs(t.Context(), &owner.Client{Home: s.Home}, audit.Query{})
	if len(entries) != 1 || entries[0].Action != "machine_run" || entries[0].Outcome == audit.Waiting {
		t.Errorf("the record holds %+v, %v", entries, err)
	}
}

func TestARoleOffersOnlyItsOwnMethods(t *testing.T) {
	s := start(t, newOptions(t))
	defer func() { must(t, s.Close()) }()
	for role, methods := range map[wire.Role][2]string{wire.RoleCaller: {"machine_sysinfo", "state"}, wire.RoleOwner: {"state", "machine_sysinfo"}} {
		conn, err := owner.Connect(t.Context(), s.Home, role, "")
		must(t, err)
		must(t, conn.Call(t.Context(), methods[0], struct{}{}, nil))
		if conn.Call(t.Context(), methods[1], struct{}{}, new(gate.Result)) == nil {
			t.Errorf("the role %s could call %s", role, methods[1])
		}
		conn.Close()
	}
	for _, c := range []struct {
		role      wire.Role
		key, want string
	}{
		{"guest", "", "there is no role"},
		{wire.RoleCaller, "made-up", store.ErrUnknownClientKey.Error()},
		{wire.RoleCaller, "run:made-up", "only inside the run"},
		{wire.RoleRun, "made-up", "job"},
	} {
		if _, err := owner.Connect(t.Context(), s.Home, c.role, c.key); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the role %s with the key %q gave %v", c.role, c.key, err)
		}
	}
}
