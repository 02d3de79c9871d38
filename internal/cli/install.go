package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/settings"
	"bridge/internal/setup/autostart"
	"bridge/internal/store"
)

const (
	connectTimeout = 45 * time.Second
	startTimeout   = 15 * time.Second
	startPoll      = 50 * time.Millisecond
)

// installer is one run of "bridge install".
type installer struct {
	*app
	pairing
	local, noAwake bool
	// before is the service that was running, if any.
	before *owner.State
	// managed is set if that is the one that starts at sign-in.
	managed bool
}

func (a *app) install() *cobra.Command {
	i := &installer{app: a}
	command := &cobra.Command{
		Use: "install", Aliases: []string{"setup"}, Args: takes(0, 0),
		Short: "Pair this computer, and have Bridge start at sign-in",
		Long: "Pair this computer with your account if it is not paired, start Bridge, and have it start at sign-in.\n" +
			"Programs that no package installed are copied into the state folder. Run it again after an update.",
		RunE: func(cmd *cobra.Command, _ []string) error { return i.run(untilSignal(cmd), cmd) },
	}
	i.addFlags(command)
	command.Flags().BoolVar(&i.local, "local", false, "skip pairing")
	command.Flags().BoolVar(&i.noAwake, "no-awake", false, "let this computer sleep when it is idle")
	command.MarkFlagsMutuallyExclusive("local", "full-access")
	return command
}

func (i *installer) run(ctx context.Context, cmd *cobra.Command) error {
	_, err := i.Complete()
	if err = errors.Join(err, autostart.Check(i.home)); err != nil {
		return err
	}
	if state, err := owner.GetState(ctx, i.owner); err == nil {
		i.before, i.managed = &state, runsFrom(state, autostart.Folder(i.home))
	} else if !errors.Is(err, owner.ErrNotRunning) {
		return err
	}
	if i.noAwake {
		if err := settings.NewFile(i.home).Set("keep_awake", false); err != nil {
			return err
		}
	}
	host := i.chooseHost()
	// Under a running service, only its owner may set a key, and only a first one.
	newKey := host == owner.Serve && (i.before == nil || !i.managed && i.home.OwnerKeyHash() == nil)
	if err := i.owner.WithService(func(api owner.API) error { return i.prepare(ctx, cmd, api, newKey) }); err != nil {
		return err
	}
	if err := autostart.Enable(ctx, i.home, host == owner.Tray); err != nil {
		return err
	}
	tell("%s starts at sign-in, from %s.", host, autostart.Folder(i.home))
	if newKey {
		if err := i.issueKey(); err != nil {
			return err
		}
	}
	if host == owner.Serve && i.home.OwnerKeyHash() == nil {
		tell(`There is no owner key, so nobody can approve a request. For one, stop the service and run "bridge install" in a terminal, or with %s set.`, owner.KeyVariable)
	} else {
		tell("%s", howToAnswer(host))
	}
	if err := i.start(ctx); err != nil {
		return err
	}
	return i.awaitConnection(ctx)
}

// chooseHost never swaps a running tray, whose dialog guards the owner's decisions, for a service without one.
func (i *installer) chooseHost() owner.Host {
	if i.before != nil && i.before.Host == owner.Tray {
		return owner.Tray
	}
	if _, err := platform.Program(platform.Tray); err == nil && hasDesktop() {
		return owner.Tray
	}
	return owner.Serve
}

func hasDesktop() bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return true
	}
	return os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" && os.Getenv("SSH_CONNECTION") == ""
}

// prepare does the steps that widen access, before anything is installed.
func (i *installer) prepare(ctx context.Context, cmd *cobra.Command, api owner.API, newKey bool) error {
	state, err := owner.GetState(ctx, api)
	flags := cmd.Flags()
	switch {
	case err != nil || i.local:
	case !state.Remote.State.Paired():
		err = i.pairing.run(ctx, api)
	case flags.Changed("full-access") && i.FullAccess != state.Remote.FullAccess:
		err = owner.SetFullAccess(ctx, api, i.FullAccess)
	default:
		tell(`Paired already, as %s at %s. To change that, run "bridge unpair" first.`, state.Remote.Name, state.Remote.Service)
	}
	// "bridge serve" checks the owner key on a resume even when it is not paused.
	if err == nil && (state.Paused || newKey) {
		err = owner.Resume(ctx, api)
	}
	return err
}

func (i *installer) issueKey() error {
	key := givenKey()
	if key == "" {
		if key = rand.Text(); !showKey(key) {
			return nil
		}
	}
	return i.home.SaveOwnerKey(key)
}

func runsFrom(state owner.State, folder string) bool {
	return store.Home(folder).Is(store.Home(filepath.Dir(state.Program)))
}

func (i *installer) start(ctx context.Context) error {
	if i.before != nil {
		if !i.managed {
			tell("The Bridge that you started (process %d) runs on. The installed one takes over at the next sign-in.", i.before.PID)
			return nil
		}
		if err := autostart.Stop(ctx, i.home); err != nil {
			return err
		}
		if !awaitExit(ctx, i.before.PID) {
			tell("The running Bridge (process %d) was not started by the system, and runs on. If it is older, quit it and start it again.", i.before.PID)
			return nil
		}
	}
	return autostart.Start(ctx)
}

func awaitExit(ctx context.Context, pid int) bool {
	return eventually(ctx, func() bool { return platform.Ended(pid) })
}

// eventually waits for something that the system's service manager does in its own time.
func eventually(ctx context.Context, happened func() bool) bool {
	for deadline := time.Now().Add(startTimeout); !happened(); time.Sleep(startPoll) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (i *installer) awaitConnection(ctx context.Context) error {
	var last remote.Status
	var report tunnelReport
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	timeout := time.AfterFunc(connectTimeout, stop)
	eventually(ctx, func() bool {
		if !i.local {
			// Where the system will not ask now, "bridge permissions" has it ask later.
			_ = owner.RequestPermission(ctx, i.owner, "")
		}
		_ = owner.Watch(ctx, i.owner, func(state owner.State) {
			last = state.Remote
			report.show(last.Status)
			switch {
			case last.Downloading:
				timeout.Reset(connectTimeout)
			case last.State == remote.Connected || !last.State.Paired():
				stop()
			case last.Problem == "":
				report.say("Connecting…")
			}
		})
		return last.State != ""
	})
	switch {
	case last.State == "":
		tell(`The service has not answered yet. If "bridge status" finds none in a minute, start Bridge by hand to see why.`)
	case last.State == remote.Connected:
		fmt.Println("Connected. Choose in your account which chats may use this computer.")
	case last.State.Paired():
		fmt.Println(`Bridge is still trying to connect; "bridge status" shows how it stands.`)
	case i.local:
		fmt.Println("Bridge is running.")
	default:
		return errors.New(`the account has removed this computer; run "bridge install" again to pair it anew`)
	}
	return nil
}
