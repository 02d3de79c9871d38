package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/zalando/go-keyring"
)

// ErrKeyringLocked reports a keyring that exists but gave no answer. What it holds is safe; try again later.
var ErrKeyringLocked = errors.New("the system keyring is locked or does not answer; unlock it")

var errNoKeyring = errors.New("no keyring runs in this session")

const (
	keyringService = "Bridge"
	keyringTimeout = 5 * time.Second
	// Each call to a locked keyring raises the desktop's password dialog, so retries leave it alone for a while.
	keyringBackoff = 2 * time.Minute
)

// backoffUntil is in Unix seconds.
var backoffUntil atomic.Int64

func backOff() { backoffUntil.Store(time.Now().Add(keyringBackoff).Unix()) }

// askKeyring bounds a call that takes no context, and that blocks for as long as the keyring is locked.
func askKeyring(ctx context.Context, call func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, keyringTimeout, ErrKeyringLocked)
	defer cancel()
	type answer struct {
		value string
		err   error
	}
	answered := make(chan answer, 1)
	go func() {
		value, err := callKeyring(ctx, call)
		answered <- answer{value, err}
	}()
	select {
	case a := <-answered:
		return a.value, a.err
	case <-ctx.Done():
		if errors.Is(context.Cause(ctx), ErrKeyringLocked) {
			backOff()
		}
		return "", context.Cause(ctx)
	}
}

func callKeyring(ctx context.Context, call func() (string, error)) (string, error) {
	locked, err := keyringLocked(ctx)
	if err != nil {
		return "", err
	}
	if locked && time.Now().Unix() < backoffUntil.Load() {
		return "", ErrKeyringLocked
	}
	value, err := call()
	switch {
	case errors.Is(err, keyring.ErrNotFound):
		err = ErrNoSecret
	case errors.Is(err, keyring.ErrSetDataTooBig):
		err = errors.New("the secret is too long for the system keyring; check that it is the right one")
	case err != nil:
		backOff()
		return "", fmt.Errorf("%w (%w)", ErrKeyringLocked, err)
	}
	backoffUntil.Store(0)
	return value, err
}
