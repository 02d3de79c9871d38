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
	// unlockPatience is how long an approved pairing waits for a keyring that was locked meanwhile.
	unlockPatience = 2 * time.Minute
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
func (l *Link) Pair(ctx context.Context, request PairRequest, show func(account.Code)) error {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	if err := l.beginPairing(abandon); err != nil {
		return err
	}
	defer l.update(func(*Status) { l.abandon = nil })
	if err := l.Home.Secrets().Writable(ctx); err != nil {
		return fmt.Errorf("%w, then pair again", err)
	}
	device, err := account.Service(request.Service).Pair(ctx, request.Name, show)
	if err != nil {
		return err
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	if l.pairing.standing == Leaving {
		// This is the last chance to revoke the old credential, but its service may be gone for good.
		_ = l.revokeCredential(ctx)
	}
	p := pairing{client: "pairing-" + rand.Text()[:10], service: device.Service, name: request.Name, standing: Offline}
	if err = cmp.Or(context.Cause(ctx), l.end(Unpaired)); err == nil {
		err = l.keepCredential(ctx, device.Credential)
	}
	if err == nil {
		err = p.save(l.DB)
	}
	if err != nil {
		return errors.Join(err, device.Remove(l.ctx))
	}
	l.adopt(p)
	return l.setFullAccess(request.FullAccess)
}

func (l *Link) beginPairing(abandon context.CancelCauseFunc) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.status.State.Paired():
		return errPaired
	case l.abandon != nil:
		return errPairing
	}
	l.abandon = abandon
	return nil
}

func (l *Link) keepCredential(ctx context.Context, credential string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, unlockPatience, store.ErrKeyringLocked)
	defer cancel()
	for {
		err := l.Home.Secrets().Set(ctx, credentialName, credential)
		if !errors.Is(err, store.ErrKeyringLocked) || !timing.Sleep(ctx, lookEvery) {
			return err
		}
	}
}

// SetFullAccess lets the paired account act without asking, or makes it ask again.
func (l *Link) SetFullAccess(full bool) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	return l.setFullAccess(full)
}

func (l *Link) setFullAccess(full bool) (err error) {
	caller := l.pairedCaller()
	switch held := l.fullGrants(caller); {
	case caller == nil:
		return errNotPaired
	case full && len(held) == 0:
		return l.Gate.Grant(caller, l.FullAccess)
	case !full:
		for _, grant := range held {
			_, failure := l.Gate.Revoke(grant.ID)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Unpair ends remote access at once and for good. If the account service cannot be told, it keeps the credential and fails.
func (l *Link) Unpair(ctx context.Context) error {
	l.update(func(*Status) {
		if l.abandon != nil {
			l.abandon(errors.New("the owner called the pairing off"))
		}
	})
	l.changing.Lock()
	defer l.changing.Unlock()
	if standing := l.pairing.standing; standing.Paired() || standing == Leaving {
		if err := l.end(Leaving); err != nil {
			return err
		}
		if err := l.revokeCredential(ctx); err != nil {
			return fmt.Errorf("remote access is off, but the account still lists this computer: %w, then do this again", err)
		}
	}
	if err := l.Home.Secrets().Delete(ctx, credentialName); err != nil {
		return fmt.Errorf("remote access is off, but its revoked credential is still saved: %w, then do this again", err)
	}
	return l.end(Unpaired)
}

func (l *Link) revokeCredential(ctx context.Context) error {
	credential, err := l.Home.Secrets().Get(ctx, credentialName)
	if errors.Is(err, store.ErrNoSecret) {
		return nil
	} else if err != nil {
		return err
	}
	return account.Device{Service: l.pairing.service, Credential: credential}.Remove(ctx)
}
