package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
)

func (a *app) harnesses() *cobra.Command {
	var modelsOf string
	command := a.printsData(&cobra.Command{
		Use: "harnesses", Short: "List the coding agents that Bridge can drive, and whether each is ready", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if modelsOf != "" {
				return a.listModels(cmd, modelsOf)
			}
			return a.listHarnesses(cmd)
		},
	})
	command.Flags().StringVar(&modelsOf, "models", "", "list the models of the `harness` instead")
	return command
}

// registry names the plug-ins that did not load, and goes on without them.
func (a *app) registry() agent.Registry {
	registry, err := harnesses.Load(a.home)
	if err != nil {
		for fault := range strings.SplitSeq(err.Error(), "\n") {
			tell("A plug-in was left out: %s", fault)
		}
	}
	return registry
}

func (a *app) listHarnesses(cmd *cobra.Command) error {
	found := a.registry().Discover(untilSignal(cmd), nil)
	return showTable(a, found, "", []any{"HARNESS", "NAME", "STATUS", "VERSION", "NOTE"}, func(h agent.Availability) []any {
		return []any{h.ID, h.Name, h.Status.Words(), h.Version, h.Reason}
	})
}

func (a *app) listModels(cmd *cobra.Command, id string) error {
	harness, err := a.registry().Get(id)
	if err != nil {
		return err
	}
	models, err := agent.Models(untilSignal(cmd), harness, nil)
	if err != nil {
		return err
	}
	return showTable(a, models, harness.Manifest().Name+" lists no models.", []any{"MODEL"}, func(model string) []any { return []any{model} })
}
