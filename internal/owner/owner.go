// Package owner is the API through which the tray and the command line show and steer a service.
package owner

import (
	"context"
	"fmt"
	"time"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/remote"
	"bridge/internal/wire"
)

// KeyVariable names the environment variable that holds the owner key.
const KeyVariable = "BRIDGE_OWNER_KEY"

// ErrKeyNeeded reports a command that "bridge serve" takes only with the right owner key.
var ErrKeyNeeded = &wire.Error{
	Code:    "owner_key",
	Message: "this needs the owner key that \"bridge serve\" was started with; set " + KeyVariable + ", or run the command in a terminal and type it",
}

// What the record calls the two halts, with a service or without.
const (
	PauseSummary = "Pause Bridge"
	StopSummary  = "Stop everything"
)

// Host is the program that hosts a service.
type Host string

// The hosts.
const (
	Tray  Host = "bridge-tray"
	Serve Host = "bridge serve"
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

// API is what the owner can do. A method that widens access may wait for a confirmation,
// or fail with ErrKeyNeeded, so a window must call it off its UI thread.
type API interface {
	Configuration
	Remote
	Chat

	State(ctx context.Context) (State, error)
	// Watch calls show with the state now and after each change, until ctx or the service ends.
	// A slow show skips states, and delays nothing else. Each new audit entry counts as a change.
	Watch(ctx context.Context, show func(State)) error
	Logs(ctx context.Context, query audit.Query) ([]audit.Entry, error)
	Metrics(ctx context.Context) ([]metrics.Site, error)
	// OpenWindow brings up the tray app's window.
	OpenWindow(ctx context.Context) error

	Pause(ctx context.Context) error
	Resume(ctx context.Context) error
	Stop(ctx context.Context) error
	// Approve allows a waiting request. offer is the id of one of its offers, or empty.
	Approve(ctx context.Context, id, offer string) error
	// Answer is Approve for a request that has fields. values are by field id.
	Answer(ctx context.Context, id string, values map[string]any) error
	Deny(ctx context.Context, id string) error
	// Revoke takes the id of a grant or of a caller.
	Revoke(ctx context.Context, id string) error

	// Jobs lists the jobs under way, and then the latest that have ended. Their progress counts as a change.
	Jobs(ctx context.Context) ([]jobs.Job, error)
	CancelJob(ctx context.Context, id string) error

	Tabs(ctx context.Context) ([]lease.Tab, error)
	Attach(ctx context.Context, request lease.Attachment) (lease.Info, error)
	// Steer takes the id of a lease or of its tab. An empty id means the only lease; with Detach, all.
	Steer(ctx context.Context, id string, step lease.Step) error
}
