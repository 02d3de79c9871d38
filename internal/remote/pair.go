package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"bridge/internal/gate"
	"bridge/internal/remote/account"
	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	longestName = 100
	// unlockTimeout is how long an approved pairing waits for a keyring that was locked meanwhile.
	unlockTimeout = 2 * time.Minute
)

var (
	errPaired    = errors.New(`this computer is paired already; run "bridge unpair" first`)
	errNotPaired = errors.New(`this computer is not paired; run "bridge install" to pair it`)
	errPairing   = errors.New("another pairing waits for its confirmation; finish or cancel that one first")
)

// PairRequest is the owner's choices for a new pairing.
type PairRequest struct {
	Service    string `json:"service,omitempty"`
	Name       string `json:"name,omitempty"`
	FullAccess bool   `json:"fullAccess,omitempty"`
}

// Complete checks the request and fills in its defaults.
func (r PairRequest) Complete() (PairRequest, error) {
	host, _ := os.Hostname()
	r.Name = cmp.Or(strings.TrimSpace(r.Name), host, "computer")
	if utf8.RuneCountInString(r.Name) > longestName || gate.Legible(r.Name) != r.Name {
		return r, fmt.Errorf("the computer's name must be at most %d characters, all of them visible; choose another", longestName)
	}
	service, err := account.At(cmp.Or(r.Service, account.DefaultURL))
	r.Service = string(service)
	return r, err
}

// Pair binds the computer to an account, given a completed request. show gets the code, which must reach only the owner.
func (m *Manager) Pair(ctx context.Context, request PairRequest, show func(account.Code)) error {
	ctx, cancelPairing := context.WithCancelCause(ctx)
	defer cancelPairing(nil)
	if err := m.beginPairing(cancelPairing); err != nil {
		return err
	}
	defer m.update(func(*Status) { m.cancelPairing = nil })
	if err := m.Home.Secrets().Writable(ctx); err != nil {
		return fmt.Errorf("%w, then pair again", err)
	}
	device, err := account.Service(request.Service).Pair(ctx, request.Name, show)
	if err != nil {
		return err
	}
	m.changing.Lock()
	defer m.changing.Unlock()
	if m.pairing.state == Leaving {
		// This is the last chance to revoke the old credential, but its service may be gone for good.
		_ = m.revokeCredential(ctx)
	}
	p := pairing{client: "pairing-" + rand.Text()[:10], service: device.Service, name: request.Name, state: Offline}
	if err = cmp.Or(context.Cause(ctx), m.end(Unpaired)); err == nil {
		err = m.keepCredential(ctx, device.Credential)
	}
	if err == nil {
		err = p.save(m.DB)
	}
	if err != nil {
		return errors.Join(err, device.Remove(m.ctx))
	}
	m.setPairing(p)
	return m.setFullAccess(request.FullAccess)
}

func (m *Manager) beginPairing(cancelPairing context.CancelCauseFunc) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.status.State.Paired():
		return errPaired
	case m.cancelPairing != nil:
		return errPairing
	}
	m.cancelPairing = cancelPairing
	return nil
}

func (m *Manager) keepCredential(ctx context.Context, credential string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, unlockTimeout, store.ErrKeyringLocked)
	defer cancel()
	for {
		err := m.Home.Secrets().Set(ctx, credentialName, credential)
		if !errors.Is(err, store.ErrKeyringLocked) || !timing.Sleep(ctx, pollEvery) {
			return err
		}
	}
}

// SetFullAccess lets the paired account act without asking, or makes it ask again.
func (m *Manager) SetFullAccess(full bool) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	return m.setFullAccess(full)
}

func (m *Manager) setFullAccess(full bool) (err error) {
	caller := m.pairedCaller()
	switch held := m.fullGrants(caller); {
	case caller == nil:
		return errNotPaired
	case full && len(held) == 0:
		return m.Gate.Grant(caller, m.FullAccess)
	case !full:
		for _, grant := range held {
			_, failure := m.Gate.Revoke(grant.ID)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Unpair ends remote access at once and for good. If the account service cannot be told, it keeps the credential and fails.
func (m *Manager) Unpair(ctx context.Context) error {
	m.update(func(*Status) {
		if m.cancelPairing != nil {
			m.cancelPairing(errors.New("the owner called the pairing off"))
		}
	})
	m.changing.Lock()
	defer m.changing.Unlock()
	if state := m.pairing.state; state.Paired() || state == Leaving {
		if err := m.end(Leaving); err != nil {
			return err
		}
		if err := m.revokeCredential(ctx); err != nil {
			return fmt.Errorf("remote access is off, but the account still lists this computer: %w, then do this again", err)
		}
	}
	if err := m.Home.Secrets().Delete(ctx, credentialName); err != nil {
		return fmt.Errorf("remote access is off, but its revoked credential is still saved: %w, then do this again", err)
	}
	return m.end(Unpaired)
}

func (m *Manager) revokeCredential(ctx context.Context) error {
	credential, err := m.Home.Secrets().Get(ctx, credentialName)
	if errors.Is(err, store.ErrNoSecret) {
		return nil
	} else if err != nil {
		return err
	}
	return account.Device{Service: m.pairing.service, Credential: credential}.Remove(ctx)
}
