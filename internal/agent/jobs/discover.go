package jobs

import (
	"context"
	"errors"
	"slices"

	"bridge/internal/agent"
	"bridge/internal/agent/codex"
	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/mock"
	"bridge/internal/gate"
)

// Listing is the agents that a caller may choose from.
type Listing struct {
	Agents  []agent.Availability `json:"agents"`
	Default *string              `json:"default_agent"`
}

// Unavailable reports that no job was made, since no agent could take it.
type Unavailable struct {
	Reason  string               `json:"error"`
	Type    agent.ErrorType      `json:"error_type"`
	Started bool                 `json:"started"`
	Agents  []agent.Availability `json:"agents"`
}

func (u *Unavailable) Error() string { return u.Reason }

// withJobID gives Claude Code the shorter id by which jobs know it.
func withJobID(id string) string {
	if id == "claude-code" {
		return claudeID
	}
	return id
}

// discover lists Codex and Claude Code, and then any other agent that the owner has. The mock is listed only as the default.
func discover(ctx context.Context, agents *harnesses.Resolver) (listing Listing) {
	all := agents.Discover(ctx)
	byDefault := withJobID(agents.DefaultID(ctx))
	for _, found := range all {
		found.ID = withJobID(found.ID)
		has := found.ID != mock.ID && (found.Available || found.Status == agent.AuthRequired)
		if has || slices.Contains([]string{codexID, claudeID, byDefault}, found.ID) {
			listing.Agents = append(listing.Agents, found)
		}
		if found.Available && found.ID == byDefault {
			listing.Default = &found.ID
		}
	}
	return listing
}

// choose settles on one agent before anything starts. No job ever moves to another.
func (p *Plan) choose(ctx context.Context, agents *harnesses.Resolver) error {
	chosen, err := agents.Resolve(ctx, p.Agent)
	if _, unknown := errors.AsType[*agent.Failure](err); unknown && !harnesses.IsDefault(p.Agent) {
		return gate.BadInput("'agent' must be auto or a harness: %.500v", err)
	}
	if err == nil {
		p.agent, p.manifest, p.config = chosen.Check(ctx), chosen.Manifest(), chosen.Config
		switch p.agent.ID = withJobID(p.agent.ID); {
		case !p.agent.Available:
			err = errors.New(p.agent.Name + " is not ready. " + p.agent.Reason)
		case p.Interactive && !p.manifest.Capabilities.Approvals:
			err = errors.New(p.agent.Name + " cannot ask for approval; start a job that is not interactive, or choose another agent")
		case p.Interactive && p.agent.ID == codexID && !codex.CanAsk(ctx, p.agent):
			err = errors.New("an interactive job needs Codex " + codex.OldestInteractive + " or later; update Codex")
		default:
			return nil
		}
	}
	return &Unavailable{Reason: err.Error(), Type: agent.Unavailable, Agents: discover(ctx, agents).Agents}
}
