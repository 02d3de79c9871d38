// Package agent is what all coding agents have in common: a request, one stream of events, and forms
// through which a run asks a person. Each harness adapts one agent to that; Run drives any of them.
package agent

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Harness adapts one agent.
type Harness interface {
	Manifest() Manifest
	// Probe says whether the agent can be used. It sends no prompt and reveals no account.
	Probe(ctx context.Context, config Config) Availability
	// Run plays one turn, and is called only by the function Run. It returns nil only if the agent said
	// that it finished, and returns soon after ctx ends, with all of its processes gone.
	Run(ctx context.Context, turn *Turn) error
}

// Mode is how much a run may change.
type Mode string

// The modes. The zero value means ReadOnly.
const (
	// ReadOnly changes nothing, and never asks to.
	ReadOnly Mode = "read-only"
	// AskFirst asks before each change.
	AskFirst Mode = "ask"
	// Write edits files in the folder. It asks for more if the request has an Asker, and is otherwise refused.
	Write Mode = "write"
)

// ParseMode also takes each agent's own name for a mode.
func ParseMode(name string) (Mode, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "", "read-only", "plan", "standard", "dontask":
		return ReadOnly, nil
	case "ask", "manual":
		return AskFirst, nil
	case "write", "workspace-write", "acceptedits", "accept-edits":
		return Write, nil
	}
	return "", fmt.Errorf("Bridge does not run agents in the mode %q; choose read-only, ask or write", name)
}

// IsModeKey reports whether a setting is one of those that choose a harness's mode.
func IsModeKey(key string) bool {
	return key == "permissionMode" || key == "sandbox" || key == "approvals"
}

// Limits of a run.
const (
	MaxPrompt = 4 << 20
	// MaxAnswer bounds the text of a Done event. Text events are never cut.
	MaxAnswer = 1 << 20

	DefaultAnswerWithin = 5 * time.Minute
	DefaultSilence      = 15 * time.Minute
)

// Request is one turn of a conversation. A deadline on Run's context is its time limit.
type Request struct {
	Prompt string `json:"prompt"`
	// Folder is the absolute path that the agent works in.
	Folder string `json:"workspace"`
	Mode   Mode   `json:"mode,omitempty"`
	// Resume is the SessionID of an earlier turn.
	Resume      string       `json:"sessionId,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Config holds settings of the harness. Those that it lacks come from the environment or the manifest.
	Config Config `json:"config,omitempty"`
	// Env is added to the agent's environment, which holds none of Bridge's own secrets.
	Env map[string]string `json:"env,omitempty"`
	// Servers reach the agent for this run only. Their tools run unasked in every mode, so they must guard themselves.
	Servers []MCPServer `json:"mcpServers,omitempty"`
	// Confined takes away the agent's web tools, and turns on its sandbox, with no network, where it has one.
	Confined bool `json:"confined,omitempty"`
	// TrustFolder lets the agent load what FolderSettings lists. Without it those files are left out;
	// where the agent cannot leave them out, the run asks first.
	TrustFolder bool `json:"trustFolder,omitempty"`

	// Ask puts forms to a person. Without it, the answer to each is no.
	Ask Asker `json:"-"`
	// AnswerWithin is how long a form waits. Zero means DefaultAnswerWithin.
	AnswerWithin time.Duration `json:"-"`
	// Silence is how long the agent may say nothing while no form waits. Zero means DefaultSilence.
	Silence time.Duration `json:"-"`
	// Started, if set, learns the id of the process at the root of the run, before the prompt is sent.
	Started func(pid int) `json:"-"`
}

// Attachment is a file that goes with the prompt.
type Attachment struct {
	Path string `json:"path"`
	Mime string `json:"mime"`
}

// IsImage reports whether a model can be shown the file.
func (a Attachment) IsImage() bool {
	switch a.Mime {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return true
	}
	return false
}

// MCPServer is a program that the agent starts and speaks MCP to over stdio.
type MCPServer struct {
	// Name has only lower-case letters and digits.
	Name    string   `json:"name"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Env never appears on a command line.
	Env map[string]string `json:"env,omitempty"`
}
