package runs

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/store"
	"bridge/internal/wire"
)

// How "bridge mcp" learns that it serves a run.
const (
	ServerFlag    = "for-run"
	TokenVariable = "BRIDGE_RUN_TOKEN"
)

const (
	tokenPrefix = "run:"
	toolPrefix  = "browser_"
)

var (
	errTaskEnded  = errors.New("the agent's task ended")
	errNotThisRun = errors.New(`this token works only inside the run that it was made for, while that lasts; connect with plain "bridge mcp"`)
)

// IsToken reports whether a caller's key is meant as a run's token.
func IsToken(key string) bool { return strings.HasPrefix(key, tokenPrefix) }

// Offers reports whether a run's token reaches an action.
func Offers(action string) bool { return strings.HasPrefix(action, toolPrefix) }

func newToken() string { return tokenPrefix + rand.Text() }

func addBrowserTools(request *agent.Request, home store.Home, token string) error {
	program, err := platform.Program(platform.CommandLine)
	request.Servers = append(slices.Clip(request.Servers), agent.MCPServer{
		Name: "bridge", Command: program, Args: []string{"mcp", "--" + ServerFlag},
		Env: map[string]string{TokenVariable: token, store.HomeVariable: string(home)},
	})
	return err
}

// withoutBrowserArguments keeps what is typed into pages out of a run's events.
func withoutBrowserArguments(emit func(agent.Event)) func(agent.Event) {
	return func(event agent.Event) {
		if _, tool, found := strings.Cut(event.Name, toolPrefix); found {
			event.Name, event.Detail = toolPrefix+tool, ""
		}
		emit(event)
	}
}

// Tools is the access to the browser that a run's token stands for.
type Tools struct{ run *run }

// ToolsFor checks a token, and that the process that presents it is part of that run.
func (s *Server) ToolsFor(token string, pid int) (Tools, error) {
	if found, ok := s.tokens.Load(token); ok {
		r := found.(*run)
		select {
		case <-r.conn.Context().Done():
		case <-r.started:
			if r.conn.Context().Err() == nil && platform.Descends(pid, r.PID) {
				return Tools{r}, nil
			}
		}
	}
	return Tools{}, errNotThisRun
}

// Serve answers the "bridge mcp" inside a run until that ends: as the run's caller, and with browser tools alone.
func (t Tools) Serve(conn *wire.Conn, handlerFor func(*gate.Caller) wire.Handler) error {
	defer context.AfterFunc(t.run.conn.Context(), conn.Close)()
	handle := handlerFor(t.run.caller)
	return conn.Serve(func(ctx context.Context, request *wire.Request) (any, error) {
		if !Offers(request.Method) {
			return nil, fmt.Errorf("a run has only the browser tools, not %.60q", request.Method)
		}
		return handle(ctx, request)
	})
}

// HoldsLease reports whether a caller has a lease, in any state.
func (s *Server) HoldsLease(caller *gate.Caller) bool {
	return slices.ContainsFunc(s.Leases.All(), func(l *lease.Lease) bool { return l.Caller == caller })
}

func (s *Server) hasTab(caller *gate.Caller) bool {
	return slices.ContainsFunc(s.Leases.Tabs(), func(tab *lease.Tab) bool { return tab.Lease.Caller == caller && tab.Info().State == lease.Active })
}

func (s *Server) releaseTabs(caller *gate.Caller) {
	for _, l := range s.Leases.All() {
		if caller != nil && l.Caller == caller {
			l.End(errTaskEnded)
		}
	}
}

// requestTab asks the owner for a tab. One that they attach to the run meanwhile does as well.
func (s *Server) requestTab(ctx context.Context, caller *gate.Caller) error {
	const pollEvery = 100 * time.Millisecond
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	asked := make(chan error, 1)
	asking.Go(func() {
		_, err := s.Gate.Call(ctx, caller, "browser_open", json.RawMessage(`{"needs":["interact"]}`))
		asked <- err
	})
	for poll := time.Tick(pollEvery); ; {
		select {
		case err := <-asked:
			return err
		case <-poll:
		}
		// An allowed request is left to finish, since it may still be granting the tab.
		if s.hasTab(caller) && slices.ContainsFunc(s.Gate.Prompts(), func(prompt gate.Prompt) bool { return prompt.Caller == caller.ID }) {
			return nil
		}
	}
}
