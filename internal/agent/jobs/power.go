package jobs

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/runs"
	"bridge/internal/gate"
	"bridge/internal/wire"
)

// Power carries out the agent actions of one service.
type Power struct {
	Table
	gate   *gate.Gate
	agents *harnesses.Resolver
	runs   *runs.Server
	// nextChange returns a channel that closes at the next change.
	nextChange func() <-chan struct{}

	mu sync.Mutex
	// owners holds the connection that has each job, for starters with no lasting identity.
	owners map[string]*gate.Caller

	cancelling sync.Mutex
	// cancelOn holds the ids of the jobs that end with each context.
	cancelOn map[context.Context][]string
}

// New returns the power, which takes over the jobs that earlier services left running.
func New(table Table, g *gate.Gate, agents *harnesses.Resolver, server *runs.Server, nextChange func() <-chan struct{}) (*Power, error) {
	p := &Power{
		Table: table, gate: g, agents: agents, runs: server, nextChange: nextChange,
		owners: map[string]*gate.Caller{}, cancelOn: map[context.Context][]string{},
	}
	running, err := table.queryAndReap(active)
	for _, job := range running {
		if job.Starter.Client != "" {
			p.cancelWith(g.WorkOf(job.Starter.Client, job.Starter.Grant), job.ID)
		}
	}
	return p, err
}

// cancelWith makes a job end with its caller's work.
func (p *Power) cancelWith(work context.Context, id string) {
	p.cancelling.Lock()
	defer p.cancelling.Unlock()
	if _, watched := p.cancelOn[work]; !watched {
		context.AfterFunc(work, p.Enforce)
	}
	p.cancelOn[work] = append(p.cancelOn[work], id)
}

// Enforce cancels the jobs of callers that were stopped or revoked. That happens by itself;
// a service calls it before it closes the database, so that no cancel is lost.
func (p *Power) Enforce() {
	p.cancelling.Lock()
	defer p.cancelling.Unlock()
	for work, ids := range p.cancelOn {
		if work.Err() == nil {
			continue
		}
		delete(p.cancelOn, work)
		if errors.Is(context.Cause(work), gate.ErrGone) {
			continue
		}
		for _, id := range ids {
			if err := p.cancel(id); err != nil {
				slog.Error("a job whose caller was cut off may still run", "job", id, "error", err)
			}
		}
		p.runs.Changed()
	}
}

// jobOf returns a job if it is the caller's. A caller with no lasting identity has its jobs to itself while it
// is connected. After that, the next such caller at the same door that knows a job's id takes it over.
func (p *Power) jobOf(caller *gate.Caller, id string) (Job, error) {
	job, err := p.Get(id)
	switch {
	case err != nil:
		return job, err
	case job.Starter.Door != caller.Door || job.Starter.Client != caller.Client:
		return Job{}, ErrUnknown
	case caller.Client == "" && !p.claim(id, caller):
		return Job{}, ErrUnknown
	}
	return job, nil
}

// claim gives a job to a caller, unless another that is still connected has it.
func (p *Power) claim(id string, caller *gate.Caller) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if owner := p.owners[id]; owner == caller || slices.Contains(p.gate.Callers(), owner) {
		return owner == caller
	}
	connected := p.gate.Callers()
	maps.DeleteFunc(p.owners, func(_ string, owner *gate.Caller) bool { return !slices.Contains(connected, owner) })
	p.owners[id] = caller
	p.cancelWith(p.gate.WorkOf(caller.ID), id)
	return true
}

// ServeRun serves "bridge ask" on the local socket, or a job's supervisor, whose key is the job's id.
func (p *Power) ServeRun(peer wire.Peer) error {
	run := runs.Peer{PID: peer.PID, Job: peer.Key, Origin: "for " + peer.StartedBy}
	if run.Job != "" {
		// The connection may end because the supervisor has died.
		defer p.Settle()
		job, err := p.Get(run.Job)
		if err != nil {
			return peer.Refuse(err)
		} else if job.Supervisor != peer.PID || job.State.Ended() {
			return peer.Refuse(errors.New("this process does not supervise that job"))
		}
		run.Origin, run.Note = "job "+job.Short(), "Started by "+gate.Legible(job.Starter.Name)
	}
	return p.runs.Serve(peer.Accept(wire.MaxFrame), run)
}

// Settle closes the jobs whose supervisor has died, forgets those that have ended, and tells the owner's surfaces.
func (p *Power) Settle() {
	defer p.runs.Changed()
	// Under this lock no job can be added to cancelOn that the list lacks.
	p.cancelling.Lock()
	defer p.cancelling.Unlock()
	running, err := p.queryAndReap(active)
	if err != nil {
		return
	}
	ended := func(id string) bool { return !slices.ContainsFunc(running, func(job Job) bool { return job.ID == id }) }
	for work, ids := range p.cancelOn {
		p.cancelOn[work] = slices.DeleteFunc(ids, ended)
	}
}
