package jobs

import (
	"context"
	"slices"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/codex"
	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/mock"
	"bridge/internal/store"
)

// Listing is the API's list of agents.
type Listing struct {
	Agents  []agent.Availability `json:"agents"`
	Default *string              `json:"default_agent"`
}

// Unavailable reports that no job was made, since no agent could take it. Its JSON is the API's reply.
type Unavailable struct {
	Reason  string               `json:"error"`
	Type    agent.ErrorType      `json:"error_type"`
	Started bool                 `json:"started"`
	Agents  []agent.Availability `json:"agents"`
}

func (u *Unavailable) Error() string { return u.Reason }

// candidates leaves out the mock, which takes a job only when it is named.
func candidates(registry agent.Registry) agent.Registry {
	return slices.DeleteFunc(slices.Clone(registry), func(harness agent.Harness) bool { return harness.Manifest().ID == mock.ID })
}

func withAPIName(found agent.Availability) agent.Availability {
	if found.ID == "claude-code" {
		found.ID = claudeID
	}
	return found
}

// discover lists Codex and Claude Code, and then any other agent that the person has.
func discover(ctx context.Context, home store.Home) Listing {
	registry, _ := harnesses.Load(home)
	listing := Listing{Agents: []agent.Availability{}}
	for _, found := range candidates(registry).Discover(ctx, nil) {
		if found = withAPIName(found); found.ID == codexID || found.ID == claudeID || found.Available || found.Status == agent.AuthRequired {
			listing.Agents = append(listing.Agents, found)
		}
		if found.Available && listing.Default == nil {
			listing.Default = &found.ID
		}
	}
	return listing
}

// choose settles on one agent before anything starts. No job ever moves to another.
func (p *Plan) choose(ctx context.Context, home store.Home) error {
	registry, _ := harnesses.Load(home)
	choices, reason := candidates(registry), "no coding agent is ready; install Codex or Claude Code and sign in to it"
	named := p.Agent != "" && !strings.EqualFold(p.Agent, "auto")
	if named {
		harness, err := registry.Get(p.Agent)
		if err != nil {
			return badInput("'agent' must be auto or a harness: %.500v", err)
		}
		choices = agent.Registry{harness}
	}
	for _, harness := range choices {
		p.agent, p.manifest = withAPIName(agent.Probe(ctx, harness, nil)), harness.Manifest()
		if p.agent.Available && p.Interactive && p.agent.ID == codexID && !codex.CanAsk(ctx, p.agent) {
			reason = "an interactive job needs Codex " + codex.OldestInteractive + " or later; update Codex"
			break
		}
		if p.agent.Available {
			p.Interactive = p.Interactive && p.manifest.Capabilities.Approvals
			return nil
		}
		if named {
			reason = p.agent.Name + " is not ready. " + p.agent.Reason
		}
	}
	return &Unavailable{Reason: reason, Type: agent.Unavailable, Agents: discover(ctx, home).Agents}
}
