package cli

import (
	"os"

	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/service"
	"bridge/internal/store"
)

// newClient asks for the owner key where a person can type it, and says when a command waits for the dialog.
func newClient(home store.Home) *owner.Client {
	client := &owner.Client{
		Home: home, Key: os.Getenv(owner.KeyVariable),
		Waiting: func(prompt gate.Prompt) {
			tell("Waiting up to %s for you to confirm in Bridge's dialog: %s", timeLeft(prompt.Expires), prompt.Summary)
		},
		Start: func() (owner.Service, error) {
			return service.Start(service.Options{Home: home, Host: owner.Serve, Dormant: true})
		},
	}
	if canAsk() {
		client.AskKey = func() (string, error) { return ask("Owner key: ", true) }
	}
	return client
}

// perform runs an action, and then says done.
func (a *app) perform(cmd *cobra.Command, action owner.Action, done string) error {
	if err := action(cmd.Context(), a.owner); err != nil {
		return err
	}
	return a.confirm(done)
}

func (a *app) confirm(done string) error {
	return a.show(map[string]any{"ok": true, "message": done}, func(out *page) { out.row(done) })
}
