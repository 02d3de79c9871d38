package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/settings"
	"bridge/internal/store"
)

func (a *app) harnesses() *cobra.Command {
	var modelsOf string
	command := a.dataCommand("harnesses", "List the coding agents that Bridge can drive, and whether each is ready", func(cmd *cobra.Command, _ []string) error {
		return store.With(a.home, func(db *store.DB) error {
			if modelsOf != "" {
				return a.listModels(cmd, db, modelsOf)
			}
			return a.listHarnesses(cmd, db)
		})
	})
	command.Flags().StringVar(&modelsOf, "models", "", "list the models of the `harness` instead")
	return command
}

func (a *app) resolver(db *store.DB) *harnesses.Resolver {
	return &harnesses.Resolver{Home: a.home, Settings: settings.NewStore(a.home, db, nil)}
}

func (a *app) tellFaultyPlugins() {
	if _, err := harnesses.Load(a.home); err != nil {
		for fault := range strings.SplitSeq(err.Error(), "\n") {
			tell("A plug-in was left out: %s", fault)
		}
	}
}

func (a *app) listHarnesses(cmd *cobra.Command, db *store.DB) error {
	a.tellFaultyPlugins()
	found := a.resolver(db).Discover(untilSignal(cmd))
	return showTable(a, found, "", []any{"HARNESS", "NAME", "STATUS", "VERSION", "NOTE"}, func(h agent.Availability) []any {
		return []any{h.ID, h.Name, h.Status.Words(), h.Version, h.Reason}
	})
}

func (a *app) listModels(cmd *cobra.Command, db *store.DB, id string) error {
	a.tellFaultyPlugins()
	ctx := untilSignal(cmd)
	chosen, err := a.resolver(db).Resolve(ctx, id)
	if err != nil {
		return err
	}
	models, err := agent.Models(ctx, chosen, chosen.Config)
	if err != nil {
		return err
	}
	return showTable(a, models, chosen.Manifest().Name+" lists no models.", []any{"MODEL"}, func(model string) []any { return []any{model} })
}
