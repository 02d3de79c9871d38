package jobs

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

// Options describe a job to start.
type Options struct {
	Prompt string
	// Agent is a harness's id, or "auto" or empty for the default agent.
	Agent string
	// Folder is an absolute path, or starts with "~".
	Folder                       string
	Write, Interactive, WantsTab bool
	TrustFolder                  bool
	// Timeout is DefaultTimeout if zero.
	Timeout time.Duration
}

// Plan is options that have been checked, with the folder's links resolved and the agent chosen.
type Plan struct {
	Options
	agent    agent.Availability
	manifest agent.Manifest
	config   agent.Config
	// named is the folder before its links were resolved, and unusable is why no job can start there, if none can.
	// A caller learns of Folder and of unusable only with consent.
	named    string
	unusable error
}

// NewPlan checks options that the owner gave. If no agent can take the job, the error is an *Unavailable.
func NewPlan(ctx context.Context, agents *harnesses.Resolver, options Options) (*Plan, error) {
	plan, err := draftPlan(ctx, agents, options)
	if plan != nil && plan.unusable != nil {
		return nil, plan.unusable
	}
	return plan, err
}

// draftPlan is NewPlan for a caller: its errors say nothing of which folders exist.
func draftPlan(ctx context.Context, agents *harnesses.Resolver, options Options) (*Plan, error) {
	switch {
	case strings.TrimSpace(options.Prompt) == "":
		return nil, gate.BadInput("'prompt' is required")
	case len(options.Prompt) > MaxPrompt:
		return nil, gate.BadInput("'prompt' is longer than %d KiB; put the long part in a file and name it", MaxPrompt>>10)
	}
	plan := &Plan{Options: options}
	plan.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	if !filepath.IsAbs(fsguard.Expand(options.Folder)) {
		return nil, gate.BadInput("'cwd' must be an absolute path or start with ~, which %.300q does not", options.Folder)
	}
	at, err := fsguard.Locate(agents.Home, options.Folder)
	if err != nil {
		return nil, gate.BadInput("'cwd' cannot be used: %v", err)
	}
	plan.named, plan.Folder = at.Named, at.Real
	plan.unusable = plan.checkFolder(ctx)
	return plan, plan.choose(ctx, agents)
}

func (p *Plan) mode() agent.Mode {
	switch {
	case p.Write:
		return agent.Write
	case p.Interactive:
		return agent.AskFirst
	}
	return agent.ReadOnly
}

func (p *Plan) checkFolder(ctx context.Context) error {
	if info := statOrNil(p.Folder); info == nil || !info.IsDir() {
		return gate.BadInput("'cwd' must be a folder that exists, which %.300q is not", p.named)
	}
	if p.Write {
		return guardCheckout(ctx, p.Folder)
	}
	return nil
}
