// Package remote decides when the remote door is open, and keeps it reachable: pairing, heartbeat, tunnel and keep-awake.
// What a remote caller may then do is the gate's business.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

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

// Host is what the service lends to its link.
type Host struct {
	Home     store.Home
	DB       *store.DB
	Settings *settings.File
	Gate     *gate.Gate
	// FullAccess is the grant with which a caller acts without asking.
	FullAccess gate.Terms
	OpenDoor   func(caller *gate.Caller, token string, port int, publicHost func() string) (Door, error)
	// Changed reports a new status. NextChange returns a channel that closes at the service's next change of any kind.
	Changed    func()
	NextChange func() <-chan struct{}
	// Dormant keeps the door shut, for a service that runs only to pair or unpair.
	Dormant bool
}

// Link is a service's side of remote access.
type Link struct {
	Host
	ctx     context.Context
	running sync.WaitGroup
	awake   *wakefulness
	token   string

	// changing is held while the pairing is made, altered or ended, and guards the two fields below.
	changing   sync.Mutex
	pairing    pairing
	disconnect func()

	mu         sync.Mutex
	status     Status
	caller     *gate.Caller
	foreground []*foregroundDoor
	// abandon ends the pairing that waits for its confirmation, if there is one.
	abandon context.CancelCauseFunc
}

// Start reconnects a computer that is paired. On any other it starts nothing.
func Start(ctx context.Context, host Host) (*Link, error) {
	p, err := loadPairing(host.DB)
	if err != nil {
		return nil, fmt.Errorf("read the pairing: %w", err)
	}
	l := &Link{Host: host, ctx: ctx, token: newToken(32), awake: &wakefulness{settings: host.Settings, changed: host.Changed}}
	l.changing.Lock()
	defer l.changing.Unlock()
	l.adopt(p)
	return l, nil
}

// Wait returns once the link has said goodbye and cleared up, after its context has ended.
func (l *Link) Wait() { l.running.Wait() }

// adopt makes p the pairing, and connects if it is live.
func (l *Link) adopt(p pairing) {
	var caller *gate.Caller
	status := p.status()
	if p.standing.Paired() {
		caller = l.Gate.Admit(gate.Identity{Name: "Your account at " + p.service.Host(), Door: doorName, Client: p.client, Note: sharedNote})
		status.State = Starting
	}
	l.pairing, l.disconnect = p, func() {}
	l.update(func(s *Status) { *s, l.caller = status, caller })
	if caller == nil || l.Dormant {
		return
	}
	ctx, stop := context.WithCancel(l.ctx)
	stopped := make(chan struct{})
	l.disconnect = func() { stop(); <-stopped }
	l.running.Go(func() {
		err := l.whileResumed(ctx, func(ctx context.Context) error { return l.connect(ctx, p.service, caller) })
		close(stopped)
		if errors.Is(err, account.ErrRevoked) {
			l.revoked(p)
		}
	})
}

// end cuts the paired caller off, takes back its grants, and saves why.
func (l *Link) end(standing State) error {
	var failure error
	if caller := l.pairedCaller(); caller != nil {
		_, failure = l.Gate.Revoke(caller.ID)
		l.Gate.Dismiss(caller)
	}
	p := l.pairing
	p.standing = standing
	if standing == Unpaired {
		p = pairing{standing: Unpaired}
	}
	failure = errors.Join(failure, p.save(l.DB))
	l.disconnect()
	l.adopt(p)
	return failure
}

func (l *Link) revoked(p pairing) {
	l.changing.Lock()
	defer l.changing.Unlock()
	if l.pairing != p {
		return
	}
	l.Gate.Note(l.pairedCaller().CallerInfo, "unpair", p.service.Host(), "Remove this computer from the account, which ends its grants and jobs")
	if err := errors.Join(l.end(Revoked), l.Home.Secrets().Delete(l.ctx, credentialName)); err != nil {
		slog.Warn("the revoked pairing was not cleared away", "error", err)
	}
}

func (l *Link) pairedCaller() *gate.Caller {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.caller
}

// whileResumed runs work whenever Bridge is not paused, until ctx ends or work fails.
// A pause ends work's context with gate.ErrPaused.
func (l *Link) whileResumed(ctx context.Context, work func(context.Context) error) error {
	for ctx.Err() == nil {
		changed := l.NextChange()
		untilPause, err := l.Gate.UntilPause()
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
