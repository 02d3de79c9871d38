// Command bridge-tray is the Bridge app: it hosts the service behind a tray icon, windows and the approval dialog.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"github.com/go-gl/glfw/v3.3/glfw"
	"golang.org/x/term"

	"bridge/internal/owner"
	"bridge/internal/service"
	"bridge/internal/setup/autostart"
	"bridge/internal/store"
	"bridge/internal/ui"
	"bridge/internal/version"
)

// shownError marks a failure that the person has read in a window.
type shownError struct{ error }

func main() {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	stateDir, atSignIn := flags.String("state-dir", "", ""), flags.Bool(autostart.SignInFlag, false, "")
	err := errors.New(`this program takes no arguments but --state-dir DIR and --at-sign-in; "bridge help" lists the commands`)
	if flags.Parse(os.Args[1:]) == nil && flags.NArg() == 0 {
		err = run(*stateDir)
	}
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "bridge-tray:", err)
	// The system restarts what fails at sign-in, which would bring the window back as soon as it is closed.
	if _, shown := errors.AsType[shownError](err); !shown || !*atSignIn {
		os.Exit(1)
	}
}

func run(stateDir string) error {
	if !hasDisplay() {
		return errors.New(`there is no display to open; run "bridge serve" to use Bridge without one`)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	home, err := store.ChooseHome(stateDir)
	if err != nil {
		return startFailed(ctx, err)
	}
	running, err := service.Start(service.Options{Home: home, Host: owner.Tray})
	if errors.Is(err, service.ErrRunning) {
		return openRunningApp(ctx, home)
	} else if err != nil {
		return startFailed(ctx, err)
	}
	context.AfterFunc(ctx, exitIfStuck)
	ui.Run(ctx, newApp(), home, running)
	return running.Close()
}

// exitIfStuck keeps a hung shutdown from holding the state folder. The service is built to be killed at any moment.
func exitIfStuck() {
	time.Sleep(10 * time.Second)
	fmt.Fprintln(os.Stderr, "bridge-tray: the shutdown is stuck, so Bridge exits without it. This is where it waits:")
	_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
	os.Exit(1)
}

// openRunningApp gives whoever starts Bridge a second time what they were looking for.
func openRunningApp(ctx context.Context, home store.Home) error {
	err := owner.OpenWindow(ctx, &owner.Client{Home: home})
	if errors.Is(err, owner.ErrNotRunning) {
		// It holds the folder but does not listen yet, as after a double click, and will show itself.
		return service.ErrRunning
	}
	if err != nil {
		return startFailed(ctx, err)
	}
	fmt.Fprintln(os.Stderr, "Bridge is already running, and has opened its window.")
	return nil
}

// startFailed shows the cause in a window where nobody reads stderr, as after a start from a launcher or at sign-in.
func startFailed(ctx context.Context, cause error) error {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return cause
	}
	ui.ShowFailure(ctx, newApp(), cause)
	return shownError{cause}
}

// newApp applies what FyneApp.toml says, which "go build" does not. The id comes last:
// an app that starts with one keeps a preferences file, and Bridge's state has one folder.
func newApp() fyne.App {
	metadata := fyne.AppMetadata{Name: "Bridge", Version: version.Number, Icon: ui.Icon, Migrations: map[string]bool{"fyneDo": true}}
	app.SetMetadata(metadata)
	host := app.NewWithID("")
	metadata.ID = "app.bridge.tray"
	app.SetMetadata(metadata)
	// Fyne 2.7 queues this hook, which saves preferences, while it closes that queue, and can then wait for it for ever.
	if lifecycle, ok := host.Lifecycle().(interface{ SetOnStoppedHookExecuted(hook func()) }); ok {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
	return host
}

// hasDisplay asks the library that Fyne draws with, which logs a failed start and panics at the next call.
func hasDisplay() (found bool) {
	log.SetOutput(io.Discard)
	defer log.SetOutput(os.Stderr)
	defer func() { found = recover() == nil && found }()
	found = glfw.Init() == nil
	glfw.PollEvents()
	return found
}
