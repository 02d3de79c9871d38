// Package service wires the gate, the powers and the doors of one state folder together.
package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"bridge/extension"
	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/jobs"
	"bridge/internal/agent/runs"
	"bridge/internal/audit"
	"bridge/internal/browser"
	"bridge/internal/chat/manager"
	"bridge/internal/dashboard"
	"bridge/internal/gate"
	"bridge/internal/machine"
	"bridge/internal/machine/screen"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/settings"
	"bridge/internal/setup/hosts"
	"bridge/internal/store"
)

// ErrRunning reports that the state folder has a service already.
var ErrRunning = errors.New(`Bridge is already running for this state folder; use that one, or set BRIDGE_HOME to another folder`)

var errShutdown = errors.New("Bridge shut down")

// Options say how a service is hosted.
type Options struct {
	Home store.Home
	Host owner.Host
	// OwnerKey is what commands that widen access must present under "bridge serve". If empty,
	// the key that "bridge install" gave out counts, and without that, none does.
	OwnerKey string
	// Dormant keeps a paired computer's remote door shut, for a service that runs only to set things up.
	Dormant bool
	// ProviderTransport, if set, reaches the remote browser's provider in place of the public internet.
	ProviderTransport http.RoundTripper
}

// Service is a running Bridge.
type Service struct {
	home     store.Home
	host     owner.Host
	keyHash  *[sha256.Size]byte
	started  time.Time
	settings *settings.File
	db       *store.DB
	config   *settings.Store
	gate     *gate.Gate
	browser  *browser.Power
	machine  *machine.Power
	screen   *screen.Power
	agents   *harnesses.Resolver
	runs     *runs.Server
	jobs     *jobs.Power
	remote   *remote.Link
	chats    *manager.Manager
	changes  signal
	// reconfigured is raised when a harness's or a channel's settings are saved.
	reconfigured signal
	windowWanted signal
	hasWindows   sync.Once
	dashboard    *dashboard.Dashboard

	ctx         context.Context
	stop        context.CancelCauseFunc
	lock        *flock.Flock
	listener    net.Listener
	connections sync.WaitGroup
}

// Actions returns the table from which every door is generated. It needs no running service.
func Actions() []gate.Action { return (&Service{}).actions() }

func (s *Service) actions() []gate.Action {
	return slices.Concat(s.browser.Actions(), s.machine.Actions(), s.screen.Actions(), s.jobs.Actions())
}

// Start opens the state folder and its local socket.
func Start(options Options) (*Service, error) {
	home := options.Home
	if err := home.Create(); err != nil {
		return nil, err
	}
	s := &Service{home: home, host: options.Host, started: time.Now(), settings: settings.NewFile(home), lock: flock.New(home.Path("service.lock"))}
	if s.keyHash = home.OwnerKeyHash(); options.OwnerKey != "" {
		s.keyHash = new(sha256.Sum256([]byte(options.OwnerKey)))
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the state folder: %w", err)
	} else if !locked {
		return nil, ErrRunning
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.browser.ProviderTransport = options.ProviderTransport
	if err := s.startRemote(options.Dormant); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.startChats(options.Dormant)
	s.connections.Go(s.accept)
	s.connections.Go(func() { audit.Maintain(s.ctx, s.db, s.settings) })
	return s, nil
}

func (s *Service) open() (err error) {
	if s.db, err = store.Open(s.home); err != nil {
		return err
	}
	s.config = settings.NewStore(s.home, s.db, s.reconfigured.raise)
	if s.gate, err = gate.New(s.home, s.db, s.settings, s.changes.raise); err != nil {
		return err
	}
	s.browser = browser.New(s.gate, s.home, s.db, s.settings, s.changes.raise)
	s.dashboard = s.newDashboard()
	s.screen = screen.New(s.gate, s.browser.Leasing)
	if s.machine, err = machine.New(s.gate, s.home, s.actions); err != nil {
		return err
	}
	if err = s.openAgents(); err != nil {
		return err
	}
	s.gate.Register(s.actions()...)
	// After an update these bring the browser's side up to date. Doctor reports it if they could not.
	if err := errors.Join(extension.Unpack(s.home.ExtensionDir()), renewFirefox(s.home), hosts.Refresh(s.home)); err != nil {
		slog.Warn("the extension or its host was not renewed", "error", err)
	}
	s.listener, err = platform.Listen(string(s.home))
	return err
}

// renewFirefox spares those who do not use Firefox the time that bundling takes.
func renewFirefox(home store.Home) error {
	if _, err := os.Stat(home.FirefoxExtensionDir()); err != nil {
		return nil
	}
	return extension.Firefox().Unpack(home.FirefoxExtensionDir())
}

// Close ends every call, lease and connection, and gives up the state folder.
func (s *Service) Close() error {
	s.stop(errShutdown)
	if s.listener != nil {
		_ = s.listener.Close()
	}
	if s.remote != nil {
		s.remote.Wait()
	}
	if s.browser != nil {
		s.browser.DetachAll(errShutdown)
		s.connections.Wait()
		s.browser.Close()
		s.dashboard.Close()
		s.browser.Metrics.Flush()
	}
	if s.jobs != nil {
		s.jobs.Enforce()
	}
	var err error
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.lock.Unlock())
}

// Settings returns the folder's settings file.
func (s *Service) Settings() *settings.File { return s.settings }

// Mirror shows a leased tab until ctx or the lease ends. paint gets the whole current picture, must
// be done with it when it returns, and acknowledges it by returning.
func (s *Service) Mirror(ctx context.Context, leaseID string, paint func(*image.RGBA)) error {
	return s.browser.Mirror(ctx, leaseID, paint)
}

// signal wakes whoever waits for the next change.
type signal struct {
	mu   sync.Mutex
	next chan struct{}
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

func (s *signal) wait() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}
