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

	maxFinal     = 8000
	maxError     = 1000
	maxToolCalls = 6
	shortID      = 8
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

// The ids of the two agents that every listing has.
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
	// ToolCalls are the latest of ToolCallCount.
	ToolCalls     []ToolCall `json:"steps,omitempty"`
	ToolCallCount int        `json:"stepCount,omitempty"`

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

// ToolCall is what is kept of one.
type ToolCall struct {
	ID     string `json:"id,omitempty"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	Ended  bool   `json:"ended,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// Short is enough of the id to tell jobs apart at a glance.
func (j Job) Short() string { return j.ID[:min(len(j.ID), shortID)] }

// Status is what a caller is told about its job.
type Status struct {
	ID              string          `json:"job_id"`
	State           State           `json:"state"`
	Agent           string          `json:"agent"`
	Folder          string          `json:"cwd"`
	Mode            agent.Mode      `json:"mode"`
	Interactive     bool            `json:"interactive,omitempty"`
	Final           string          `json:"final,omitempty"`
	Error           string          `json:"error,omitempty"`
	ErrorType       agent.ErrorType `json:"error_type,omitempty"`
	Denials         int             `json:"permission_denials,omitempty"`
	Thread          string          `json:"thread_id,omitempty"`
	Created         string          `json:"created_at,omitempty"`
	Finished        string          `json:"finished_at,omitempty"`
	ExitCode        *int            `json:"exit_code,omitempty"`
	CancelRequested bool            `json:"cancel_requested,omitempty"`
	Truncated       bool            `json:"output_truncated,omitempty"`
	Pending         []form.Form     `json:"pending_requests,omitempty"`
}

// Status lacks the pending form, which only the service knows.
func (j Job) Status() Status {
	return Status{
		ID: j.ID, State: j.State, Agent: j.Agent, Folder: j.Folder, Mode: j.Mode, Interactive: j.Interactive,
		Final: j.Final, Error: j.Error, ErrorType: j.ErrorType, Denials: j.Denials, Thread: j.Thread, ExitCode: j.ExitCode,
		Created: timestamp(j.Created), Finished: timestamp(j.Finished), CancelRequested: j.CancelRequested, Truncated: j.Truncated,
	}
}

func timestamp(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.UTC().Format("2006-01-02T15:04:05.000Z")
}

// clipJSON returns the longest start of text that takes at most size bytes as a JSON string.
func clipJSON(text string, size int) string {
	start := func(length int) string { return strings.ToValidUTF8(text[:length], "") }
	return start(sort.Search(min(len(text), size), func(length int) bool {
		encoded, _ := json.Marshal(start(length + 1))
		return len(encoded) > size
	}))
}
