// Package runs puts the turns of coding agents under the gate. Each run is a caller of its own:
// what it asks goes to the owner's inbox and the record, and a tab that it holds gives it browser tools.
package runs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/store"
)

const (
	runAction = "agent_run"
	// answerWithin is past the longest approval timeout, so that the gate's own deadline decides.
	answerWithin = time.Hour + time.Minute
)

var errTaskEnded = errors.New("the agent's task ended")

// Desk opens the sessions of one service.
type Desk struct {
	gate   *gate.Gate
	leases *lease.Table
	home   store.Home

	mu     sync.Mutex
	passes map[string]*pass
	guests []*guest
}

// NewDesk returns a desk with no sessions.
func NewDesk(g *gate.Gate, leases *lease.Table, home store.Home) *Desk {
	return &Desk{gate: g, leases: leases, home: home, passes: map[string]*pass{}}
}

// Session is one caller, for one turn or for a whole conversation. It plays one turn at a time.
type Session struct {
	// Caller is who the session's prompts are from, and whom the owner attaches a tab to.
	Caller *gate.Caller
	desk   *Desk
}

// Open admits a caller under a name that Bridge chose, such as "Your WhatsApp chat".
func (d *Desk) Open(name string) *Session { return d.open(gate.Identity{Name: name}) }

func (d *Desk) open(identity gate.Identity) *Session {
	identity.Door = "run"
	return &Session{Caller: d.gate.Admit(identity), desk: d}
}

// Close dismisses the caller, which ends its leases and prompts.
func (s *Session) Close() { s.desk.gate.Dismiss(s.Caller) }

// Run is agent.Run under the gate. It sets the request's Ask, AnswerWithin and Started, and asks nobody
// before it starts. The turn is recorded, refused during a pause, and ended by Stop and by revocation.
// A tab that the session holds, or that is on offer, gives the turn browser tools, and is let go afterwards.
func (s *Session) Run(ctx context.Context, harness agent.Harness, request agent.Request, emit func(agent.Event)) agent.Event {
	var done agent.Event
	_, err := s.desk.gate.Submit(ctx, s.Caller, runAction, &gate.Request{
		Summary: Describe(harness.Manifest().Name, request.Mode, request.Folder), Target: request.Folder,
		Run: func(ctx context.Context, _ gate.Consent) (gate.Result, error) {
			var err error
			if done, err = s.play(ctx, harness, request, emit); err == nil && done.Failed() {
				// The reason may quote a page, which the record must not keep.
				err = fmt.Errorf("the run ended as %s", done.ErrorType)
			}
			return gate.Result{}, err
		},
	})
	if done.Type != agent.Done {
		done = refused(err)
		emit(done)
	}
	return done
}

func (s *Session) play(ctx context.Context, harness agent.Harness, request agent.Request, emit func(agent.Event)) (agent.Event, error) {
	folder := request.Folder
	request.AnswerWithin, request.Started = answerWithin, nil
	request.Ask = func(ctx context.Context, asked form.Form) (form.Answer, error) { return s.ask(ctx, folder, asked) }
	if s.hasTab() || s.desk.tabOnOffer() {
		token := newToken()
		var err error
		if emit, err = lendTools(s.desk.home, token, &request, emit); err != nil {
			return agent.Event{}, err
		}
		pass := s.issue(ctx, token)
		defer pass.end()
		defer s.releaseTabs()
		request.Started = pass.bind
	}
	return agent.Run(ctx, harness, request, emit), nil
}

// refused is the Done event of a run that never began.
func refused(err error) agent.Event {
	return agent.Event{Type: agent.Done, ExitCode: new(1), ErrorType: agent.PermissionDenied, Message: err.Error()}
}

// completed is the ending of a run that did not fail. The others are types of error.
const completed = "completed"

// describeEnd leaves out the reason, which may quote a page.
func describeEnd(folder, ending string) (string, audit.Outcome) {
	outcome := audit.Failed
	if ending == completed {
		outcome = audit.Done
	}
	return fmt.Sprintf("The run ended as %.30s, in %s", ending, folder), outcome
}

// Describe words a run for a prompt or the record.
func Describe(harness string, mode agent.Mode, folder string) string {
	how := "read-only"
	switch mode {
	case agent.AskFirst:
		how = "asking before each change"
	case agent.Write:
		how = "free to edit files there"
	}
	return fmt.Sprintf("Run %s in %s, %s", harness, folder, how)
}
