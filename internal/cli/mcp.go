package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/agent/runs"
	"bridge/internal/door/mcp"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/service"
	"bridge/internal/setup/clients"
	"bridge/internal/store"
	"bridge/internal/version"
)

func (a *app) mcp() *cobra.Command {
	var forRun bool
	command := group("mcp", `Speak MCP on stdin and stdout; "mcp setup" adds that to a client`, a.mcpSetup())
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if canAsk() {
			tell(`Waiting for MCP messages on stdin. To add Bridge to a client, run "bridge mcp setup".`)
		}
		key, actions := os.Getenv(store.ClientKeyVariable), service.Actions()
		if forRun {
			key, actions = os.Getenv(runs.TokenVariable), slices.DeleteFunc(actions, func(action gate.Action) bool { return !runs.Offers(action.Name) })
		}
		return mcp.ServeStdio(cmd.Context(), a.home, key, actions, version.Number)
	}
	command.Flags().BoolVar(&forRun, runs.ServerFlag, false, "serve the browser tools of a run that Bridge started")
	_ = command.Flags().MarkHidden(runs.ServerFlag)
	return command
}

func (a *app) mcpSetup() *cobra.Command {
	var remove bool
	command := a.dataCommand("setup [CLIENT]", "Add Bridge to an MCP client's user settings", func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 && remove:
			return misused(cmd, errors.New("--remove needs a CLIENT"))
		case len(args) == 0:
			return a.listClients()
		case remove:
			if err := clients.Remove(a.home, args[0], a.revoker(cmd.Context())); err != nil {
				return err
			}
			return a.confirm("Removed Bridge from the client's settings, withdrew its key and its grants, and ended its jobs.")
		}
		path, err := clients.Add(a.home, args[0])
		if err != nil {
			return err
		}
		return a.show(map[string]string{"path": path}, func(out *page) {
			out.line("Bridge is in %s. Restart the client to load it.", path)
		})
	})
	command.ValidArgs = clients.IDs()
	command.Long = "Add Bridge to the user settings of CLIENT: " + strings.Join(clients.IDs(), ", ") + ".\n" +
		"Without CLIENT, list them and print an entry to paste into any other."
	command.Flags().BoolVar(&remove, "remove", false, "take Bridge out again")
	return command
}

func (a *app) revoker(ctx context.Context) func(id string) error {
	return func(id string) error { return owner.Revoke(ctx, a.owner, id) }
}

func (a *app) listClients() error {
	known, snippet := clients.Known(a.home), clients.Snippet(a.home)
	err := a.show(map[string]any{"clients": known, "snippet": json.RawMessage(snippet)}, func(out *page) {
		for _, client := range known {
			out.row(client.Name, "bridge mcp setup "+client.ID, clientStatus(client))
		}
		out.row()
		out.row("For any other client:")
	})
	if err == nil && !a.json {
		_, err = fmt.Println(snippet)
	}
	return err
}

func clientStatus(client clients.Client) string {
	switch {
	case client.Problem != "":
		return client.Problem
	case client.Added:
		return "added"
	case client.Installed:
		return "installed, not added"
	}
	return "not found"
}
