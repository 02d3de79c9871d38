package service

import (
	"context"
	"errors"
	"net"

	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/jobs"
	"bridge/internal/agent/runs"
	"bridge/internal/machine"
	"bridge/internal/wire"
)

func (s *Service) openAgents() (err error) {
	s.agents = &harnesses.Resolver{Home: s.home, Settings: s.config}
	s.runs = &runs.Server{Home: s.home, DB: s.db, Gate: s.gate, Leases: s.browser.Leases, Changed: s.changes.raise}
	s.jobs, err = jobs.New(jobs.Table{Home: s.home, DB: s.db}, s.gate, s.agents, s.runs, s.changes.wait)
	return err
}

// serveRun serves a job's supervisor, or "bridge ask".
func (s *Service) serveRun(socket net.Conn, pid int, job string, welcome func(error) error) (err error) {
	peer := runs.Peer{PID: pid, Origin: "for " + startedBy(pid)}
	if job != "" {
		peer, err = s.jobs.Peer(job, pid)
		// The connection may end because the supervisor has died.
		defer s.jobs.Settle()
	}
	if err := welcome(err); err != nil {
		return err
	}
	return s.runs.Serve(wire.NewConn(socket, wire.MaxFrame), peer)
}

func (s surface) Jobs(context.Context) ([]jobs.Job, error) { return s.jobs.Recent() }

func (s surface) CancelJob(_ context.Context, id string) error {
	job, err := s.jobs.Cancel(id)
	if err == nil {
		s.narrow("agent_cancel", job.Folder, "Cancel job "+job.Short())
	}
	return err
}

// stopEverything also reaches the jobs and the background processes that no caller of this service started.
func (s *Service) stopEverything() error {
	defer machine.EndCommands(s.home)
	return errors.Join(s.gate.Stop(), s.jobs.CancelAll())
}

// serveRunTools serves the "bridge mcp" inside a run.
func (s *Service) serveRunTools(socket net.Conn, pid int, token string, welcome func(error) error) error {
	tools, err := s.runs.ToolsFor(token, pid)
	if err := welcome(err); err != nil {
		return err
	}
	return tools.Serve(wire.NewConn(socket, wire.MaxFrame), s.answerCaller)
}
