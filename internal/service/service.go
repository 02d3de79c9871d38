// Package service wires the gate, the powers, the doors and the owner API of one state folder together.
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
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"bridge/extension"
	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/jobs"
	"bridge/internal/agent/runs"
	"bridge/internal/audit"
	"bridge/internal/browser"
	"bridge/internal/chat/channels"
	"bridge/internal/chat/manager"
	"bridge/internal/dashboard"
	"bridge/internal/door/httpapi"
	"bridge/internal/door/local"
	"bridge/internal/door/mcp"
	"bridge/internal/gate"
	"bridge/internal/machine"
	"bridge/internal/machine/screen"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/settings"
	"bridge/internal/setup/hosts"
	"bridge/internal/store"
	"bridge/internal/timing"
	"bridge/internal/version"
	"bridge/internal/wire"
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
	// Dormant keeps the remote door and the chats shut, for a service that runs only to set things up.
	Dormant bool
	// ProviderTransport, if set, reaches the remote browser's provider in place of the public internet.
	ProviderTransport http.RoundTripper
}

// Service is a running Bridge.
type Service struct {
	owner.Backend
	settings *settings.File
	machine  *machine.Power
	screen   *screen.Power

	stop     context.CancelCauseFunc
	lock     *flock.Flock
	listener net.Listener
	running  sync.WaitGroup
}

// Actions returns the table from which every door is generated. It needs no running service.
func Actions() []gate.Action { return (&Service{}).actions() }

func (s *Service) actions() []gate.Action {
	return slices.Concat(s.Browser.Actions(), s.machine.Actions(), s.screen.Actions(), s.Jobs.Actions())
}

// Start opens the state folder and its local socket.
func Start(options Options) (*Service, error) {
	home := options.Home
	if err := home.Create(); err != nil {
		return nil, err
	}
	s := &Service{settings: settings.NewFile(home), lock: flock.New(home.Path("service.lock"))}
	s.Home, s.Host, s.Started, s.KeyHash = home, options.Host, time.Now(), home.OwnerKeyHash()
	if options.OwnerKey != "" {
		s.KeyHash = new(sha256.Sum256([]byte(options.OwnerKey)))
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the state folder: %w", err)
	} else if !locked {
		return nil, ErrRunning
	}
	s.Lifetime, s.stop = context.WithCancelCause(context.Background())
	if err := s.open(options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// open makes each part after those that it needs.
func (s *Service) open(options Options) (err error) {
	if s.DB, err = store.Open(s.Home); err != nil {
		return err
	}
	var saved timing.Signal
	s.Config = settings.NewStore(s.Home, s.DB, saved.Raise)
	if s.Gate, err = gate.New(s.Home, s.DB, s.settings, s.Changes.Raise); err != nil {
		return err
	}

	s.Browser = browser.New(s.Gate, s.Home, s.DB, s.settings, s.Changes.Raise)
	s.Browser.ProviderTransport, s.Metrics = options.ProviderTransport, s.Browser.Metrics
	s.screen = screen.New(s.Gate, s.Browser.Leasing)
	agents := &harnesses.Resolver{Home: s.Home, Settings: s.Config}
	runner := &runs.Server{Home: s.Home, DB: s.DB, Gate: s.Gate, Leases: s.Browser.Leases, Changed: s.Changes.Raise}
	chats := manager.New(s.Lifetime, manager.Host{
		DB: s.DB, Config: s.Config, Gate: s.Gate, Agents: agents, Runs: runner,
		Surface: s.ChatControls, NextChange: s.Changes.Next, NextSave: saved.Next,
	})
	s.Chats = chats
	s.Dashboard = dashboard.New(dashboard.Host{
		Config: s.Config, Channels: channels.Sections(), Reserve: s.Browser.Leases.Reserve, Paused: s.Gate.Paused, IsOn: chats.IsOn,
		Widen:     s.Trusted("dashboard", "The owner, in the dashboard", "the dashboard").Widen,
		Harnesses: func() (agent.Registry, error) { return harnesses.Load(s.Home) },
		Theme: func() string {
			settings, _ := s.settings.Load()
			return settings.Theme
		},
	})
	if s.machine, err = machine.New(s.Gate, s.Home); err != nil {
		return err
	}
	if s.Jobs, err = jobs.New(jobs.Table{Home: s.Home, DB: s.DB}, s.Gate, agents, runner, s.Changes.Next); err != nil {
		return err
	}
	s.Gate.Register(s.actions()...)

	// After an update these bring the browser's side up to date. Doctor reports it if they could not.
	if err := errors.Join(extension.Renew(s.Home.ExtensionDir(), s.Home.FirefoxExtensionDir()), hosts.Refresh(s.Home)); err != nil {
		slog.Warn("the extension or its host was not renewed", "error", err)
	}
	if s.listener, err = platform.Listen(string(s.Home)); err != nil {
		return err
	}
	if s.Remote, err = remote.Start(s.Lifetime, remote.Host{
		Home: s.Home, DB: s.DB, Settings: s.settings, Gate: s.Gate, FullAccess: machine.FullAccess, OpenDoor: s.openRemoteDoor,
		Changed: s.Changes.Raise, NextChange: s.Changes.Next, Dormant: options.Dormant,
	}); err != nil {
		return err
	}
	// The socket answers last, so that a service that is up has its channels up.
	if !options.Dormant {
		chats.Start(&s.running)
	}
	s.running.Go(func() { local.Serve(s.Lifetime, s.listener, s.roles(runner)) })
	s.running.Go(func() { audit.Maintain(s.Lifetime, s.DB, s.settings) })
	return nil
}

// roles says who serves each kind of connection to the local socket.
func (s *Service) roles(runner *runs.Server) local.Roles {
	callers := local.Callers{Gate: s.Gate, DB: s.DB}
	return local.Roles{
		wire.RoleOwner:   s.ServeCommand,
		wire.RoleBrowser: s.ServeBrowser,
		wire.RoleRun:     s.Jobs.ServeRun,
		wire.RoleCaller: func(peer wire.Peer) error {
			if !runs.IsToken(peer.Key) {
				return callers.Serve(peer)
			}
			tools, err := runner.ToolsFor(peer.Key, peer.PID)
			if err != nil {
				return peer.Refuse(err)
			}
			return tools.Serve(peer.Accept(wire.MaxFrame), callers.Handler)
		},
	}
}

func (s *Service) openRemoteDoor(caller *gate.Caller, token string, port int, publicHost func() string) (remote.Door, error) {
	return httpapi.Listen(httpapi.Options{
		Port: port, Token: token, PublicHost: publicHost,
		Backend: mcp.Direct{Gate: s.Gate, Caller: caller}, Actions: s.actions(), Version: version.Number,
	})
}

// Close ends every call, lease and connection, waits for their handlers, and gives up the state folder.
func (s *Service) Close() error {
	s.stop(errShutdown)
	if s.listener != nil {
		_ = s.listener.Close()
	}
	if s.Remote != nil {
		s.Remote.Wait()
	}
	if s.Browser != nil {
		s.Browser.DetachAll(errShutdown)
		s.running.Wait()
		s.Browser.Close()
		s.Dashboard.Close()
		s.Metrics.Flush()
	}
	if s.Jobs != nil {
		s.Jobs.Enforce()
	}
	var err error
	if s.DB != nil {
		err = s.DB.Close()
	}
	return errors.Join(err, s.lock.Unlock())
}

// Settings returns the folder's settings file.
func (s *Service) Settings() *settings.File { return s.settings }

// Mirror shows a leased tab until ctx or the lease ends. paint gets the whole current picture, must
// be done with it when it returns, and acknowledges it by returning.
func (s *Service) Mirror(ctx context.Context, leaseID string, paint func(*image.RGBA)) error {
	return s.Browser.Mirror(ctx, leaseID, paint)
}
