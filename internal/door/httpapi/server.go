// Package httpapi is the HTTP door: the machine API and MCP on one loopback listener, behind one token.
// It holds no policy, and has no route by which an owner's decision could be made.
package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"bridge/internal/door/mcp"
	"bridge/internal/gate"
)

const (
	maxHeaderBytes = 64 << 10
	maxInFlight    = 256
	idleTimeout    = 2 * time.Minute
)

var errClosed = errors.New("Bridge closed its remote door, so nothing was done; its owner can open it again")

// Options describe the door of one caller.
type Options struct {
	// Port is the port on 127.0.0.1. Zero takes any free one.
	Port    int
	Token   string
	Backend mcp.Backend
	// PublicHost, if set, returns the host name of the tunnel or proxy, or "" while there is none.
	PublicHost func() string
	// Actions and Version are what MCP clients are told.
	Actions []gate.Action
	Version string
}

// Server is an open door.
type Server struct {
	options  Options
	port     int
	http     *http.Server
	routes   map[string]route
	inFlight chan struct{}
	// held counts the bytes of the bodies that are under way.
	held atomic.Int64

	lifetime context.Context
	end      context.CancelCauseFunc
	// calling is held for reading by each call, so that Close can wait for them all.
	calling sync.RWMutex
}

// Listen opens the door.
func Listen(options Options) (*Server, error) {
	if options.Token == "" {
		return nil, errors.New("the remote door needs a token")
	}
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	if err != nil {
		return nil, fmt.Errorf("open the remote door: %w; choose another port", err)
	}
	s := newServer(options)
	s.port = listener.Addr().(*net.TCPAddr).Port
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

func newServer(options Options) *Server {
	s := &Server{options: options, inFlight: make(chan struct{}, maxInFlight)}
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	s.routes = s.table()
	s.http = &http.Server{
		Handler: http.HandlerFunc(s.serve), BaseContext: func(net.Listener) context.Context { return s.lifetime },
		ReadTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes, DisableGeneralOptionsHandler: true,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	return s
}

// Port returns the port on which the door listens.
func (s *Server) Port() int { return s.port }

// Done is closed once the door starts to close.
func (s *Server) Done() <-chan struct{} { return s.lifetime.Done() }

// Close withdraws every prompt, ends every running call, and returns once they are recorded.
// It may be called again.
func (s *Server) Close() error {
	s.end(errClosed)
	err := s.http.Close()
	s.calling.Lock()
	defer s.calling.Unlock()
	return err
}

// Call is the backend's Call, for as long as the door is open.
func (s *Server) Call(ctx context.Context, action string, input json.RawMessage, report func(gate.Progress)) (gate.Result, error) {
	s.calling.RLock()
	defer s.calling.RUnlock()
	if s.lifetime.Err() != nil {
		return gate.Result{}, errClosed
	}
	return s.options.Backend.Call(ctx, action, input, report)
}
