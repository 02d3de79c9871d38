// Package local is the door on the local socket. It greets each connection, and hands it to the handler of its role.
package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/store"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

const (
	helloTimeout = 5 * time.Second
	// After a failure such as running out of file handles, accepting again at once would only spin.
	acceptRetry = 100 * time.Millisecond
)

// Roles holds a handler for each role. A handler accepts or refuses its peer, and returns when the connection has ended.
type Roles map[wire.Role]func(wire.Peer) error

// Serve takes connections until ctx ends. It then closes them and the listener, and waits for their handlers.
func Serve(ctx context.Context, listener net.Listener, roles Roles) {
	var connections sync.WaitGroup
	defer connections.Wait()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for ctx.Err() == nil {
		socket, err := listener.Accept()
		if err != nil {
			timing.Sleep(ctx, acceptRetry)
			continue
		}
		connections.Go(func() {
			defer func() { _ = socket.Close() }()
			defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
			if err := roles.serve(socket); errors.Unwrap(err) != nil && ctx.Err() == nil {
				slog.Warn("a connection was dropped", "reason", gate.Legible(err.Error()))
			}
		})
	}
}

func (roles Roles) serve(socket net.Conn) (err error) {
	_ = socket.SetDeadline(time.Now().Add(helloTimeout))
	peer := wire.Peer{Socket: socket}
	if peer.PID, err = platform.PeerPID(socket); err == nil {
		peer.Hello, err = wire.ReadHello(socket)
	}
	if err != nil {
		return peer.Refuse(err)
	}
	handle := roles[peer.Role]
	if handle == nil {
		return peer.Refuse(fmt.Errorf(`there is no role %.40q; connect with "bridge mcp"`, peer.Role))
	}
	peer.StartedBy = startedBy(peer.PID)
	return handle(peer)
}

// startedBy names the program behind one of Bridge's own commands. A program picks its own name,
// so the process id is always shown with it.
func startedBy(pid int) string {
	if parent, err := platform.ParentPID(pid); err == nil && parent > 0 {
		pid = parent
	}
	return fmt.Sprintf("%.30s (process %d)", platform.ProgramName(pid), pid)
}

// Callers takes the calls of local MCP clients to the gate.
type Callers struct {
	Gate *gate.Gate
	DB   *store.DB
}

// Serve admits a caller for as long as its connection lasts. Its client key names it, or else the program that started it.
func (c Callers) Serve(peer wire.Peer) error {
	identity := gate.Identity{Door: "mcp", Name: peer.StartedBy}
	if peer.Key != "" {
		client, err := c.DB.ClientByKey(peer.Key)
		if err != nil {
			return peer.Refuse(err)
		}
		identity.Name, identity.Client = client.Name, client.ID
	}
	caller := c.Gate.Admit(identity)
	defer c.Gate.Dismiss(caller)
	conn := peer.Accept(wire.MaxFrame)
	// Its leases must not wait for a call that is slow to end.
	context.AfterFunc(conn.Context(), func() { c.Gate.Dismiss(caller) })
	return conn.Serve(c.Handler(caller))
}

// Handler answers the calls of a caller that the gate has admitted.
func (c Callers) Handler(caller *gate.Caller) wire.Handler {
	return func(ctx context.Context, request *wire.Request) (any, error) {
		if request.IsNotice() {
			return nil, errors.New("a call needs an id")
		}
		ctx = gate.OnProgress(ctx, func(progress gate.Progress) { _ = request.Progress(progress) })
		return c.Gate.Call(ctx, caller, request.Method, request.Body)
	}
}
