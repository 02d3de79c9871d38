package owner

import (
	"context"
	"fmt"
	"os"
	runtimemetrics "runtime/metrics"
	"slices"
	"time"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/remote"
	"bridge/internal/timing"
	"bridge/internal/version"
)

// State is everything that an owner surface shows, at one moment.
type State struct {
	Version string    `json:"version"`
	Host    Host      `json:"host"`
	PID     int       `json:"pid"`
	Program string    `json:"program"`
	Home    string    `json:"home"`
	Started time.Time `json:"started"`
	Paused  bool      `json:"paused"`
	// RunningJobs counts, during a pause, the jobs that go on.
	RunningJobs int `json:"runningJobs,omitempty"`
	// Fault says why actions are refused although Bridge is not paused.
	Fault     string            `json:"fault,omitempty"`
	Browsers  []lease.Browser   `json:"browsers"`
	Callers   []gate.CallerInfo `json:"callers"`
	Leases    []lease.Info      `json:"leases"`
	Approvals []gate.Prompt     `json:"approvals"`
	Grants    []gate.Grant      `json:"grants"`
	Denials   []gate.Denial     `json:"denials"`
	Remote    remote.Status     `json:"remote"`
	Runtime   Runtime           `json:"runtime"`
}

// JobsNote says what a pause leaves running. It is empty if nothing.
func (s State) JobsNote() string {
	switch s.RunningJobs {
	case 0:
		return ""
	case 1:
		return "1 job is still running; Stop everything ends it."
	}
	return fmt.Sprintf("%d jobs are still running; Stop everything ends them.", s.RunningJobs)
}

// Runtime is what the service's process holds. A figure that keeps rising means a leak.
type Runtime struct {
	Goroutines uint64 `json:"goroutines"`
	// HeapBytes is what the last garbage collection found in use.
	HeapBytes uint64 `json:"heapBytes"`
}

// GetState returns the state now.
var GetState = query("state", quick, func(_ context.Context, s Surface) (State, error) { return s.state(), nil })

// Watch calls show with the state now and after each change, until ctx or the service ends.
// A slow show skips states, and delays nothing else. Each new audit entry counts as a change.
func Watch(ctx context.Context, api API, show func(State)) error {
	return watch(ctx, api, none{}, show)
}

var watch = stream("watch-state", latestOnly, func(ctx context.Context, s Surface, _ none, show func(State)) error {
	ctx, stop := timing.Within(ctx, s.Lifetime)
	defer stop()
	for {
		// Subscribing before reading means that no change can fall between the two.
		changed := s.Changes.Next()
		show(s.state())
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
})

// Logs searches the audit record.
var Logs = request("search-logs", quick|fromDatabase|needsHistory, func(ctx context.Context, s Surface, query audit.Query) ([]audit.Entry, error) {
	return audit.Search(ctx, s.DB, query)
})

// Metrics returns the counts of each site.
var Metrics = query("metrics", quick|fromDatabase|needsHistory, func(ctx context.Context, s Surface) ([]metrics.Site, error) {
	return s.Metrics.Sites(ctx)
})

func (b *Backend) state() State {
	samples := []runtimemetrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(samples)
	state := State{
		Version: version.Number, Host: b.Host, PID: os.Getpid(), Home: string(b.Home), Started: b.Started, Paused: b.Gate.Paused(),
		Approvals: b.Gate.Prompts(), Grants: b.Gate.Grants(), Denials: b.Gate.Denials(), Remote: b.Remote.Status(),
		Browsers: []lease.Browser{}, Callers: []gate.CallerInfo{}, Leases: []lease.Info{},
		Runtime: Runtime{Goroutines: samples[0].Value.Uint64(), HeapBytes: samples[1].Value.Uint64()},
	}
	state.Program, _ = os.Executable()
	if state.Paused {
		recent, _ := b.Jobs.Recent()
		state.RunningJobs = len(slices.DeleteFunc(recent, func(job jobs.Job) bool { return job.State.Ended() || job.CancelRequested }))
	}
	if fault := b.Gate.Fault(); fault != nil {
		state.Fault = fault.Error()
	}
	for _, browser := range b.Browser.Hub.Browsers() {
		state.Browsers = append(state.Browsers, lease.Browser{Name: gate.Legible(browser.Name), Outdated: browser.Outdated})
	}
	for _, caller := range b.Gate.Callers() {
		state.Callers = append(state.Callers, caller.CallerInfo)
	}
	for _, tab := range b.Browser.Leases.Tabs() {
		state.Leases = append(state.Leases, tab.Info())
	}
	return state
}
