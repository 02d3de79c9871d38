package service

import (
	"context"
	"errors"
	"fmt"
	"net"

	"bridge/internal/agent/jobs"
	"bridge/internal/agent/runs"
	"bridge/internal/machine"
	"bridge/internal/wire"
)

// openAgents sets up the desk at which every turn of a coding agent is put under the gate, and the jobs.
func (s *Service) openAgents() (err error) {
	s.runs = runs.NewDesk(s.gate, s.browser.Leases, s.home)
	s.jobs, err = jobs.New(jobs.Table{Home: s.home, DB: s.db}, s.gate, s.runs, s.changes.raise, s.changes.wait)
	return err
}

// serveRun serves a job's supervisor, or "bridge ask".
func (s *Service) serveRun(socket net.Conn, pid int, job string, welcome func(error) error) (err error) {
	peer := runs.Peer{PID: pid, Origin: "for " + startedBy(pid)}
	if job != "" {
		peer, err = s.jobs.Peer(job, pid)
		// The link may end because the supervisor has died.
		defer s.jobs.Settle()
	}
	if err := welcome(err); err != nil {
		return err
	}
	peer.Progressed = s.changes.raise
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

// serveRunTools serves the "bridge mcp" inside a run: as that run's caller, and with browser tools alone.
func (s *Service) serveRunTools(socket net.Conn, pid int, token string, welcome func(error) error) error {
	caller, task, err := s.runs.Redeem(token, pid)
	if err := welcome(err); err != nil {
		return err
	}
	conn, answer := wire.NewConn(socket, wire.MaxFrame), s.answerCaller(caller)
	defer context.AfterFunc(task, conn.Close)()
	return conn.Serve(func(ctx context.Context, request *wire.Request) (any, error) {
		if !runs.Offers(request.Method) {
			return nil, fmt.Errorf("a run has only the browser tools, not %.60q", request.Method)
		}
		return answer(ctx, request)
	})
}
