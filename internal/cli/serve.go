package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/service"
)

func (a *app) serve() *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Run the service without a display", Args: takes(0, 0),
		Long: "Run the service without a display, until interrupted.\n\n" +
			"Commands that widen access need the owner key. It comes from " + owner.KeyVariable + ";\n" +
			"without that it is the one from \"bridge install\", or else one is made and shown once, on a terminal only.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := untilSignal(cmd)
			running, err := a.hostService()
			if err != nil {
				return err
			}
			tell(`Bridge is ready (%s). Follow requests with "bridge approvals --watch".`, a.home)
			<-ctx.Done()
			return running.Close()
		},
	}
}

// hostService runs the service in this process, and sees to its owner key.
func (a *app) hostService() (*service.Service, error) {
	key := givenKey()
	if err := errors.Join(os.Unsetenv(owner.KeyVariable), hideKey()); err != nil {
		return nil, err
	}
	fresh := key == "" && a.home.OwnerKeyHash() == nil
	if fresh {
		key = rand.Text()
	}
	running, err := service.Start(service.Options{Home: a.home, Host: owner.Serve, OwnerKey: key})
	if err != nil {
		return nil, err
	}
	switch {
	case key == "":
		tell(`The owner key is the one from "bridge install".`)
	case fresh && !showKey(key):
		tell("There is no terminal to show an owner key on, so nobody can approve a request or attach a tab.")
		tell("To allow that, start again with %s set to a long secret of your own.", owner.KeyVariable)
	}
	if _, err := running.Settings().Load(); err != nil {
		tell("Bridge refuses every action for now: %s.", gate.Legible(err.Error()))
	}
	if gate.PausedAt(a.home) {
		tell(`Bridge is paused; "bridge resume" lets agents in again.`)
	}
	return running, nil
}

func hideKey() error {
	if err := platform.KeepPrivate(); err != nil {
		return fmt.Errorf("hide the owner key from other programs: %w; use bridge-tray, which needs none", err)
	}
	return nil
}

func givenKey() string {
	if key := os.Getenv(owner.KeyVariable); strings.TrimSpace(key) != "" {
		return key
	}
	return ""
}

// showKey keeps the key out of log files and pipes, where an agent could read it. It reports whether it found a terminal.
func showKey(key string) bool {
	for _, terminal := range []*os.File{os.Stderr, os.Stdout} {
		if isTerminal(terminal) {
			_, _ = fmt.Fprintf(terminal, "Owner key: %s\nIt is shown only this once. Commands that widen access will ask for it.\n", key)
			return true
		}
	}
	return false
}
