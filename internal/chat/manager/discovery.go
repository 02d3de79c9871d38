package manager

import (
	"context"
	"fmt"

	"bridge/internal/agent"
)

// discover probes every agent. The one in use is nil if there is none.
func (m *Manager) discover(ctx context.Context) (all []agent.Availability, inUse *agent.Availability) {
	all = m.Agents.Discover(ctx)
	id := m.Agents.DefaultID(ctx)
	for i, found := range all {
		if found.Available && found.RunsUnasked {
			all[i].Available, all[i].Status, all[i].Reason = false, agent.Unsupported, "It runs commands unasked, so chat cannot confine it."
		}
		if found.ID == id {
			inUse = &all[i]
		}
	}
	return all, inUse
}

// harnessOptions lists the harnesses, and says which are not ready.
func (m *Manager) harnessOptions(ctx context.Context) (options []string, current string) {
	word := func(found agent.Availability) string {
		if found.Available {
			return found.ID
		}
		return fmt.Sprintf("%s (%s)", found.ID, found.Status.Words())
	}
	all, inUse := m.discover(ctx)
	for _, found := range all {
		options = append(options, word(found))
	}
	if inUse != nil {
		current = word(*inUse)
	}
	return options, current
}

// describeAgent says what a new chat will run.
func (m *Manager) describeAgent(ctx context.Context) string {
	const others = "In the chat, /harnesses lists the agents and /harness ID chooses one."
	switch _, inUse := m.discover(ctx); {
	case inUse == nil:
		return `Chat has no agent to run yet; "bridge harnesses" says how to get one. ` + others
	case !inUse.Available:
		return fmt.Sprintf("Chat runs %s, which is not ready. %s %s", inUse.Name, inUse.Reason, others)
	default:
		return fmt.Sprintf("Chat runs %s. %s", inUse.Name, others)
	}
}
