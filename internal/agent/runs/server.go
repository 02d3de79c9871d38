package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"

	"bridge/internal/agent"
	"bridge/internal/browser/lease"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

const door = "run"

// joinRequest introduces a run. The reply is its gate.CallerInfo, in which NoTabs says that it gets no browser tools.
type joinRequest struct {
	Agent    string `json:"agent,omitempty"`
	Folder   string `json:"folder,omitempty"`
	Token    string `json:"token,omitempty"`
	HasTools bool   `json:"hasTools,omitempty"`
	// Started is set for a run that is under way. It can be given no tools any more, and is never refused, so that Stop reaches it.
	Started bool `json:"started,omitempty"`
}

// message is the body of any request of a Runner. Each method reads only its own fields.
type message struct {
	joinRequest
	Form   form.Form   `json:"form,omitzero"`
	Answer form.Answer `json:"answer,omitzero"`
}

// Server is the service's side of all runs.
type Server struct {
	Home   store.Home
	DB     *store.DB
	Gate   *gate.Gate
	Leases *lease.Table
	// Changed is called when a run has written to the database.
	Changed func()

	// tokens holds the *run of each token for browser tools, and pending the Pending of each prompt.
	tokens, pending sync.Map
}

// Peer is what the service has established about a Runner in another process.
type Peer struct {
	PID int
	// Job is the id of the job that the process supervises. It is empty for a run in a terminal.
	Job string
	// Origin follows the agent's name in the caller's: "job 1f0c2a9e".
	Origin string
	Note   string
}

// run is one Runner's connection.
type run struct {
	Peer
	conn *wire.Conn
	// started closes once PID is the process that the agent's own descend from.
	started chan struct{}

	mu     sync.Mutex
	caller *gate.Caller
	folder string
	// work ends on Stop and revocation. It is nil until the run has joined.
	work context.Context
	// leave undoes what joining did.
	leave []func()
}

// Serve serves a Runner in another process, as a caller of its own, until the connection drops.
func (s *Server) Serve(conn *wire.Conn, peer Peer) error {
	r := &run{Peer: peer, conn: conn, started: make(chan struct{})}
	close(r.started)
	return s.serve(r)
}

// Admit makes a caller for Run, under a name such as "Your WhatsApp chat". It lasts until the gate dismisses it.
func (s *Server) Admit(name string) *gate.Caller {
	return s.Gate.Admit(gate.Identity{Door: door, Name: name})
}

// Run plays a turn in the service's own process, for a caller that outlasts it, such as a chat.
func (s *Server) Run(ctx context.Context, caller *gate.Caller, harness agent.Harness, request agent.Request, emit func(agent.Event)) agent.Event {
	// The owner's new message may well ask for what they denied in the turn before.
	s.Gate.ForgetDenials(caller)
	near, far := net.Pipe()
	conn := wire.NewConn(near, wire.MaxFrame)
	r := &run{conn: wire.NewConn(far, wire.MaxFrame), caller: caller, started: make(chan struct{})}
	var serving sync.WaitGroup
	defer serving.Wait()
	defer conn.Close()
	serving.Go(func() { _ = s.serve(r) })
	serving.Go(func() { _ = conn.Serve(nil) })

	runner := &Runner{Home: s.Home, DB: s.DB, Origin: "for " + caller.Name, Dial: func(context.Context) (*wire.Conn, error) { return conn, nil }}
	request.Ask = runner.Ask
	var first sync.Once
	request.Started = func(pid int) {
		first.Do(func() {
			r.PID = pid
			close(r.started)
		})
	}
	return runner.Run(ctx, harness, request, emit)
}

func (s *Server) serve(r *run) error {
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, undo := range r.leave {
			undo()
		}
	}()
	return r.conn.Serve(func(ctx context.Context, request *wire.Request) (any, error) {
		if request.IsNotice() {
			s.Changed()
			return nil, nil
		}
		var m message
		if len(request.Body) > 0 && json.Unmarshal(request.Body, &m) != nil {
			return nil, errors.New("the run's request is malformed")
		}
		r.mu.Lock()
		work := r.work
		r.mu.Unlock()
		switch {
		case request.Method == "join":
			return s.join(r, m.joinRequest)
		case work == nil:
			return nil, errors.New("the run must join first")
		case request.Method == "watch":
			working, stop := timing.Within(ctx, work)
			defer stop()
			<-working.Done()
			return nil, context.Cause(working)
		case request.Method == "tab":
			return nil, s.requestTab(ctx, r.caller)
		case request.Method == "ask":
			return s.ask(ctx, r, m.Form, func() { _ = request.Progress(nil) })
		case request.Method == "answer":
			return nil, s.answer(r, m.Form.ID, m.Answer)
		}
		return nil, fmt.Errorf("the service has no %.40q; restart Bridge so that it is the same version as this program", request.Method)
	})
}

// join admits a run for as long as its connection lasts.
func (s *Server) join(r *run, m joinRequest) (info gate.CallerInfo, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.work != nil || r.conn.Context().Err() != nil {
		return info, errors.New("the run has joined already")
	}
	hasTools := IsToken(m.Token) && (m.HasTools || !m.Started && (s.Leases.Find(nil, "") != nil || s.hasTab(r.caller)))
	if r.caller == nil {
		r.caller = s.Gate.Admit(gate.Identity{Door: door, Name: fmt.Sprintf("%.30s %s", m.Agent, r.Origin), Note: r.Note, NoTabs: !hasTools})
		r.leave = append(r.leave, func() { s.Gate.Dismiss(r.caller) })
	}
	r.folder, r.work = m.Folder, s.Gate.WorkOf(r.caller.ID)
	if !m.Started {
		// A job was allowed before it joins, and a pause spares it.
		if _, err := s.Gate.Access(r.caller); err != nil && r.Job == "" {
			return info, err
		} else if _, err := settings.NewFile(s.Home).Load(); err != nil {
			return info, err
		}
	}
	if hasTools {
		s.tokens.Store(m.Token, r)
		r.leave = append(r.leave, func() { s.tokens.CompareAndDelete(m.Token, r) }, func() { s.releaseTabs(r.caller) })
	}
	info = r.caller.CallerInfo
	info.NoTabs = !hasTools
	return info, nil
}
