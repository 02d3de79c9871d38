package httpapi

import "encoding/json"

// The two agents that Shapes Bridge has rules for.
const (
	codexID  = "codex"
	claudeID = "claude"
)

// Receipt is the reply to a start. Like the other replies here, it is Shapes Bridge's, and "bridge job" prints it too.
type Receipt struct {
	ID              string `json:"job_id"`
	State           string `json:"state"`
	Agent           string `json:"agent"`
	Cwd             string `json:"cwd"`
	Sandbox         string `json:"sandbox"`
	Interactive     bool   `json:"interactive"`
	PermissionScope string `json:"permission_scope,omitempty"`
}

// Status is the record of a job. What is not known is null.
type Status struct {
	Receipt
	Final           string            `json:"final"`
	Error           *string           `json:"error"`
	ErrorType       *string           `json:"error_type"`
	Denials         int               `json:"permission_denials"`
	Thread          *string           `json:"thread_id"`
	Created         *string           `json:"created_at"`
	Finished        *string           `json:"finished_at"`
	ExitCode        *int              `json:"exit_code"`
	CancelRequested bool              `json:"cancel_requested"`
	Truncated       bool              `json:"output_truncated"`
	NeedsUserAction bool              `json:"needs_user_action,omitempty"`
	Pending         []json.RawMessage `json:"pending_requests,omitzero"`
}

// Cancellation is the reply to a cancel.
type Cancellation struct {
	ID              string `json:"job_id"`
	State           string `json:"state"`
	Agent           string `json:"agent"`
	CancelRequested bool   `json:"cancel_requested"`
}

// Cancellation is the part of the record that answers a cancel.
func (s Status) Cancellation() Cancellation {
	return Cancellation{s.ID, s.State, s.Agent, s.CancelRequested}
}

// StatusOf turns what the agent actions say about a job into its record.
func StatusOf(job any) Status {
	s := recode[struct {
		Status
		Mode string
	}](job)
	scope := "read-only-tools"
	if s.Sandbox = "read-only"; s.Mode == "write" {
		s.Sandbox, scope = "workspace-write", "accept-edits"
	}
	if s.Agent == claudeID {
		s.PermissionScope = scope
	}
	if s.Interactive && s.Pending == nil {
		s.Pending = []json.RawMessage{}
	}
	switch {
	case s.ErrorType == nil, *s.ErrorType == "unsupported_approval":
	case *s.ErrorType == "permission_denied":
		s.NeedsUserAction = true
	case s.Interactive:
		s.ErrorType = nil
	// Codex's failures are told apart by exit code alone.
	case *s.ErrorType == "agent_error" && s.Agent == codexID && s.ExitCode != nil && *s.ExitCode == 0:
		*s.ErrorType = "missing_completion"
	case *s.ErrorType == "agent_error" && s.Agent == codexID, *s.ErrorType == "agent_unavailable", *s.ErrorType == "bad_request":
		*s.ErrorType = "process_error"
	}
	return s.Status
}

// recode reads an action's data by its JSON names, since a door does not know a power's types.
func recode[T any](data any) (value T) {
	encoded, _ := json.Marshal(data)
	_ = json.Unmarshal(encoded, &value)
	return value
}
