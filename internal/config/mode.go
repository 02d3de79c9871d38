package config

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"bridge/internal/agent"
)

// ForChat adds settings for the mode and the model to a harness that declares none, so that chat can save them.
func ForChat(manifest agent.Manifest) agent.Manifest {
	schema := jsonschema.Schema{Type: "object"}
	if manifest.Config != nil {
		schema = *manifest.Config
	}
	schema.Properties = map[string]*jsonschema.Schema{"model": {Type: "string"}}
	if manifest.Properties()["sandbox"] == nil {
		modes := []any{string(agent.ReadOnly), string(agent.Write)}
		if manifest.Capabilities.Approvals {
			modes = append(modes, string(agent.AskFirst))
		}
		schema.Properties["permissionMode"] = &jsonschema.Schema{Type: "string", Enum: modes}
	}
	maps.Copy(schema.Properties, manifest.Properties())
	manifest.Config = &schema
	return manifest
}

// ModeChanges puts a mode in a harness's own words.
func ModeChanges(manifest agent.Manifest, mode agent.Mode) (agent.Config, error) {
	declared, changes, key, named := ForChat(manifest).Properties(), agent.Config{}, "permissionMode", mode
	if declared[key] == nil {
		key = "sandbox"
	}
	if declared["approvals"] != nil {
		if changes["approvals"] = mode == agent.AskFirst; mode == agent.AskFirst {
			named = agent.ReadOnly
		}
	}
	at := slices.IndexFunc(declared[key].Enum, func(name any) bool {
		meant, err := agent.ParseMode(fmt.Sprint(name))
		return err == nil && meant == named
	})
	if at < 0 {
		return nil, fmt.Errorf("%s has no mode %s; /mode lists those that it has", manifest.Name, mode)
	}
	changes[key] = declared[key].Enum[at]
	return changes, nil
}
