package agent

import (
	"context"
	"strings"
)

// Status is what discovery found.
type Status string

// The statuses. Ready says nothing about quota or the provider's health.
const (
	Ready        Status = "ready"
	AuthRequired Status = "auth_required"
	CheckFailed  Status = "check_failed"
	Unsupported  Status = "unsupported"
	NotInstalled Status = "not_installed"
)

// Words is the status as a person reads it.
func (s Status) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

// Availability says whether a harness can be used. Its JSON holds no path, account name or output of a probe.
type Availability struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	Installed     bool   `json:"installed"`
	Authenticated bool   `json:"authenticated"`
	Available     bool   `json:"available"`
	Status        Status `json:"status"`
	// Reason gives the cause and the next step.
	Reason  string `json:"reason"`
	Version string `json:"version,omitempty"`
	// Program is the copy that was chosen. Passing it as the setting "binary" makes a run use that one.
	Program string `json:"-"`
	// RunsUnasked is as in Manifest.
	RunsUnasked bool `json:"-"`
}

// Found is the Availability that a status implies.
func Found(status Status, reason string) Availability {
	return Availability{Status: status, Reason: reason, Installed: status != NotInstalled, Authenticated: status == Ready, Available: status == Ready}
}

// Probe checks one harness with its settings, which may be nil.
func Probe(ctx context.Context, harness Harness, given Config) Availability {
	manifest := harness.Manifest()
	var found Availability
	if config, err := manifest.Declared().Complete(given); err != nil {
		found = Found(CheckFailed, err.Error())
	} else {
		found = harness.Probe(ctx, config)
	}
	found.ID, found.Name, found.RunsUnasked = manifest.ID, manifest.Name, manifest.RunsUnasked
	return found
}

// Models lists one harness's catalogue, which may be empty and does not prove access. The settings may be nil.
func Models(ctx context.Context, harness Harness, given Config) ([]string, error) {
	manifest := harness.Manifest()
	config, err := manifest.Declared().Complete(given)
	if err != nil || manifest.ListModels == nil {
		return manifest.Capabilities.Models, err
	}
	return manifest.ListModels(ctx, config)
}

// Registry is the known harnesses, in order of preference.
type Registry []Harness

// Get finds a harness by its id. "claude" stands for "claude-code".
func (r Registry) Get(id string) (Harness, error) {
	var known []string
	for _, harness := range r {
		candidate := harness.Manifest().ID
		if strings.EqualFold(candidate, id) || candidate == "claude-code" && strings.EqualFold(id, "claude") {
			return harness, nil
		}
		known = append(known, candidate)
	}
	return nil, Fail(Unavailable, "there is no harness %q; choose one of %s", id, strings.Join(known, ", "))
}
