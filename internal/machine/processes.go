package machine

import (
	"context"
	"errors"
	"os/exec"
	"sync"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/store"
	"bridge/internal/timing"
)

// processes are the running commands, and what finished ones left in the background.
// A pause suspends them, and Stop or the revocation of what they run under ends them.
type processes struct {
	gate *gate.Gate
	home store.Home

	mu        sync.Mutex
	suspended bool
	// running holds each command by its time limit, which does not count down during a pause.
	running map[*timing.Countdown]*platform.Tree
	// families holds all that commands started, by the work context that ends it. The family of a caller
	// that has left stays until Stop.
	families map[context.Context]*platform.Family
}

func newProcesses(g *gate.Gate, home store.Home) *processes {
	p := &processes{gate: g, home: home, running: map[*timing.Countdown]*platform.Tree{}, families: map[context.Context]*platform.Family{}}
	g.OnPause(p.followPause)
	p.followPause()
	return p
}

func (p *processes) followPause() {
	p.mu.Lock()
	defer p.mu.Unlock()
	paused := p.gate.Paused()
	if paused == p.suspended {
		return
	}
	p.suspended = paused
	for limit, tree := range p.running {
		limit.Hold(paused)
		tree.Suspend(paused)
	}
	for _, family := range p.families {
		family.Suspend(paused)
	}
	// This reaches what was left running under an earlier service.
	platform.SuspendDetached(commandsOf(p.home), paused)
}

// start runs a command, which the caller forgets once it has ended.
func (p *processes) start(work context.Context, cmd *exec.Cmd, limit *timing.Countdown) (*platform.Tree, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.suspended {
		return nil, gate.ErrPaused
	} else if work.Err() != nil {
		return nil, context.Cause(work)
	}
	family, err := p.familyOf(work)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, platform.Mark(commandsOf(p.home)))
	tree, err := family.Start(cmd)
	if err == nil {
		p.running[limit] = tree
	}
	return tree, err
}

func (p *processes) forget(limit *timing.Countdown) {
	p.mu.Lock()
	defer p.mu.Unlock()
	limit.Hold(true)
	delete(p.running, limit)
}

func (p *processes) familyOf(work context.Context) (*platform.Family, error) {
	if family := p.families[work]; family != nil {
		return family, nil
	}
	family, err := platform.NewFamily()
	if err != nil {
		return nil, err
	}
	p.families[work] = family
	untilStop := p.gate.UntilStop()
	end := func() {
		family.Kill()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.families, work)
	}
	context.AfterFunc(work, func() {
		if errors.Is(context.Cause(work), gate.ErrHungUp) && family.Lives() {
			context.AfterFunc(untilStop, end)
		} else {
			end()
		}
	})
	return family, nil
}

// EndCommands ends all that a state folder's commands have left running, under this service or an earlier one.
func EndCommands(home store.Home) { platform.KillDetached(commandsOf(home)) }

// SuspendCommands freezes the same, for a pause that finds no service. The next Resume lets them go on.
func SuspendCommands(home store.Home) { platform.SuspendDetached(commandsOf(home), true) }

func commandsOf(home store.Home) string { return digest(fsguard.Resolve(string(home)))[:16] }
