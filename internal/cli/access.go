package cli

import (
	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/remote"
)

func (a *app) resume() *cobra.Command {
	return a.dataCommand("resume", "Let agents in again", func(cmd *cobra.Command, _ []string) error {
		state, err := owner.GetState(cmd.Context(), a.owner)
		if err != nil {
			return err
		} else if state.Remote.State == remote.Revoked {
			tell("Remote access stays off: %s.", state.Remote.Problem)
		}
		return a.perform(cmd, owner.Resume, "Resumed.")
	})
}

func (a *app) grants() *cobra.Command {
	return a.dataCommand("grants", "List the standing grants, remembered sites, rules and blocked sites", func(cmd *cobra.Command, _ []string) error {
		state, err := owner.GetState(cmd.Context(), a.owner)
		if err != nil {
			return err
		}
		return showTable(a, state.Grants, "No standing grants.", []any{"ID", "CALLER", "TIME LEFT", "ALLOWS"}, func(g gate.Grant) []any {
			left := "-"
			if !g.Expires.IsZero() {
				left = timeLeft(g.Expires)
			}
			return []any{g.ID, g.HolderName, left, g.Label}
		})
	})
}

func (a *app) revoke() *cobra.Command {
	return a.dataCommand("revoke ID", "Take back a grant, a block, a denial or all of a caller's access, and end what runs under it", func(cmd *cobra.Command, args []string) error {
		return a.perform(cmd, owner.Revoke.With(args[0]), "Revoked "+args[0]+".")
	})
}

func (a *app) block() *cobra.Command {
	return a.dataCommand("block SITE", "Keep every agent from a site and its subdomains, and end the leases that are there", func(cmd *cobra.Command, args []string) error {
		return a.perform(cmd, owner.Block.With(args[0]), `Blocked. "bridge grants" lists the block, and "bridge revoke" lifts it.`)
	})
}
