package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"bridge/internal/agent/runs"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

const (
	helloTimeout = 5 * time.Second
	// After a failure such as running out of file handles, accepting again at once would only spin.
	acceptRetry = 100 * time.Millisecond
)

func (s *Service) accept() {
	for s.ctx.Err() == nil {
		socket, err := s.listener.Accept()
		if err != nil {
			timing.Sleep(s.ctx, acceptRetry)
			continue
		}
		s.connections.Go(func() {
			defer func() { _ = socket.Close() }()
			defer context.AfterFunc(s.ctx, func() { _ = socket.Close() })()
			if err := s.serve(socket); err != nil && errors.Unwrap(err) != nil && s.ctx.Err() == nil {
				slog.Warn("a connection was dropped", "reason", gate.Legible(err.Error()))
			}
		})
	}
}

// serve handles one connection to the local socket, in the role that it asks for.
func (s *Service) serve(socket net.Conn) error {
	_ = socket.SetDeadline(time.Now().Add(helloTimeout))
	pid, err := platform.PeerPID(socket)
	var hello wire.Hello
	if err == nil {
		hello, err = wire.ReadHello(socket)
	}
	welcome := func(refusal error) error {
		if err := wire.Welcome(socket, refusal); refusal != nil || err != nil {
			return errors.Join(refusal, err)
		}
		return socket.SetDeadline(time.Time{})
	}
	if err != nil {
		return welcome(err)
	}
	switch hello.Role {
	case wire.RoleCaller:
		if runs.IsToken(hello.Key) {
			return s.serveRunTools(socket, pid, hello.Key, welcome)
		}
		identity, err := s.identify(pid, hello.Key)
		if err != nil {
			return welcome(err)
		}
		caller := s.gate.Admit(identity)
		defer s.gate.Dismiss(caller)
		if err := welcome(nil); err != nil {
			return err
		}
		conn := wire.NewConn(socket, wire.MaxFrame)
		// Its leases must not wait for a call that is slow to end.
		context.AfterFunc(conn.Context(), func() { s.gate.Dismiss(caller) })
		return conn.Serve(s.answerCaller(caller))
	case wire.RoleRun:
		return s.serveRun(socket, pid, hello.Key, welcome)
	case wire.RoleOwner:
		if err := welcome(nil); err != nil {
			return err
		}
		return wire.NewConn(socket, wire.MaxFrame).Serve(owner.Handler(s.commandLine(pid, hello.Key)))
	case wire.RoleBrowser:
		if err := welcome(nil); err != nil {
			return err
		}
		return s.browser.Hub.Serve(wire.NewConn(socket, wire.MaxToBrowser), pid, s.answerPopup)
	}
	return welcome(fmt.Errorf(`there is no role %.40q; connect with "bridge mcp"`, hello.Role))
}

// identify names a local caller by its client key, or else by the program that started it.
func (s *Service) identify(pid int, key string) (gate.Identity, error) {
	identity := gate.Identity{Door: "mcp", Name: startedBy(pid)}
	if key == "" {
		return identity, nil
	}
	client, err := s.db.ClientByKey(key)
	identity.Name, identity.Client = client.Name, client.ID
	return identity, err
}

// startedBy names the program behind one of Bridge's own commands. A program picks its own name,
// so the process id is always shown with it.
func startedBy(pid int) string {
	if parent, err := platform.ParentPID(pid); err == nil && parent > 0 {
		pid = parent
	}
	return fmt.Sprintf("%.30s (process %d)", platform.ProgramName(pid), pid)
}

func (s *Service) answerCaller(caller *gate.Caller) wire.Handler {
	return func(ctx context.Context, request *wire.Request) (any, error) {
		if request.IsNotice() {
			return nil, errors.New("a call needs an id")
		}
		ctx = gate.OnProgress(ctx, func(progress gate.Progress) { _ = request.Progress(progress) })
		return s.gate.Call(ctx, caller, request.Method, request.Body)
	}
}
