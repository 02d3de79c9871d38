package jobs

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"bridge/internal/agent/runs"
	"bridge/internal/gate"
)

// Power carries out the agent actions of one service.
type Power struct {
	Table
	gate    *gate.Gate
	desk    *runs.Desk
	changed func()
	// next returns a channel that closes at the next change.
	next func() <-chan struct{}

	mu sync.Mutex
	// keepers holds the connection that has each job, for starters with no lasting identity.
	keepers map[string]*gate.Caller

	tying sync.Mutex
	tied  map[context.Context][]string
}

// New returns the power, which takes over the jobs that earlier services left running.
func New(table Table, g *gate.Gate, desk *runs.Desk, changed func(), next func() <-chan struct{}) (*Power, error) {
	p := &Power{Table: table, gate: g, desk: desk, changed: changed, next: next, keepers: map[string]*gate.Caller{}, tied: map[context.Context][]string{}}
	running, err := table.settled(active)
	for _, job := range running {
		if job.Starter.Client != "" {
			p.tie(g.WorkOf(job.Starter.Client, job.Starter.Grant), job.ID)
		}
	}
	return p, err
}

// tie makes a job end with its caller's work.
func (p *Power) tie(work context.Context, id string) {
	p.tying.Lock()
	defer p.tying.Unlock()
	if _, watched := p.tied[work]; !watched {
		context.AfterFunc(work, p.Enforce)
	}
	p.tied[work] = append(p.tied[work], id)
}

// Enforce cancels the jobs of callers that were stopped or revoked. That happens by itself;
// a service calls it before it closes the database, so that no cancel is lost.
func (p *Power) Enforce() {
	p.tying.Lock()
	defer p.tying.Unlock()
	for work, ids := range p.tied {
		if work.Err() == nil {
			continue
		}
		delete(p.tied, work)
		if errors.Is(context.Cause(work), gate.ErrGone) {
			continue
		}
		for _, id := range ids {
			if err := p.cancel(id); err != nil {
				slog.Error("a job whose caller was cut off may still run", "job", id, "error", err)
			}
		}
		p.changed()
	}
}

// own returns a job if it is the caller's. A caller with no lasting identity has its jobs to itself while it
// is connected. After that, the next such caller at the same door that knows a job's id takes it over.
func (p *Power) own(caller *gate.Caller, id, only string) (Job, error) {
	job, err := p.Get(id)
	switch {
	case err != nil:
		return job, err
	case job.Starter.Door != caller.Door || job.Starter.Client != caller.Client:
		return Job{}, ErrUnknown
	case only != "" && job.Agent != only:
		return Job{}, badInput("that job is not Codex's; use the /agents routes")
	case caller.Client != "":
		return job, nil
	}
	if !p.keep(id, caller) {
		return Job{}, ErrUnknown
	}
	return job, nil
}

func (p *Power) keep(id string, caller *gate.Caller) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if keeper := p.keepers[id]; keeper == caller || slices.Contains(p.gate.Callers(), keeper) {
		return keeper == caller
	}
	connected := p.gate.Callers()
	maps.DeleteFunc(p.keepers, func(_ string, keeper *gate.Caller) bool { return !slices.Contains(connected, keeper) })
	p.keepers[id] = caller
	p.tie(p.gate.WorkOf(caller.ID), id)
	return true
}

// Peer describes the supervisor of a job, if the process that claims to be it is.
func (p *Power) Peer(id string, pid int) (runs.Peer, error) {
	job, err := p.Get(id)
	if err == nil && (job.Supervisor != pid || job.State.Ended()) {
		err = errors.New("this process does not supervise that job")
	}
	return runs.Peer{PID: pid, Job: id, Origin: "job " + job.Short(), Note: "Started by " + gate.Legible(job.Starter.Name)}, err
}

// Settle closes the jobs whose supervisor has died, unties those that have ended, and tells the owner's surfaces.
func (p *Power) Settle() {
	defer p.changed()
	// Under this lock no job can be tied that the list does not know of.
	p.tying.Lock()
	defer p.tying.Unlock()
	running, err := p.settled(active)
	if err != nil {
		return
	}
	ended := func(id string) bool { return !slices.ContainsFunc(running, func(job Job) bool { return job.ID == id }) }
	for work, ids := range p.tied {
		p.tied[work] = slices.DeleteFunc(ids, ended)
	}
}
