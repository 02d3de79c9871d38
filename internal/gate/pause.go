package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"bridge/internal/store"
)

// These are empty files, not rows, so that they hold when the database is damaged or the disk is full.
const (
	pauseFile = "paused"
	// stopFile is a Stop that no service has carried out yet.
	stopFile = "stopped"
)

// Paused reports whether every door is closed.
func (g *Gate) Paused() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.paused
}

// UntilPause returns a context that the next Pause or Stop ends. It fails while Bridge is paused.
func (g *Gate) UntilPause() (context.Context, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.paused {
		return nil, ErrPaused
	}
	return g.untilPause.Context, nil
}

// OnPause has listener called after each Pause, Stop and Resume, which wait for it. Two of those can overlap,
// so listener reads Paused under its own lock. OnPause must be called before any door opens.
func (g *Gate) OnPause(listener func()) { g.pauseListeners = append(g.pauseListeners, listener) }

func (g *Gate) notifyPauseListeners() {
	defer g.changed()
	var running sync.WaitGroup
	for _, listener := range g.pauseListeners {
		running.Go(listener)
	}
	running.Wait()
}

// Pause closes every door, denies what waits, interrupts actions and withholds results, until Resume.
// The powers hold their leases and suspend their commands. Running jobs go on.
func (g *Gate) Pause() error {
	defer g.notifyPauseListeners()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.pause(ErrPaused)
}

// Stop is Pause that also ends leases, commands, jobs and every grant of full control.
func (g *Gate) Stop() error {
	defer g.notifyPauseListeners()
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, caller := range g.callers {
		caller.access.Renew(context.Background(), ErrStopped)
	}
	g.endWork(ErrStopped, func(string) bool { return true })
	return errors.Join(g.pause(ErrStopped), g.endFullControl())
}

func (g *Gate) pause(cause error) error {
	g.paused = true
	g.untilPause.Renew(context.Background(), cause)
	if err := PauseAt(g.home); err != nil {
		return fmt.Errorf(`Bridge is paused, but would not stay so after a restart: %w; run "bridge doctor"`, err)
	}
	return nil
}

func (g *Gate) endFullControl() error {
	if err := g.dropGrants(Grant.FullControl); err != nil {
		return err
	}
	return removeMark(g.home, stopFile)
}

// Resume opens the doors again. What a Stop ended stays ended.
func (g *Gate) Resume() error {
	defer g.notifyPauseListeners()
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := removeMark(g.home, pauseFile); err != nil {
		return fmt.Errorf(`resume: %w; run "bridge doctor"`, err)
	}
	g.paused = false
	g.resumed.Raise()
	return nil
}

// loadPause comes after the grants are loaded.
func (g *Gate) loadPause() error {
	g.paused = PausedAt(g.home)
	if marked(g.home, stopFile) {
		return g.endFullControl()
	}
	return nil
}

// PauseAt makes the next service of home start paused.
func PauseAt(home store.Home) error { return os.WriteFile(home.Path(pauseFile), nil, 0o600) }

// StopAt is PauseAt, and also makes that service end the saved grants of full control.
func StopAt(home store.Home) error {
	return errors.Join(PauseAt(home), os.WriteFile(home.Path(stopFile), nil, 0o600))
}

// PausedAt reports whether a service of home would start paused.
func PausedAt(home store.Home) bool { return marked(home, pauseFile) }

func marked(home store.Home, name string) bool {
	_, err := os.Stat(home.Path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func removeMark(home store.Home, name string) error {
	if err := os.Remove(home.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
