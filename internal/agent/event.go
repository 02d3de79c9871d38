package agent

import (
	"fmt"
	"strings"
)

// EventType names an event. A consumer ignores those that it does not know.
type EventType string

// The events, each with the fields that it sets.
const (
	Text            EventType = "text"             // Text, a piece of the answer
	ToolStart       EventType = "tool_start"       // Name, Detail, ToolCallID
	ToolEnd         EventType = "tool_end"         // Name, Detail, ToolCallID, OK
	ApprovalRequest EventType = "approval_request" // ID, Prompt: a permission form is with the Asker
	ChoiceRequest   EventType = "choice_request"   // ID, Prompt: an input form is with the Asker
	Artifact        EventType = "artifact"         // Path, Mime
	Usage           EventType = "usage"            // InputTokens, OutputTokens, CostUSD
	Session         EventType = "session"          // SessionID, Model, as soon as either is known
	Error           EventType = "error"            // Message; not fatal by itself
	// Done comes once, last. It sets ExitCode, Text, SessionID, Model, StopReason, Denials and Truncated,
	// and after a failure also ErrorType and Message.
	Done EventType = "done"
)

// Event is one step of a run. Its text holds no terminal escapes.
type Event struct {
	Type EventType `json:"type"`
	Text string    `json:"text,omitempty"`

	Name       string `json:"name,omitempty"`
	Detail     string `json:"detail,omitempty"`
	ToolCallID string `json:"toolCallId,omitempty"`
	OK         *bool  `json:"ok,omitempty"`

	ID     string `json:"id,omitempty"`
	Prompt string `json:"prompt,omitempty"`

	Path string `json:"path,omitempty"`
	Mime string `json:"mime,omitempty"`

	InputTokens  int64   `json:"inputTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	CostUSD      float64 `json:"costUsd,omitempty"`

	SessionID string `json:"sessionId,omitempty"`
	Model     string `json:"model,omitempty"`
	Message   string `json:"message,omitempty"`

	// ExitCode is 0 only if the turn succeeded, whatever the agent's process exited with.
	ExitCode *int `json:"exitCode,omitempty"`
	// ProcessExit is what that process exited with, if it did so by itself.
	ProcessExit *int      `json:"-"`
	StopReason  string    `json:"stopReason,omitempty"`
	ErrorType   ErrorType `json:"errorType,omitempty"`
	Denials     int       `json:"permissionDenials,omitempty"`
	Truncated   bool      `json:"truncated,omitempty"`
}

// Failed reports whether a ToolEnd or Done event is a failure.
func (e Event) Failed() bool { return e.ErrorType != "" || e.OK != nil && !*e.OK }

// Progress words a step of a run for a person. It is empty for the events that are no steps.
func (e Event) Progress() string {
	switch {
	case e.Type == ToolStart:
		return strings.TrimSuffix("-> "+e.Name+": "+e.Detail, ": ")
	case e.Type == ToolEnd && e.Failed():
		return "x " + e.Name + " failed"
	case e.Type == ToolEnd:
		return "ok " + e.Name
	case e.Type == Artifact:
		return "artifact: " + e.Path
	case e.Type == Error:
		return "error: " + e.Message
	}
	return ""
}

// ErrorType is why a run failed.
type ErrorType string

// The reasons. Cancelled and TimedOut outrank the others.
const (
	BadRequest          ErrorType = "bad_request"
	Unavailable         ErrorType = "agent_unavailable"
	PermissionDenied    ErrorType = "permission_denied"
	UnsupportedApproval ErrorType = "unsupported_approval"
	AgentError          ErrorType = "agent_error"
	MissingCompletion   ErrorType = "missing_completion"
	ProcessError        ErrorType = "process_error"
	Cancelled           ErrorType = "cancelled"
	TimedOut            ErrorType = "timed_out"
)

// Failure is an error that knows its type.
type Failure struct {
	Type   ErrorType
	Reason string
	// ExitCode is that of the agent's process, if it has a telling one.
	ExitCode int
}

// Fail makes a Failure.
func Fail(kind ErrorType, format string, args ...any) *Failure {
	return &Failure{Type: kind, Reason: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.Reason }
