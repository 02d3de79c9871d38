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

// This outlasts the wait for an answer, so that silence counts as the no that it is.
const heldToRoute = 10 * time.Minute

// unanswered remembers the requests for a site that the owner has not allowed, so that a caller
// who was told no on one route cannot try the next.
type unanswered struct {
	mu    sync.Mutex
	asked map[asking]attempt
}

type asking struct {
	caller *gate.Caller
	origin string
}

type attempt struct {
	route driver.Route
	until time.Time
}

// plan makes a request on a route, unless the owner was asked about its site on another and did not allow it.
func (u *unanswered) plan(w wish, route driver.Route, plan func() (*gate.Request, error)) (*gate.Request, error) {
	request, err := plan()
	if err != nil {
		return nil, err
	}
	key := asking{w.caller, request.Target}
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.asked, func(_ asking, a attempt) bool { return timing.Passed(a.until) })
	if earlier, found := u.asked[key]; found && earlier.route != route && route != routeAPI {
		return nil, fmt.Errorf("the owner has not allowed %s on route %q, so Bridge tries no other route to it before %s; ask the owner what they want",
			driver.Site(key.origin), earlier.route, earlier.until.Format("15:04"))
	}
	if request.Ask == nil {
		return request, nil
	}
	u.asked[key] = attempt{route, time.Now().Add(heldToRoute)}
	run := request.Run
	request.Run = func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		u.mu.Lock()
		delete(u.asked, key)
		u.mu.Unlock()
		return run(ctx, consent)
	}
	return request, nil
}
