package browser

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/gate"
	"bridge/internal/timing"
)

// This outlasts the wait for an answer, so that silence counts as a no.
const routeLockTime = 10 * time.Minute

// routeLocks keep a caller to the route on which it asked for a site, until the owner allows that.
// Otherwise a caller that was told no could try the next route.
type routeLocks struct {
	mu    sync.Mutex
	locks map[callerSite]routeLock
}

type callerSite struct {
	caller *gate.Caller
	origin string
}

type routeLock struct {
	route driver.Route
	until time.Time
}

// take refuses a request whose site is locked to another route. If the request asks the owner, it locks the site until it runs.
func (r *routeLocks) take(caller *gate.Caller, route driver.Route, request *gate.Request) error {
	key := callerSite{caller, request.Target}
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.locks, func(_ callerSite, lock routeLock) bool { return timing.Passed(lock.until) })
	if lock, found := r.locks[key]; found && lock.route != route && route != routeAPI {
		return fmt.Errorf("the owner has not allowed %s on route %q, so Bridge tries no other route to it before %s; ask the owner what they want",
			driver.Site(key.origin), lock.route, lock.until.Format("15:04"))
	}
	if request.Ask == nil {
		return nil
	}
	r.locks[key] = routeLock{route, time.Now().Add(routeLockTime)}
	run := request.Run
	request.Run = func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		r.mu.Lock()
		delete(r.locks, key)
		r.mu.Unlock()
		return run(ctx, consent)
	}
	return nil
}
