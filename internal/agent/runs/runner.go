// Package runs puts the turns of coding agents under the gate. A Runner plays every turn, whether for chat, a job or
// "bridge ask". It talks to the service's Server, which shows its forms in the inbox and gives it browser tools.
package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/audit"
	"bridge/internal/gate"
	"bridge/internal/store"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

// Action is the name under which the record keeps a run's start and end.
const Action = "agent_run"

const (
	redialEvery = 500 * time.Millisecond
	joinTimeout = 5 * time.Second
	// answerWithin is past the longest approval timeout, so that the gate's own deadline decides.
	answerWithin = time.Hour + time.Minute
)

// errRefused marks the refusal of a running service, which is no reason to go on without it.
var errRefused = errors.New("the service did not admit the run")

// Runner plays one turn in this process. It needs no service, and joins any that runs meanwhile.
type Runner struct {
	Home store.Home
	DB   *store.DB
	// Origin follows the agent's name in the record while no service runs: "job 1f0c2a9e".
	Origin string
	// Dial connects to the service's Server.
	Dial func(context.Context) (*wire.Conn, error)
	// WantsTab asks the owner for a tab before the agent starts.
	WantsTab bool
	// Terminal, if set, is asked as well as the inbox. Offline, if set, is asked instead while no service runs.
	Terminal, Offline agent.Asker

	// lifetime ends when Run returns, and stop ends only the agent's turn.
	lifetime context.Context
	stop     context.CancelCauseFunc

	mu     sync.Mutex
	join   joinRequest
	caller gate.CallerInfo
	conn   *wire.Conn
}

// Run is agent.Run, with the start and the end recorded. Stop and revocation end the turn; the service's exit does not.
// A request that may ask has r.Ask as its Asker.
func (r *Runner) Run(ctx context.Context, harness agent.Harness, request agent.Request, emit func(agent.Event)) (done agent.Event) {
	var disconnect context.CancelFunc
	r.lifetime, disconnect = context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	manifest := harness.Manifest()
	r.caller.ID, r.caller.Name = "run", manifest.Name+" "+r.Origin
	r.join = joinRequest{Agent: manifest.Name, Folder: request.Folder, HasTools: r.WantsTab}
	if manifest.Capabilities.NativeMCP {
		r.join.Token = newToken()
	}
	request.AnswerWithin = answerWithin

	if err := r.begin(ctx, &request); err != nil && ctx.Err() == nil {
		message := fmt.Sprintf("%s was not started: %v", manifest.Name, err)
		done = agent.Event{Type: agent.Done, ExitCode: new(1), ErrorType: agent.PermissionDenied, Message: message}
		emit(done)
	} else {
		if r.HasTools() {
			emit = withoutBrowserArguments(emit)
		}
		go r.stayConnected()
		done = agent.Run(ctx, harness, request, emit)
	}

	// The reason may quote a page, so the record keeps only its type.
	end := audit.Entry{Action: Action, Target: request.Folder, Outcome: audit.Done}
	end.Summary = fmt.Sprintf("The run ended as %s, in %s", cmp.Or(done.ErrorType, "completed"), request.Folder)
	if done.Failed() {
		end.Outcome = audit.Failed
	}
	_ = r.record(end)
	return done
}

// begin does all that must succeed before the agent starts.
func (r *Runner) begin(ctx context.Context, request *agent.Request) error {
	if r.WantsTab && r.join.Token == "" {
		return errors.New("it cannot take browser tools; choose another agent")
	}
	conn, err := r.connect()
	if errors.Is(err, errRefused) {
		return err
	}
	if r.WantsTab && err == nil {
		err = conn.Call(ctx, "tab", nil, nil)
	}
	if r.WantsTab && err != nil {
		return fmt.Errorf("it got no tab: %w", err)
	}
	r.join.Started = true
	err = r.record(audit.Entry{Action: Action, Target: request.Folder, Summary: Describe(r.join.Agent, request.Mode, request.Folder), Outcome: audit.Done})
	if err != nil || !r.join.HasTools {
		return err
	}
	return addBrowserTools(request, r.Home, r.join.Token)
}

// Describe words a run for a prompt or the record.
func Describe(agentName string, mode agent.Mode, folder string) string {
	how := map[agent.Mode]string{agent.AskFirst: "asking before each change", agent.Write: "free to edit files there"}[mode]
	return fmt.Sprintf("Run %s in %s, %s", agentName, folder, cmp.Or(how, "read-only"))
}

// HasTools reports whether the agent was given browser tools. It may be called once the run has emitted an event.
func (r *Runner) HasTools() bool { return r.join.HasTools }

// record writes to the database itself, so that it works the same with and without a service.
func (r *Runner) record(entry audit.Entry) error {
	defer r.Changed()
	r.mu.Lock()
	entry.Caller, entry.CallerName = r.caller.ID, gate.Legible(r.caller.Name)
	r.mu.Unlock()
	entry.Target, entry.Summary = gate.Legible(entry.Target), gate.Legible(entry.Summary)
	return audit.Append(r.DB, &entry)
}

// Changed tells the service, if there is one, that the run has written to the database.
func (r *Runner) Changed() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conn != nil {
		_ = r.conn.Notify("changed", nil)
	}
}

func (r *Runner) stayConnected() {
	for timing.Sleep(r.lifetime, redialEvery) {
		_, _ = r.connect()
	}
}

// connect returns the live connection, making one if there is none.
func (r *Runner) connect() (*wire.Conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conn != nil && r.conn.Context().Err() == nil {
		return r.conn, nil
	}
	ctx, cancel := context.WithTimeout(r.lifetime, joinTimeout)
	defer cancel()
	conn, err := r.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if err := conn.Call(ctx, "join", r.join, &r.caller); err != nil {
		conn.Close()
		if _, refused := errors.AsType[*wire.Error](err); refused {
			err = gate.Mark(err, errRefused)
		}
		return nil, err
	}
	if r.conn = conn; !r.join.Started {
		r.join.HasTools = !r.caller.NoTabs
	}
	go func() {
		if cause, stopped := errors.AsType[*wire.Error](conn.Call(r.lifetime, "watch", nil, nil)); stopped {
			r.stop(agent.Fail(agent.Cancelled, "%v", cause))
			<-r.lifetime.Done()
		}
		conn.Close()
	}()
	return conn, nil
}
