package harnesses

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"bridge/internal/agent"
	"bridge/internal/agent/mock"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// ErrNoneReady reports that the owner has chosen no agent, and that none is ready.
var ErrNoneReady = errors.New(`no coding agent is ready; install Codex or Claude Code and sign in to it ("bridge harnesses" says how)`)

// Resolver decides which agent a run gets, and with which settings. Chat, jobs and "bridge ask" all use it.
type Resolver struct {
	Home     store.Home
	Settings *settings.Store

	// firstReady is what the latest search for a ready agent found: its id, or "".
	firstReady atomic.Pointer[string]
}

// Agent is a harness with the owner's settings.
type Agent struct {
	agent.Harness
	// Config is what the owner saved or the environment sets, with the secrets and without the defaults.
	Config agent.Config
	// SavedMode is kept out of Config, since only chat may use it: other runs are read-only unless they say otherwise.
	SavedMode agent.Config

	found *agent.Availability
}

// Check probes the agent, once. If it is ready, Config then names the copy of its program that is.
func (a *Agent) Check(ctx context.Context) agent.Availability {
	if a.found == nil {
		if a.found = new(agent.Probe(ctx, a.Harness, a.Config)); a.found.Available && a.found.Program != "" {
			a.Config["binary"] = a.found.Program
		}
	}
	return *a.found
}

// IsDefault reports whether an id asks for the default agent.
func IsDefault(id string) bool { return id == "" || strings.EqualFold(id, "auto") }

// Resolve finds an agent by its id. The default is the owner's choice, ready or not, or else the first agent that is ready.
func (r *Resolver) Resolve(ctx context.Context, id string) (_ *Agent, err error) {
	// A plug-in that does not load matters only to a run that names it.
	registry, _ := Load(r.Home)
	if IsDefault(id) {
		if id, _, err = r.Settings.ChosenAgent(); err != nil {
			return nil, err
		}
	}
	if IsDefault(id) {
		return r.findReady(ctx, registry)
	}
	harness, err := registry.Get(id)
	if err != nil {
		return nil, err
	}
	return r.configure(ctx, harness)
}

func (r *Resolver) findReady(ctx context.Context, registry agent.Registry) (*Agent, error) {
	for _, harness := range slices.DeleteFunc(registry, neverDefault) {
		if found, err := r.configure(ctx, harness); err == nil && found.Check(ctx).Available {
			r.firstReady.Store(new(harness.Manifest().ID))
			return found, nil
		} else if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	r.firstReady.Store(new(""))
	return nil, ErrNoneReady
}

// neverDefault is true of the agents that run only when somebody names them.
func neverDefault(harness agent.Harness) bool {
	return harness.Manifest().ID == mock.ID || harness.Manifest().RunsUnasked
}

// DefaultID names the default agent for a label, or is empty. It probes only if no search has been made yet.
func (r *Resolver) DefaultID(ctx context.Context) string {
	registry, _ := Load(r.Home)
	if id, _, _ := r.Settings.ChosenAgent(); !IsDefault(id) {
		if harness, err := registry.Get(id); err == nil {
			return harness.Manifest().ID
		}
		return id
	}
	if r.firstReady.Load() == nil {
		_, _ = r.findReady(context.WithoutCancel(ctx), registry)
	}
	return *r.firstReady.Load()
}

// Discover probes all agents at once.
func (r *Resolver) Discover(ctx context.Context) []agent.Availability {
	registry, _ := Load(r.Home)
	all := make([]agent.Availability, len(registry))
	var probes sync.WaitGroup
	for i, harness := range registry {
		probes.Go(func() {
			if found, err := r.configure(ctx, harness); err == nil {
				all[i] = found.Check(ctx)
			} else {
				all[i] = agent.Found(agent.CheckFailed, err.Error())
				all[i].ID, all[i].Name = harness.Manifest().ID, harness.Manifest().Name
			}
		})
	}
	probes.Wait()
	first := ""
	for i, harness := range slices.Backward(registry) {
		if all[i].Available && !neverDefault(harness) {
			first = all[i].ID
		}
	}
	if ctx.Err() == nil {
		r.firstReady.Store(&first)
	}
	return all
}

func (r *Resolver) configure(ctx context.Context, harness agent.Harness) (*Agent, error) {
	section := harness.Manifest().Section()
	// A flag may still give a required setting. The run checks them all again.
	for i := range section.Fields {
		section.Fields[i].Required = false
	}
	resolved, err := r.Settings.Resolve(ctx, section)
	if err != nil {
		return nil, err
	}
	found := &Agent{Harness: harness, Config: agent.Config{}, SavedMode: agent.Config{}}
	for key, value := range resolved.Saved {
		if agent.IsModeKey(key) && resolved.Pinned[key] == "" {
			found.SavedMode[key] = value
		} else {
			found.Config[key] = value
		}
	}
	maps.Copy(found.Config, section.Environment())
	for key, secret := range resolved.Secrets {
		found.Config[key] = secret
	}
	return found, nil
}
