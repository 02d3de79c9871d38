package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/audit"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

const (
	redialEvery = 500 * time.Millisecond
	// callPatience bounds the calls that wait for no person.
	callPatience = 5 * time.Second
)

// ErrSettled is why a terminal's form is withdrawn once the inbox has closed it.
var ErrSettled = errors.New("the form was settled in the inbox")

// errTurnedAway marks the refusal of a service that is there, which is no reason to go on alone.
var errTurnedAway = errors.New("the service did not admit the run")

// Link plays one turn in this process, under the gate of whichever service runs meanwhile.
type Link struct {
	Home store.Home
	// Origin follows the harness's name in the record while no service runs: "job 1f0c2a9e".
	Origin string
	// Dial connects to the service in the role of a run.
	Dial func(context.Context) (*wire.Conn, error)
	// Interactive sends the run's forms to the inbox. Without it the answer to each is no.
	Interactive bool
	// WantsTab asks the owner for a tab before the agent starts.
	WantsTab bool
	// Terminal, if set, is asked as well as the inbox. Alone, if set, is asked instead while no service runs.
	Terminal, Alone agent.Asker
	// Around, if set, gets each form first, with the means to ask it.
	Around func(ctx context.Context, asked form.Form, ask agent.Asker) (form.Answer, error)

	lifetime context.Context
	stop     context.CancelCauseFunc
	lent     bool
	name     string

	mu      sync.Mutex
	joining message
	conn    *wire.Conn
}

// Run is agent.Run. Stop and revocation end the turn; the service's exit does not.
func (l *Link) Run(ctx context.Context, harness agent.Harness, request agent.Request, emit func(agent.Event)) agent.Event {
	var hangUp context.CancelFunc
	l.lifetime, hangUp = context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	ctx, l.stop = context.WithCancelCause(ctx)
	defer l.stop(nil)
	l.joining = message{Harness: harness.Manifest().Name, Folder: request.Folder, Mode: request.Mode, HasTools: l.WantsTab}
	l.name = l.joining.Harness + " " + l.Origin
	if harness.Manifest().Capabilities.NativeMCP {
		l.joining.Token = newToken()
	}

	var done agent.Event
	if emit, err := l.prepare(ctx, &request, emit); err != nil && ctx.Err() == nil {
		done = refused(err)
		emit(done)
	} else {
		go l.stayConnected()
		done = agent.Run(ctx, harness, request, emit)
	}
	l.leave(request.Folder, cmp.Or(string(done.ErrorType), completed))
	return done
}

// leave has the run's end recorded.
func (l *Link) leave(folder, ending string) {
	ctx, cancel := context.WithTimeout(l.lifetime, callPatience)
	defer cancel()
	if conn := l.current(); conn == nil || conn.Call(ctx, "leave", message{Outcome: ending}, nil) != nil {
		summary, outcome := describeEnd(folder, ending)
		_ = l.recordStep(outcome, folder, summary)
	}
}

// Progressed tells the service, if there is one, that the run has stored progress.
func (l *Link) Progressed() {
	if conn := l.current(); conn != nil {
		_ = conn.Notify("progress", nil)
	}
}

// HasTools reports whether the agent was given browser tools. It may be called once the run has emitted an event.
func (l *Link) HasTools() bool { return l.lent }

func (l *Link) prepare(ctx context.Context, request *agent.Request, emit func(agent.Event)) (func(agent.Event), error) {
	if l.Interactive {
		request.Ask, request.AnswerWithin = l.ask, answerWithin
		if l.Around != nil {
			request.Ask = func(ctx context.Context, asked form.Form) (form.Answer, error) { return l.Around(ctx, asked, l.ask) }
		}
	}
	if l.WantsTab && l.joining.Token == "" {
		return emit, fmt.Errorf("%s cannot take browser tools; choose another agent", l.joining.Harness)
	}
	conn, err := l.connect()
	if l.WantsTab && err == nil {
		err = conn.Call(ctx, "tab", message{}, nil)
	}
	if l.WantsTab && err != nil {
		return emit, fmt.Errorf("%s got no tab, so it was not started: %w", l.joining.Harness, err)
	}
	if err != nil && !errors.Is(err, errTurnedAway) {
		err = l.recordStep(audit.Done, request.Folder, Describe(l.joining.Harness, request.Mode, request.Folder))
	}
	if err != nil {
		return emit, fmt.Errorf("%s was not started: %w", l.joining.Harness, err)
	}
	// Tools can be given only now, so a service that is joined later must not promise any.
	if l.joining.Again, l.lent = true, l.joining.HasTools; !l.lent {
		return emit, nil
	}
	return lendTools(l.Home, l.joining.Token, request, emit)
}

func (l *Link) stayConnected() {
	for timing.Sleep(l.lifetime, redialEvery) {
		_, _ = l.connect()
	}
}

func (l *Link) current() *wire.Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conn
}

// connect returns the live connection, making one if there is none.
func (l *Link) connect() (*wire.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil && l.conn.Context().Err() == nil {
		return l.conn, nil
	}
	ctx, cancel := context.WithTimeout(l.lifetime, callPatience)
	defer cancel()
	conn, err := l.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if err := conn.Call(ctx, "join", l.joining, &l.joining.HasTools); err != nil {
		conn.Close()
		if _, refused := errors.AsType[*wire.Error](err); refused {
			err = gate.Mark(err, errTurnedAway)
		}
		return nil, err
	}
	l.conn = conn
	go func() {
		defer conn.Close()
		if cause, ended := errors.AsType[*wire.Error](conn.Call(l.lifetime, "watch", message{}, nil)); ended {
			l.stop(agent.Fail(agent.Cancelled, "%v", cause))
		}
		select {
		case <-l.lifetime.Done():
		case <-conn.Context().Done():
		}
	}()
	return conn, nil
}

// ask puts a form again to each service that starts within the approval timeout. An answer that was lost is never assumed.
func (l *Link) ask(ctx context.Context, asked form.Form) (form.Answer, error) {
	settings, _ := settings.NewFile(l.Home).Load()
	for giveUp := time.After(settings.ApprovalTimeout); ; {
		conn, err := l.connect()
		switch {
		case err == nil:
			if answer, err := l.put(ctx, conn, asked); !errors.Is(err, wire.ErrClosed) {
				return answer, err
			}
		case l.Alone != nil:
			answer, silence := l.Alone(ctx, asked)
			return l.recordAnswer(asked, answer, silence)
		}
		select {
		case <-ctx.Done():
			return form.Answer{}, ctx.Err()
		case <-giveUp:
			return l.recordAnswer(asked, form.Answer{}, errors.New("no service was there to ask"))
		case <-time.After(redialEvery):
		}
	}
}

// put asks the inbox. What the terminal says counts only by way of the service, so that one answer wins and is recorded.
func (l *Link) put(ctx context.Context, conn *wire.Conn, asked form.Form) (form.Answer, error) {
	ctx, withdraw := context.WithCancelCause(ctx)
	posted, markPosted := context.WithCancel(ctx)
	defer markPosted()
	var (
		terminal      sync.WaitGroup
		answer, typed form.Answer
	)
	terminal.Go(func() {
		if <-posted.Done(); l.Terminal == nil || ctx.Err() != nil {
			return
		}
		var err error
		if typed, err = l.Terminal(ctx, asked); ctx.Err() != nil {
			return
		} else if err != nil || asked.Validate(typed) != nil {
			typed = form.Answer{Decision: form.Decline}
		}
		_ = conn.Call(ctx, "answer", message{Form: form.Form{ID: asked.ID}, Answer: typed}, nil)
	})
	err := conn.Stream(ctx, "ask", message{Form: asked}, &answer, func(json.RawMessage) { markPosted() })
	withdraw(ErrSettled)
	terminal.Wait()
	if typed.Decision == form.Cancel {
		return typed, nil
	}
	return answer, err
}
