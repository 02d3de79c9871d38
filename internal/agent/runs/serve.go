package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

// message is the body of every request from a run in another process. Each method reads only its own fields.
type message struct {
	// Harness is the name of the run's harness.
	Harness  string     `json:"harness,omitempty"`
	Folder   string     `json:"folder,omitempty"`
	Mode     agent.Mode `json:"mode,omitempty"`
	Token    string     `json:"token,omitempty"`
	HasTools bool       `json:"hasTools,omitempty"`
	// Again is set when the run had joined a service before.
	Again   bool        `json:"again,omitempty"`
	Form    form.Form   `json:"form,omitzero"`
	Answer  form.Answer `json:"answer,omitzero"`
	Outcome string      `json:"outcome,omitempty"`
}

// Peer is what the service has established about a run in another process.
type Peer struct {
	PID int
	// Job is the id of the job that the process supervises. It is empty for a run in a terminal.
	Job string
	// Origin follows the harness's name in the caller's: "job 1f0c2a9e".
	Origin string
	Note   string
	// Progressed is called when the run says that it has stored progress.
	Progressed func()
}

// Waiting is a job's form, and the prompt that stands for it in the inbox.
type Waiting struct {
	Form   form.Form
	Prompt string
}

// guest serves one run in another process.
type guest struct {
	desk *Desk
	peer Peer

	mu      sync.Mutex
	session *Session
	folder  string
	work    context.Context
	waiting Waiting
}

// Serve hosts a run that plays in another process, until its link drops.
func (d *Desk) Serve(conn *wire.Conn, peer Peer) error {
	g := &guest{desk: d, peer: peer}
	return conn.Serve(func(ctx context.Context, request *wire.Request) (any, error) {
		var m message
		switch {
		case request.IsNotice():
			peer.Progressed()
			return nil, nil
		case json.Unmarshal(request.Body, &m) != nil:
			return nil, errors.New("the run's request is malformed")
		case request.Method == "join":
			return g.join(conn.Context(), m)
		}
		return g.handle(ctx, request, m)
	})
}

// join admits the run for as long as its link lasts, and reports whether it gets browser tools.
func (g *guest) join(link context.Context, m message) (hasTools bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.session != nil {
		return false, errors.New("the run has joined already")
	}
	d := g.desk
	hasTools = IsToken(m.Token) && (m.HasTools || !m.Again && d.tabOnOffer())
	session := d.open(gate.Identity{Name: fmt.Sprintf("%.30s %s", m.Harness, g.peer.Origin), Note: g.peer.Note, NoTabs: !hasTools})
	g.session, g.folder, g.work = session, m.Folder, d.gate.WorkOf(session.Caller.ID)
	if hasTools {
		pass := session.issue(link, m.Token)
		pass.bind(g.peer.PID)
		context.AfterFunc(link, pass.end)
	}
	if !m.Again {
		d.gate.Note(session.Caller.CallerInfo, runAction, m.Folder, Describe(m.Harness, m.Mode, m.Folder))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.guests = append(d.guests, g)
	context.AfterFunc(link, func() {
		session.Close()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.guests = slices.DeleteFunc(d.guests, func(other *guest) bool { return other == g })
	})
	// A run that is already under way may join in any case, so that Stop reaches it.
	if !m.Again {
		return hasTools, d.gate.Fault()
	}
	return hasTools, nil
}

func (g *guest) handle(ctx context.Context, request *wire.Request, m message) (any, error) {
	g.mu.Lock()
	session := g.session
	g.mu.Unlock()
	if session == nil {
		return nil, errors.New("the run must join first")
	}
	switch request.Method {
	case "watch":
		working, stop := timing.Within(ctx, g.work)
		defer stop()
		<-working.Done()
		// A run that has left still needs its link, to say that it has stored its end.
		if errors.Is(context.Cause(working), gate.ErrGone) {
			<-ctx.Done()
		}
		return nil, context.Cause(working)
	case "tab":
		return nil, session.obtainTab(ctx)
	case "ask":
		return g.ask(ctx, request, m.Form)
	case "answer":
		return nil, g.answer(m.Form.ID, m.Answer)
	case "leave":
		summary, outcome := describeEnd(g.folder, m.Outcome)
		g.desk.gate.NoteAs(outcome, session.Caller.CallerInfo, runAction, g.folder, summary)
		session.Close()
		return nil, nil
	}
	return nil, fmt.Errorf("the service has no %.40q; restart Bridge so that it is the same version as this program", request.Method)
}

func (g *guest) ask(ctx context.Context, request *wire.Request, asked form.Form) (form.Answer, error) {
	if err := asked.Showable(); err != nil {
		return form.Answer{}, err
	}
	return g.session.ask(gate.OnWaiting(ctx, func(prompt gate.Prompt) {
		g.mu.Lock()
		g.waiting = Waiting{asked, prompt.ID}
		g.mu.Unlock()
		_ = request.Progress(prompt.ID)
	}), g.folder, asked)
}

// answer lets a terminal close its own run's form. That adds no right: whoever is at it could run the agent directly.
func (g *guest) answer(formID string, answer form.Answer) error {
	waiting, found := g.open()
	if g.peer.Job != "" || !found || waiting.Form.ID != formID {
		return gate.ErrNotWaiting
	}
	return g.desk.gate.Answer(waiting.Prompt, gate.Answer{
		Allow: answer.Decision == form.Accept, Values: answer.Values, By: terminalUser, Surface: terminalPlace,
	})
}

func (g *guest) open() (Waiting, bool) {
	g.mu.Lock()
	waiting := g.waiting
	g.mu.Unlock()
	return waiting, slices.ContainsFunc(g.desk.gate.Prompts(), func(prompt gate.Prompt) bool { return prompt.ID == waiting.Prompt })
}

// Waiting returns the form that a job has in the inbox.
func (d *Desk) Waiting(job string) (Waiting, bool) {
	d.mu.Lock()
	guests := slices.Clone(d.guests)
	d.mu.Unlock()
	for _, g := range guests {
		if g.peer.Job == job {
			return g.open()
		}
	}
	return Waiting{}, false
}

// obtainTab asks the owner for a tab. One that they attach to the run meanwhile does as well.
func (s *Session) obtainTab(ctx context.Context) error {
	const lookEvery = 100 * time.Millisecond
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	asked := make(chan error, 1)
	asking.Go(func() {
		_, err := s.desk.gate.Call(ctx, s.Caller, "browser_open", json.RawMessage(`{"needs":["interact"]}`))
		asked <- err
	})
	for look := time.Tick(lookEvery); ; {
		select {
		case err := <-asked:
			return err
		case <-look:
		}
		// An allowed request is left to finish, since it may still be granting the tab.
		if s.hasTab() && slices.ContainsFunc(s.desk.gate.Prompts(), func(prompt gate.Prompt) bool { return prompt.Caller == s.Caller.ID }) {
			return nil
		}
	}
}
