package chat

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"bridge/internal/timing"
)

const (
	attempts      = 8
	firstBackoff  = 500 * time.Millisecond
	maxRetryAfter = 10 * time.Minute
)

var errRateLimited = errors.New("the server asked Bridge to slow down; try again later")

// Retryable is the error of an attempt that is safe to repeat.
type Retryable struct {
	Cause error
	// After is how long the server asked to be left alone, if it did.
	After time.Duration
}

func (a *Retryable) Error() string { return a.Cause.Error() }
func (a *Retryable) Unwrap() error { return a.Cause }

// Retrier repeats requests to one server, and holds all of them back for as long as it asks.
type Retrier struct {
	mu sync.Mutex
	// quiet is when the server takes requests again.
	quiet time.Time
}

// Do makes attempts until one ends in anything but Retryable. With noRetry, a request gets one at most, and never waits.
func (r *Retrier) Do(ctx context.Context, noRetry bool, attempt func() error) error {
	backoff := firstBackoff
	for n := 1; ; n++ {
		for hold := r.hold(0); hold > 0; hold = r.hold(0) {
			if noRetry || hold > maxRetryAfter || !timing.Sleep(ctx, hold) {
				return errRateLimited
			}
		}
		err := attempt()
		again, repeatable := errors.AsType[*Retryable](err)
		if !repeatable {
			return err
		}
		if r.hold(again.After); noRetry || n == attempts || !timing.Sleep(ctx, backoff) {
			return err
		}
		backoff *= 2
	}
}

// hold extends the quiet time to at least the given length, and returns what is left of it.
func (r *Retrier) hold(length time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if until := time.Now().Add(length); until.After(r.quiet) {
		r.quiet = until
	}
	return time.Until(r.quiet)
}

// NeverSent reports whether a request failed before there was a connection to send it on.
func NeverSent(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "dial" || failure.Op == "proxyconnect")
}

// Client returns an HTTP client that follows no redirect, which would carry a key elsewhere. It reuses
// no connection either: a send that fails on a stale one cannot be told from a send that went out.
func Client(timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout: timeout, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
