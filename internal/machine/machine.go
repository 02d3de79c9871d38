// Package machine is the power over the computer's files and shell.
package machine

import (
	"fmt"
	"os"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/store"
)

const writeAction = "machine_write"

// Power carries out the machine actions of one service.
type Power struct {
	gate *gate.Gate
	home store.Home
	// user is the person's home folder, where relative paths start.
	user      string
	guard     *fsguard.Guard
	views     *views
	processes *processes
}

// New returns the power.
func New(g *gate.Gate, home store.Home) (*Power, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("find your home folder: %w; set it and start Bridge again", err)
	}
	for _, path := range g.Interrupted(writeAction) {
		removeLeftovers(path)
	}
	return &Power{gate: g, home: home, user: user, guard: fsguard.New(), views: newViews(g), processes: newProcesses(g, home)}, nil
}

// Actions declares the machine actions. A nil power can list them, but not run them.
func (p *Power) Actions() []gate.Action {
	return []gate.Action{
		gate.Declare("machine_run", "Run a shell command on the owner's computer. Returns its exit code and the end of its output.", gate.Destroys, p.planRun),
		gate.Declare("machine_read", "Read a text file, up to 100,000 bytes at a time.", gate.Reads, p.planRead),
		gate.Declare(writeAction, "Create or replace a text file, and any missing folders. Read all of it before replacing it.", gate.Destroys, p.planWrite),
		gate.Declare("machine_ls", "List a folder.", gate.Reads, p.planList),
		gate.Declare("machine_open", "Open a file, app or URL on the owner's desktop.", gate.Destroys, p.planOpen),
		gate.Declare("machine_sysinfo", "Describe the computer: system, processors, memory, disk and home folder.", gate.Reads, p.planSysinfo),
	}
}
