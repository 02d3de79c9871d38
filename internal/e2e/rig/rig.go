// Package rig runs the real Bridge for tests and benchmarks.
//
// New starts a service and a browser. That is costly, so subtests share one rig:
//
//	r := rig.New(t, rig.BrowserOptions{})
//	site := rig.NewSite(t, rig.Pages{"/": "<button>Save</button>"})
//	t.Run("click", func(t *testing.T) {
//		tab, agent := r.Lease(t, site.URL("shop.test", "/"), lease.Rights{Level: lease.AskEachStep})
//		click := agent.Go(t, "browser_click", rig.Args{"ref": agent.Ref(t, "button", "Save")})
//		r.Owner.Approve(t, r.Owner.Prompt(t))
//		click.Wait(t).OK(t)
//		tab.Await(t, "window.saved")
//	})
//
// A test that hosts or plays the service itself takes only the parts that it needs from a Sandbox.
// Whatever a function starts ends with the test that it was given, and a failed test shows its logs.
package rig

import (
	"context"
	"testing"
	"time"

	"bridge/internal/browser/lease"
	"bridge/internal/owner"
)

// Patience bounds every wait. It is there to explain a hang, so it is far above any real duration.
const Patience = 90 * time.Second

const pollEvery = 20 * time.Millisecond

// Rig is "bridge serve", its owner and a browser that is connected to it.
type Rig struct {
	*Sandbox
	Service *Process
	Owner   *Owner
	Browser *Browser

	// test owns the parts, including a service that a subtest restarts.
	test testing.TB
}

// New returns once the browser's extension has reached the service.
func New(t testing.TB, options BrowserOptions) *Rig {
	t.Helper()
	r := &Rig{Sandbox: NewSandbox(t), test: t}
	r.Service = r.Serve(t)
	r.Owner = r.DialOwner(t)
	r.Browser = r.StartBrowser(t, options)
	r.Owner.AwaitBrowser(t)
	return r
}

// Restart stops the service if it still runs, starts it again, and waits for the browser to find it.
// Service and Owner are then the new ones.
func (r *Rig) Restart(t testing.TB) {
	t.Helper()
	r.Service.Stop(t)
	r.Service = r.Serve(r.test)
	r.Owner = r.DialOwner(r.test)
	r.Owner.AwaitBrowser(t)
}

// Lease opens url in a fresh tab and attaches it to a fresh agent.
func (r *Rig) Lease(t testing.TB, url string, rights lease.Rights, origins ...string) (*Tab, *Agent) {
	t.Helper()
	tab, agent := r.Browser.Open(t, url), r.Connect(t)
	r.Owner.Attach(t, tab, lease.Attachment{Rights: rights, Origins: origins, To: agent.Caller})
	return tab, agent
}

// Connect starts an agent and learns its caller id. The service has forgotten it by the end of the test.
func (r *Rig) Connect(t testing.TB) *Agent {
	t.Helper()
	known := map[string]bool{}
	for _, caller := range r.Owner.State(t).Callers {
		known[caller.ID] = true
	}
	agent := r.StartAgent(t)
	for _, caller := range r.Owner.State(t).Callers {
		if !known[caller.ID] {
			agent.Caller = caller.ID
		}
	}
	if agent.Caller == "" {
		t.Fatal("the agent was not registered by the time of its initialize reply")
	}
	t.Cleanup(func() {
		agent.Close()
		// A test that has stopped the service has nothing to wait for.
		_, _ = r.Owner.await(func(state owner.State) bool { return !hasCaller(state, agent.Caller) })
	})
	return agent
}

func hasCaller(state owner.State, id string) bool {
	for _, caller := range state.Callers {
		if caller.ID == id {
			return true
		}
	}
	return false
}

// Eventually waits for something that sends no signal, such as a file or a window.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for !holds() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pollEvery)
	}
}

// patiently does not use the test's context, which has ended by the time that cleanups run.
func patiently() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), Patience)
}
