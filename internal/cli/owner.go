package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
)

// answerTimeout bounds the commands that wait for no person, so that a hung service cannot hang them.
const answerTimeout = 10 * time.Second

var errNoAnswer = errors.New("no answer came in time; quit Bridge and start it again")

// asOwner runs do against the service. If that needs the owner key, it asks for it and tries once more.
func (a *app) asOwner(ctx context.Context, do func(owner.API) error) error {
	err := a.withKey(ctx, os.Getenv(owner.KeyVariable), do)
	if !errors.Is(err, owner.ErrKeyNeeded) || !canAsk() {
		return err
	}
	key, err := ask("Owner key: ", true)
	if err != nil {
		return err
	}
	if err = a.withKey(ctx, key, do); errors.Is(err, owner.ErrKeyNeeded) {
		return errors.New(`that is not the owner key; if it is lost, stop the service and run "bridge serve" or "bridge install" again for a new one`)
	}
	return err
}

func (a *app) withKey(ctx context.Context, key string, do func(owner.API) error) error {
	dialling, cancel := context.WithTimeoutCause(ctx, answerTimeout, errNoAnswer)
	defer cancel()
	client, err := owner.Dial(dialling, a.home, key)
	if err != nil {
		return err
	}
	defer client.Close()
	client.OnWaiting(func(prompt gate.Prompt) {
		tell("Waiting up to %s for you to confirm in Bridge's dialog: %s", timeLeft(prompt.Expires), prompt.Summary)
	})
	return do(client)
}

// fetch asks the service for something that waits for no person.
func fetch[T any](a *app, cmd *cobra.Command, get func(owner.API, context.Context) (T, error)) (result T, err error) {
	err = a.asOwner(cmd.Context(), func(api owner.API) (err error) {
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), answerTimeout, errNoAnswer)
		defer cancel()
		result, err = get(api, ctx)
		return err
	})
	return result, err
}

// order has the service do something, and then says done.
func (a *app) order(cmd *cobra.Command, done string, do func(owner.API, context.Context) error) error {
	if err := a.asOwner(cmd.Context(), func(api owner.API) error { return do(api, cmd.Context()) }); err != nil {
		return err
	}
	return a.confirm(done)
}

func (a *app) confirm(done string) error {
	return a.show(map[string]any{"ok": true, "message": done}, func(out *page) { out.row(done) })
}
