package agent

import (
	"context"

	"github.com/google/jsonschema-go/jsonschema"

	"bridge/internal/settings"
)

// ContractVersion is the major version of the events and manifests that Bridge speaks.
const ContractVersion = 1

// The kinds of harness.
const (
	Native = "native"
	HTTP   = "http"
)

// Manifest describes a harness. A plug-in's comes from its harness.json.
type Manifest struct {
	ID           string       `json:"id"`
	Name         string       `json:"name"`
	Version      string       `json:"version"`
	Kind         string       `json:"kind"`
	Entry        string       `json:"entry,omitempty"`
	URL          string       `json:"url,omitempty"`
	Capabilities Capabilities `json:"capabilities"`
	// Config is an object schema with a property for each setting. It may be nil.
	Config   *jsonschema.Schema `json:"config,omitempty"`
	Metadata map[string]string  `json:"metadata,omitempty"`

	// Loads names the files of a folder from which the agent takes hooks and tool settings.
	Loads []string `json:"-"`
	// CanSkipLoads says that the harness leaves those out of a run that does not trust the folder.
	CanSkipLoads bool `json:"-"`
	// RunsUnasked marks an agent that runs commands with no sandbox and no approval, whatever it is told.
	RunsUnasked bool `json:"-"`
	// AddsAnyFile marks an agent that in write mode cannot be kept from adding or replacing files that run later.
	AddsAnyFile bool `json:"-"`
	// ListModels, if set, asks the agent for its models, in place of those in Capabilities.
	ListModels func(context.Context, Config) ([]string, error) `json:"-"`
}

// Capabilities is what a harness can do.
type Capabilities struct {
	Streaming   bool     `json:"streaming"`
	Resume      bool     `json:"resume"`
	Approvals   bool     `json:"approvals"`
	NativeMCP   bool     `json:"nativeMcp"`
	ReportsCost bool     `json:"reportsCost"`
	Models      []string `json:"models,omitempty"`
}

// Builtin makes the manifest of a harness that is part of Bridge.
func Builtin(id, name string, capabilities Capabilities, fields ...settings.Field) Manifest {
	return Manifest{ID: id, Name: name, Version: "1.0.0", Kind: Native, Entry: id, Capabilities: capabilities, Config: settings.Schema(fields)}
}
