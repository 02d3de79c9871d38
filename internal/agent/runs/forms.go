package runs

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/audit"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/mask"
	"bridge/internal/settings"
	"bridge/internal/wire"
)

// The actions under which a run's forms show in the inbox and the record.
const (
	PermissionAction = "agent_permission"
	QuestionAction   = "agent_question"
)

// How the record names an answer that was typed where the run was started.
const terminalUser, terminalPlace = "whoever started the run", "its terminal"

// ErrAnswered is why a terminal's form is withdrawn once the inbox has closed it.
var ErrAnswered = errors.New("the form was answered in the inbox")

// Ask is the agent.Asker of a run. It puts the form again to each service that starts within the approval timeout,
// since an answer that was lost is never assumed.
func (r *Runner) Ask(ctx context.Context, asked form.Form) (form.Answer, error) {
	current, _ := settings.NewFile(r.Home).Load()
	for giveUp := time.After(current.ApprovalTimeout); ; {
		if conn, err := r.connect(); err == nil {
			if answer, err := r.askService(ctx, conn, asked); !errors.Is(err, wire.ErrClosed) {
				return answer, err
			}
		} else if r.Offline != nil {
			answer, err := r.Offline(ctx, asked)
			return r.recordOffline(asked, answer, err)
		}
		select {
		case <-ctx.Done():
			return form.Answer{}, ctx.Err()
		case <-giveUp:
			return r.recordOffline(asked, form.Answer{}, errors.New("no service was there to ask"))
		case <-time.After(redialEvery):
		}
	}
}

// askService asks the inbox. The terminal's answer goes through the service too, so that one answer wins and is recorded.
func (r *Runner) askService(ctx context.Context, conn *wire.Conn, asked form.Form) (answer form.Answer, err error) {
	ctx, withdraw := context.WithCancelCause(ctx)
	inInbox, markInInbox := context.WithCancel(ctx)
	defer markInInbox()
	var terminal sync.WaitGroup
	var typed form.Answer
	terminal.Go(func() {
		if <-inInbox.Done(); r.Terminal == nil || ctx.Err() != nil {
			return
		}
		var err error
		if typed, err = r.Terminal(ctx, asked); err != nil || asked.Validate(typed) != nil {
			typed = form.Answer{Decision: form.Decline}
		}
		_ = conn.Call(ctx, "answer", message{Form: form.Form{ID: asked.ID}, Answer: typed}, nil)
	})
	err = conn.Stream(ctx, "ask", message{Form: asked}, &answer, func(json.RawMessage) { markInInbox() })
	withdraw(ErrAnswered)
	terminal.Wait()
	if typed.Decision == form.Cancel {
		return typed, nil
	}
	return answer, err
}

// recordOffline records how a form was closed while no service ran. A yes that cannot be recorded is a no.
func (r *Runner) recordOffline(asked form.Form, answer form.Answer, unanswered error) (form.Answer, error) {
	const where = " by " + terminalUser + " in " + terminalPlace
	entry := audit.Entry{Summary: asked.Title, Outcome: audit.Denied}
	entry.Action, entry.Target = actionAndTarget(asked)
	switch {
	case unanswered != nil:
		entry.Reason = "nobody answered: " + unanswered.Error()
	case answer.Decision == form.Accept:
		entry.Outcome, entry.Consent = audit.Done, "allowed"+where
	default:
		entry.Consent = "denied" + where
	}
	if err := r.record(entry); err != nil && entry.Outcome == audit.Done {
		return form.Answer{}, agent.Fail(agent.PermissionDenied, "%v", err)
	}
	return answer, unanswered
}

// actionAndTarget is what the record keeps of a form, besides its title.
func actionAndTarget(asked form.Form) (action, target string) {
	if asked.Kind == form.Permission {
		return PermissionAction, agent.OneLine(mask.Text(asked.Message))
	}
	return QuestionAction, ""
}

// Pending is a run's form, and the id of the prompt that shows it in the inbox.
type Pending struct {
	Form   form.Form
	Prompt string
	run    *run
}

// Pending returns the form that a job has in the inbox.
func (s *Server) Pending(job string) (Pending, bool) {
	return s.findPending(func(p Pending) bool { return p.run.Job == job })
}

func (s *Server) findPending(matches func(Pending) bool) (Pending, bool) {
	for _, prompt := range s.Gate.Prompts() {
		if found, ok := s.pending.Load(prompt.ID); ok && matches(found.(Pending)) {
			return found.(Pending), true
		}
	}
	return Pending{}, false
}

// ask puts a run's form in the inbox. Only an answer that the gate allowed and recorded is Accept.
func (s *Server) ask(ctx context.Context, r *run, asked form.Form, shown func()) (answer form.Answer, err error) {
	if err := asked.Showable(); err != nil {
		return answer, err
	}
	label, refusal := "Message", form.Cancel
	if asked.Kind == form.Permission {
		label, refusal = "Request", form.Decline
	}
	question := &gate.Question{Fields: asked.Fields, AsksAgain: asked.Kind != form.Permission}
	if asked.Message != "" {
		question.Details = []gate.Detail{{Label: label, Value: asked.Message, Block: true, FromCaller: true}}
	}
	question.Details = append(question.Details, gate.Detail{Label: "Working in", Value: r.folder})

	var promptID string
	defer func() { s.pending.Delete(promptID) }()
	ctx = gate.OnWaiting(ctx, func(prompt gate.Prompt) {
		promptID = prompt.ID
		s.pending.Store(promptID, Pending{asked, promptID, r})
		shown()
	})
	action, target := actionAndTarget(asked)
	_, err = s.Gate.Submit(ctx, r.caller, action, &gate.Request{
		Summary: asked.Title, Target: target, Ask: question,
		Run: func(_ context.Context, consent gate.Consent) (gate.Result, error) {
			answer = form.Answer{Decision: form.Accept, Values: consent.Values}
			return gate.Result{}, nil
		},
	})
	if errors.Is(err, gate.ErrDenied) {
		return form.Answer{Decision: refusal, Reason: gate.ReasonOf(err)}, nil
	}
	return answer, err
}

// answer lets a terminal close its own run's form. That adds no right: whoever is at it could run the agent directly.
func (s *Server) answer(r *run, formID string, answer form.Answer) error {
	pending, found := s.findPending(func(p Pending) bool { return p.run == r && p.Form.ID == formID })
	if r.Job != "" || !found {
		return gate.ErrNotWaiting
	}
	return s.Gate.Answer(pending.Prompt, gate.Answer{
		Allow: answer.Decision == form.Accept, Values: answer.Values, By: terminalUser, Surface: terminalPlace,
	})
}
