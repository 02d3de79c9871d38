// Package tunnel gives a loopback port a public address: a supervised Cloudflare quick tunnel, or the owner's own proxy.
package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"bridge/internal/platform"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	folder         = "tunnel"
	addressTimeout = 30 * time.Second
	longestBackoff = time.Minute
)

// Status is that of the public address.
type Status struct {
	// URL is empty while there is no address. It may not work until Answers is set.
	URL     string `json:"url,omitempty"`
	Answers bool   `json:"answers,omitempty"`
	// Downloading is set while cloudflared is being fetched, and Percent says how far that is.
	Downloading bool   `json:"downloading,omitempty"`
	Percent     int    `json:"percent,omitempty"`
	Problem     string `json:"problem,omitempty"`
}

// Tunnel gives one port a public address. Fill in its fields and call Run.
type Tunnel struct {
	Home  store.Home
	Route settings.Route
	Port  int
	// Report gets each new status, and must not block.
	Report func(Status)

	failures atomic.Int32
	mu       sync.Mutex
	status   Status
}

// Run keeps the address up until ctx ends, and returns once cloudflared has gone.
func (t *Tunnel) Run(ctx context.Context) {
	for {
		var err error
		if t.Route.PublicURL != "" {
			err = t.announce(ctx, t.Route.PublicURL)
		} else {
			err = t.runOnce(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		t.set(Status{Problem: err.Error()})
		if !timing.Sleep(ctx, backoff(t.failures.Add(1)-1)) {
			return
		}
	}
}

// ResetBackoff is called once the address has worked, so that the next restart does not wait long.
func (t *Tunnel) ResetBackoff() { t.failures.Store(0) }

func backoff(failures int32) time.Duration {
	return min(time.Second<<min(failures, 6), longestBackoff) + rand.N(time.Second)
}

func (t *Tunnel) set(status Status) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if status != t.status {
		t.status = status
		t.Report(status)
	}
}

func (t *Tunnel) announce(ctx context.Context, address string) error {
	t.set(Status{URL: address})
	quietUntil := time.Now().Add(nameSpreadsIn)
	check := func(young bool) error { return probe(ctx, address, young) }
	return watch(ctx, check, func(failure error) {
		status := Status{URL: address, Answers: failure == nil}
		if failure == nil {
			t.ResetBackoff()
			quietUntil = time.Time{}
		} else if time.Now().After(quietUntil) {
			status.Problem = fmt.Sprintf("the public address does not answer from this computer (%v); check the network and any proxy", failure)
		}
		t.set(status)
	})
}

// runOnce runs one cloudflared, and says why it ended.
func (t *Tunnel) runOnce(ctx context.Context) error {
	// Rules in the person's own cloudflared configuration could send every request elsewhere.
	config := t.Home.Path(folder, "empty.yml")
	if err := store.WriteFile(config, nil); err != nil {
		return err
	}
	program, err := findProgram(ctx, t.Home, t.Route.Cloudflared, func(percent int) { t.set(Status{Downloading: true, Percent: percent}) })
	if err != nil {
		return err
	}
	t.set(Status{})
	cmd := exec.Command(program, "tunnel", "--url", "http://127.0.0.1:"+strconv.Itoa(t.Port), "--no-autoupdate", "--config", config)
	printed := newOutput()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = printed, printed, time.Second
	// So could these variables, which stand for its flags.
	cmd.Env = slices.DeleteFunc(platform.ChildEnv(), func(variable string) bool { return strings.HasPrefix(strings.ToUpper(variable), "TUNNEL_") })
	tree, err := platform.StartTree(cmd)
	if err != nil {
		return fmt.Errorf("start cloudflared: %w; %s", err, installAdvice)
	}
	ctx, ended := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer tree.Kill()
	running.Go(func() { ended(fmt.Errorf("cloudflared ended (%w)", cmp.Or(tree.Wait(), os.ErrProcessDone))) })

	select {
	case address := <-printed.address:
		err = t.announce(ctx, address)
	case <-time.After(addressTimeout):
		err = errors.New("cloudflared gave no address in " + addressTimeout.String())
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	return fmt.Errorf("%w; Bridge will try again. The last line from cloudflared was %.200q", err, printed.lastLine())
}
