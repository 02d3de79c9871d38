// Package remote decides when the remote door is open, and keeps it reachable: pairing, heartbeat, tunnel and keep-awake.
// What a remote caller may then do is the gate's business.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"bridge/internal/gate"
	"bridge/internal/remote/account"
	"bridge/internal/settings"
	"bridge/internal/store"
)

const (
	doorName   = "remote"
	sharedNote = "Every chat that is granted this computer shares this caller, and whatever you allow it."
)

// Door is an open HTTP door.
type Door interface {
	Port() int
	Close() error
}

// Host is what the service provides to the manager.
type Host struct {
	Home     store.Home
	DB       *store.DB
	Settings *settings.File
	Gate     *gate.Gate
	// FullAccess is the grant with which a caller acts without asking.
	FullAccess gate.GrantSpec
	OpenDoor   func(caller *gate.Caller, token string, port int, publicHost func() string) (Door, error)
	// Changed reports a new status. NextChange returns a channel that closes at the service's next change of any kind.
	Changed    func()
	NextChange func() <-chan struct{}
	// Dormant keeps the door shut, for a service that runs only to pair or unpair.
	Dormant bool
}

// Manager is a service's side of remote access.
type Manager struct {
	Host
	ctx         context.Context
	running     sync.WaitGroup
	awakeFailed atomic.Bool
	token       string

	// changing is held while the pairing is made, altered or ended, and guards the two fields below.
	changing   sync.Mutex
	pairing    pairing
	disconnect func()

	mu         sync.Mutex
	status     Status
	caller     *gate.Caller
	foreground []*foregroundDoor
	// cancelPairing ends the pairing that waits for its confirmation, if there is one.
	cancelPairing context.CancelCauseFunc
}

// Start reconnects a computer that is paired. On any other it starts nothing.
func Start(ctx context.Context, host Host) (*Manager, error) {
	p, err := loadPairing(host.DB)
	if err != nil {
		return nil, fmt.Errorf("read the pairing: %w", err)
	}
	m := &Manager{Host: host, ctx: ctx, token: newToken(32)}
	m.changing.Lock()
	defer m.changing.Unlock()
	m.setPairing(p)
	return m, nil
}

// Wait returns after the context has ended, once the account service has been told and the tunnel is down.
func (m *Manager) Wait() { m.running.Wait() }

// setPairing makes p the pairing, and connects if it is live.
func (m *Manager) setPairing(p pairing) {
	var caller *gate.Caller
	status := p.status()
	if p.state.Paired() {
		caller = m.Gate.Admit(gate.Identity{Name: "Your account at " + p.service.Host(), Door: doorName, Client: p.client, Note: sharedNote})
		status.State = Starting
	}
	m.pairing, m.disconnect = p, func() {}
	m.update(func(s *Status) { *s, m.caller = status, caller })
	if caller == nil || m.Dormant {
		return
	}
	ctx, stop := context.WithCancel(m.ctx)
	stopped := make(chan struct{})
	m.disconnect = func() { stop(); <-stopped }
	m.running.Go(func() {
		err := m.whileResumed(ctx, func(ctx context.Context) error { return m.connect(ctx, p.service, caller) })
		close(stopped)
		if errors.Is(err, account.ErrRevoked) {
			m.revoked(p)
		}
	})
}

// end cuts the paired caller off, takes back its grants, and saves why.
func (m *Manager) end(state State) error {
	var failure error
	if caller := m.pairedCaller(); caller != nil {
		_, failure = m.Gate.Revoke(caller.ID)
		m.Gate.Dismiss(caller)
	}
	p := m.pairing
	p.state = state
	if state == Unpaired {
		p = pairing{state: Unpaired}
	}
	failure = errors.Join(failure, p.save(m.DB))
	m.disconnect()
	m.setPairing(p)
	return failure
}

func (m *Manager) revoked(p pairing) {
	m.changing.Lock()
	defer m.changing.Unlock()
	if m.pairing != p {
		return
	}
	m.Gate.Note(m.pairedCaller().CallerInfo, "unpair", p.service.Host(), "Remove this computer from the account, which ends its grants and jobs")
	if err := errors.Join(m.end(Revoked), m.Home.Secrets().Delete(m.ctx, credentialName)); err != nil {
		slog.Warn("the revoked pairing was not cleared away", "error", err)
	}
}

func (m *Manager) pairedCaller() *gate.Caller {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.caller
}

// whileResumed runs work whenever Bridge is not paused, until ctx ends or work fails.
// A pause ends work's context with gate.ErrPaused.
func (m *Manager) whileResumed(ctx context.Context, work func(context.Context) error) error {
	for ctx.Err() == nil {
		changed := m.NextChange()
		untilPause, err := m.Gate.UntilPause()
		if err != nil {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		resumed, cut := context.WithCancelCause(ctx)
		stop := context.AfterFunc(untilPause, func() { cut(gate.ErrPaused) })
		err = work(resumed)
		stop()
		cut(nil)
		if err != nil {
			return err
		}
	}
	return nil
}
