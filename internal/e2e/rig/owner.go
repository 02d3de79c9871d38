package rig

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

// Owner is the person who steers the service. Its methods fail the test on an error; API returns it.
type Owner struct{ API Calls }

// DialOwner connects to the sandbox's running service with the owner key.
func (s *Sandbox) DialOwner(t testing.TB) *Owner {
	t.Helper()
	client, err := owner.Dial(context.Background(), s.Home, s.OwnerKey)
	must(t, err)
	t.Cleanup(func() { client.Close() })
	return &Owner{API: Calls{client}}
}

// State returns the state now.
func (o *Owner) State(t testing.TB) owner.State {
	t.Helper()
	ctx, cancel := patiently()
	defer cancel()
	state, err := o.API.State(ctx)
	must(t, err)
	return state
}

// Await returns the first state, from now on, of which holds is true.
func (o *Owner) Await(t testing.TB, what string, holds func(owner.State) bool) owner.State {
	t.Helper()
	state, err := o.await(holds)
	if err != nil {
		t.Fatalf("gave up waiting for %s: %v\nlast state: %+v", what, err, state)
	}
	return state
}

func (o *Owner) await(holds func(owner.State) bool) (owner.State, error) {
	ctx, cancel := patiently()
	defer cancel()
	var (
		mu    sync.Mutex
		last  owner.State
		found bool
	)
	err := o.API.Watch(ctx, func(state owner.State) {
		mu.Lock()
		defer mu.Unlock()
		if !found {
			if last, found = state, holds(state); found {
				cancel()
			}
		}
	})
	mu.Lock()
	defer mu.Unlock()
	if found {
		return last, nil
	}
	return last, fmt.Errorf("the watch ended: %w", cmp.Or(err, ctx.Err(), io.EOF))
}

// AwaitBrowser waits until an extension has connected.
func (o *Owner) AwaitBrowser(t testing.TB) {
	t.Helper()
	o.Await(t, "the browser to connect", func(state owner.State) bool { return len(state.Browsers) > 0 })
}

// Prompt waits until a request waits, and returns the oldest.
func (o *Owner) Prompt(t testing.TB) gate.Prompt {
	t.Helper()
	return o.Await(t, "a prompt", func(state owner.State) bool { return len(state.Approvals) > 0 }).Approvals[0]
}

// Approve allows one request, with none of its offers.
func (o *Owner) Approve(t testing.TB, prompt gate.Prompt) {
	t.Helper()
	must(t, o.API.Approve(t.Context(), prompt.ID, ""))
}

// Deny refuses a request.
func (o *Owner) Deny(t testing.TB, prompt gate.Prompt) {
	t.Helper()
	must(t, o.API.Deny(t.Context(), prompt.ID))
}

// ApproveAll allows every request until the test ends. The function that it returns lists those so far.
func (o *Owner) ApproveAll(t testing.TB) func() []gate.Prompt {
	var (
		mu       sync.Mutex
		approved []gate.Prompt
		running  sync.WaitGroup
	)
	running.Go(func() {
		_ = o.API.Watch(t.Context(), func(state owner.State) {
			mu.Lock()
			defer mu.Unlock()
			for _, prompt := range state.Approvals {
				if !slices.ContainsFunc(approved, func(seen gate.Prompt) bool { return seen.ID == prompt.ID }) {
					approved = append(approved, prompt)
					go func() { _ = o.API.Approve(t.Context(), prompt.ID, "") }()
				}
			}
		})
	})
	t.Cleanup(running.Wait)
	return func() []gate.Prompt {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(approved)
	}
}

// TabID returns the id by which "bridge tabs" lists a tab.
func (o *Owner) TabID(t testing.TB, tab *Tab) string {
	t.Helper()
	wanted := regexp.MustCompile(fmt.Sprintf(`(^|\D)%d$`, tab.ChromeID(t)))
	ctx, cancel := patiently()
	defer cancel()
	tabs, err := o.API.Tabs(ctx)
	must(t, err)
	i := slices.IndexFunc(tabs, func(listed lease.Candidate) bool { return wanted.MatchString(listed.ID) })
	if i < 0 {
		t.Fatalf("no listed tab matches %s: %+v", wanted, tabs)
	}
	return tabs[i].ID
}

// Attach leases tab, filling in attachment.Tab.
func (o *Owner) Attach(t testing.TB, tab *Tab, attachment lease.Attachment) lease.Info {
	t.Helper()
	attachment.Tab = o.TabID(t, tab)
	ctx, cancel := patiently()
	defer cancel()
	info, err := o.API.Attach(ctx, attachment)
	must(t, err)
	return info
}
