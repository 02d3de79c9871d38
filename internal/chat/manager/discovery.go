package manager

import (
	"context"
	"fmt"
	"slices"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/mock"
)

// discoverForChat probes every harness with the settings that chat would run it with.
// The one in use is nil if there is no such harness.
func (m *Manager) discoverForChat(ctx context.Context) (all []agent.Availability, inUse *agent.Availability) {
	registry, _ := harnesses.Load(m.Home)
	given := map[string]agent.Config{}
	for _, harness := range registry {
		// A probe names a faulty setting itself.
		settings, _ := m.Config.Resolve(ctx, harness.Manifest().Declared())
		for key, secret := range settings.Secrets {
			settings.Values[key] = secret
		}
		given[harness.Manifest().ID] = settings.Values
	}
	all = registry.Discover(ctx, given)
	for i, harness := range registry {
		if all[i].Available && harness.Manifest().RunsUnasked {
			all[i].Available, all[i].Status, all[i].Reason = false, agent.Unsupported, "It runs commands unasked, so chat cannot confine it."
		}
	}
	id, _, _ := m.Config.ActiveHarness()
	if harness, err := registry.Get(id); err == nil {
		inUse = &all[slices.IndexFunc(all, func(found agent.Availability) bool { return found.ID == harness.Manifest().ID })]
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
	all, inUse := m.discoverForChat(ctx)
	for _, found := range all {
		options = append(options, word(found))
	}
	if inUse != nil {
		current = word(*inUse)
	}
	return options, current
}

// settleAgent gives a new chat an agent that this computer has, and says what chat will run.
func (m *Manager) settleAgent(ctx context.Context) string {
	const others = "In the chat, /harnesses lists the agents and /harness ID chooses one."
	all, inUse := m.discoverForChat(ctx)
	if inUse == nil || inUse.Status == agent.NotInstalled {
		ready := slices.IndexFunc(all, func(found agent.Availability) bool { return found.Available && found.ID != mock.ID })
		if ready < 0 {
			return `Chat has no agent to run yet; "bridge harnesses" says how to get one. ` + others
		} else if err := m.Config.SetActiveHarness(all[ready].ID); err != nil {
			return fmt.Sprintf("The agent of chat is not installed, and %v.", err)
		}
		inUse = &all[ready]
	}
	if !inUse.Available {
		return fmt.Sprintf("Chat runs %s, which is not ready. %s %s", inUse.Name, inUse.Reason, others)
	}
	return fmt.Sprintf("Chat runs %s. %s", inUse.Name, others)
}
