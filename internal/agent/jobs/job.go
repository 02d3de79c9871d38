// Package jobs runs coding agents in the background. A detached supervisor owns each job and keeps its row
// in the database, so that a job outlives the service and whoever started it.
package jobs

import (
	"encoding/json"
	"slices"
	"sort"
	"strings"
	"time"

	"bridge/internal/agent"
	"bridge/internal/form"
)

// Bounds of a job.
const (
	MaxPrompt      = 64 << 10
	DefaultTimeout = 30 * time.Minute
	LongestTimeout = 24 * time.Hour

	maxFinal = 8000
	maxError = 1000
	maxSteps = 6
	shortID  = 8
)

// State is how far a job has got.
type State string

// The states. Those from Completed on are final.
const (
	Queued        State = "queued"
	Running       State = "running"
	WaitingOnUser State = "waiting_on_user"
	Completed     State = "completed"
	Failed        State = "failed"
	Cancelled     State = "cancelled"
	TimedOut      State = "timed_out"
)

// Ended reports whether the state is final.
func (s State) Ended() bool { return !slices.Contains([]State{Queued, Running, WaitingOnUser}, s) }

// The ids that the API gives to the two agents that it knows best.
const (
	codexID  = "codex"
	claudeID = "claude"
)

// Job is what is stored about a job. It holds neither the whole prompt nor anything that a tool returned.
type Job struct {
	ID              string `json:"id"`
	State           State  `json:"state"`
	CancelRequested bool   `json:"cancelRequested"`

	Agent       string     `json:"agent"`
	AgentName   string     `json:"agentName"`
	Title       string     `json:"title"`
	Folder      string     `json:"folder"`
	Mode        agent.Mode `json:"mode"`
	Interactive bool       `json:"interactive"`
	Starter     Starter    `json:"starter"`
	Created     time.Time  `json:"created"`
	// Supervisor is a process id. It serves to recognise the supervisor's connection, and is never signalled.
	Supervisor int `json:"supervisor,omitempty"`

	Thread string `json:"thread,omitempty"`
	// Steps are the latest of StepCount tool calls.
	Steps     []Step `json:"steps,omitempty"`
	StepCount int    `json:"stepCount,omitempty"`

	Finished  time.Time       `json:"finished,omitzero"`
	Final     string          `json:"final,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	Error     string          `json:"error,omitempty"`
	ErrorType agent.ErrorType `json:"errorType,omitempty"`
	Denials   int             `json:"denials,omitempty"`
	ExitCode  *int            `json:"exitCode,omitempty"`
}

// Starter is who started a job. A job from the command line has only a name.
type Starter struct {
	Name   string `json:"name"`
	Door   string `json:"door,omitempty"`
	Client string `json:"client,omitempty"`
	// Grant is the id of the grant that the job runs under, if any.
	Grant string `json:"grant,omitempty"`
}

// Step is one tool call.
type Step struct {
	ID     string `json:"id,omitempty"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	Ended  bool   `json:"ended,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// Short is enough of the id to tell jobs apart at a glance.
func (j Job) Short() string { return j.ID[:min(len(j.ID), shortID)] }

// Receipt is the API's reply to a start.
type Receipt struct {
	ID              string `json:"job_id"`
	State           State  `json:"state"`
	Agent           string `json:"agent"`
	Cwd             string `json:"cwd"`
	Sandbox         string `json:"sandbox"`
	Interactive     bool   `json:"interactive"`
	PermissionScope string `json:"permission_scope,omitempty"`
}

// Status is the API's record of a job. What is not known is null.
type Status struct {
	Receipt
	Final           string           `json:"final"`
	Error           *string          `json:"error"`
	ErrorType       *agent.ErrorType `json:"error_type"`
	Denials         int              `json:"permission_denials"`
	Thread          *string          `json:"thread_id"`
	Created         *string          `json:"created_at"`
	Finished        *string          `json:"finished_at"`
	ExitCode        *int             `json:"exit_code"`
	CancelRequested bool             `json:"cancel_requested"`
	Truncated       bool             `json:"output_truncated"`
	NeedsUserAction bool             `json:"needs_user_action,omitempty"`
	Pending         []form.Form      `json:"pending_requests,omitzero"`
}

// Cancellation is the API's reply to a cancel.
type Cancellation struct {
	ID              string `json:"job_id"`
	State           State  `json:"state"`
	Agent           string `json:"agent"`
	CancelRequested bool   `json:"cancel_requested"`
}

// Receipt describes the job as the API does at its start.
func (j Job) Receipt() Receipt {
	receipt := Receipt{ID: j.ID, State: j.State, Agent: j.Agent, Cwd: j.Folder, Sandbox: "read-only", Interactive: j.Interactive}
	scope := "read-only-tools"
	if j.Mode == agent.Write {
		receipt.Sandbox, scope = "workspace-write", "accept-edits"
	}
	if j.Agent == claudeID {
		receipt.PermissionScope = scope
	}
	return receipt
}

// Status describes the job as the API does. Only the service knows its pending form.
func (j Job) Status() Status {
	status := Status{
		Receipt: j.Receipt(), Final: j.Final, Error: orNull(j.Error), ErrorType: orNull(j.ErrorType), Denials: j.Denials,
		Thread: orNull(j.Thread), Created: stamp(j.Created), Finished: stamp(j.Finished), ExitCode: j.ExitCode,
		CancelRequested: j.CancelRequested, Truncated: j.Truncated, NeedsUserAction: j.ErrorType == agent.PermissionDenied,
	}
	if j.Interactive {
		status.Pending = []form.Form{}
	}
	return status
}

// Cancellation describes the job as the API does after a cancel.
func (j Job) Cancellation() Cancellation {
	return Cancellation{ID: j.ID, State: j.State, Agent: j.Agent, CancelRequested: j.CancelRequested}
}

func orNull[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}

func stamp(moment time.Time) *string {
	if moment.IsZero() {
		return nil
	}
	return new(moment.UTC().Format("2006-01-02T15:04:05.000Z"))
}

// fit returns the longest start of text that takes at most size bytes as a JSON string.
func fit(text string, size int) string {
	start := func(length int) string { return strings.ToValidUTF8(text[:length], "") }
	return start(sort.Search(min(len(text), size), func(length int) bool {
		encoded, _ := json.Marshal(start(length + 1))
		return len(encoded) > size
	}))
}
