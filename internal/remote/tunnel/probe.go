package tunnel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"bridge/internal/timing"
)

const (
	probeTimeout = 8 * time.Second
	probeEvery   = 30 * time.Second
	firstRetry   = 250 * time.Millisecond
	// A tunnel that Cloudflare has dropped, as it does during a long sleep, never comes back, yet cloudflared runs on.
	longestSilence = 90 * time.Second
	// A resolver that is asked for a new name too early remembers for half an hour that there is none.
	// Until the name is this old, a probe dials the parent domain, which the same servers answer for.
	nameSpreadsIn = 20 * time.Second
)

var errNotThisDoor = errors.New("it answers, but not as Bridge does")

// watch checks that an address leads to the door, and reports each result. It returns when ctx ends, or when the
// address has long been dead. One that this computer cannot reach at all may still work from elsewhere, so it is kept.
func watch(ctx context.Context, check func(young bool) error, report func(failure error)) error {
	born := time.Now()
	alive, reachable, wait := born, false, firstRetry
	for {
		failure := check(time.Since(born) < nameSpreadsIn)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		reachable = reachable || failure == nil || errors.Is(failure, errNotThisDoor)
		report(failure)
		pause := probeEvery
		switch {
		case failure == nil:
			alive, wait = time.Now(), firstRetry
		case reachable && time.Since(alive) > longestSilence:
			return fmt.Errorf("the public address has stopped answering (%w)", failure)
		default:
			pause, wait = wait, min(wait*3/2, probeEvery)
		}
		if !timing.Sleep(ctx, pause) {
			return context.Cause(ctx)
		}
	}
}

func probe(ctx context.Context, address string, young bool) error {
	client := http.Client{
		Timeout:       probeTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true,
			DialContext: func(ctx context.Context, network, target string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, dialled(target, young))
			},
		},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/health", nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	var health struct{ OK bool }
	if json.NewDecoder(io.LimitReader(response.Body, 1024)).Decode(&health) != nil || !health.OK {
		return fmt.Errorf("%w (HTTP status %d)", errNotThisDoor, response.StatusCode)
	}
	return nil
}

func dialled(target string, young bool) string {
	if young && strings.HasSuffix(target, "."+domain+":443") {
		return domain + ":443"
	}
	return target
}
