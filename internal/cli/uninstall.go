package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"bridge/internal/owner"
	"bridge/internal/setup/autostart"
	"bridge/internal/setup/clients"
	"bridge/internal/setup/hosts"
)

func (a *app) uninstall() *cobra.Command {
	return a.dataCommand("uninstall", "Unpair, stop the installed Bridge, and take it out of sign-in, browsers and MCP clients", func(cmd *cobra.Command, _ []string) error {
		ctx, programs := cmd.Context(), autostart.Folder(a.home)
		// Every step runs whether or not an earlier one failed.
		err := errors.Join(owner.Unpair(ctx, a.owner), a.unregisterEverywhere(ctx), autostart.Stop(ctx, a.home), autostart.Disable(ctx, a.home), a.home.ForgetOwnerKey())
		a.mentionIfStillRunning(cmd, programs)
		if err != nil {
			return err
		}
		return a.confirm("Uninstalled. The record and the settings stay in " + string(a.home) + "; delete that folder to remove them.")
	})
}

func (a *app) unregisterEverywhere(ctx context.Context) error {
	targets, err := hosts.Registered(a.home)
	for _, target := range targets {
		err = errors.Join(err, hosts.Unregister(a.home, target))
	}
	return errors.Join(err, clients.RemoveAll(a.home, a.revoker(ctx)))
}

func (a *app) mentionIfStillRunning(cmd *cobra.Command, programs string) {
	state, err := owner.GetState(cmd.Context(), a.owner)
	if err == nil && (!runsFrom(state, programs) || !awaitExit(cmd.Context(), state.PID)) {
		tell("The Bridge that you started yourself (%s, process %d) runs on until you quit it.", state.Host, state.PID)
	}
}
