package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"bridge/internal/form"
)

const maxPendingForms = 16

// Asker puts a form to a person, and withdraws it when ctx ends. A run asks one form at a time.
// An error or an answer that fails Form.Validate means no; an error that is a *Failure also ends the run with it.
type Asker func(ctx context.Context, asked form.Form) (form.Answer, error)

// Ask puts a form to the person. The answer is valid, or else it is Decline.
// A form that cannot be shown, and the answer Cancel, end the run.
func (t *Turn) Ask(ctx context.Context, asked form.Form) form.Answer {
	no := form.Answer{Decision: form.Decline}
	if t.Request.Ask == nil || asked.Kind == form.Permission && t.Mode == ReadOnly && !t.starting {
		return no
	}
	if err := asked.Showable(); err != nil {
		t.Unsupported(err.Error())
		return no
	}
	defer t.ResetWatchdog()
	defer t.waiting.Add(-1)
	if t.waiting.Add(1) > maxPendingForms {
		t.Unsupported(fmt.Sprintf("more than %d requests wait at once", maxPendingForms))
		return no
	}
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	defer context.AfterFunc(t.ctx, withdraw)()
	select {
	case t.asking <- struct{}{}:
		defer func() { <-t.asking }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil || t.ctx.Err() != nil {
		return no
	}

	answer, err := t.askOnce(ctx, asked)
	if failure, ok := errors.AsType[*Failure](err); ok {
		t.Stop(failure)
	}
	if err != nil || t.ctx.Err() != nil {
		return no
	}
	if answer.Decision == form.Cancel {
		t.Stop(errCancelled)
	}
	return answer
}

// askOnce keeps the deadline even if the Asker does not.
func (t *Turn) askOnce(ctx context.Context, asked form.Form) (form.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(t.AnswerWithin, DefaultAnswerWithin))
	defer cancel()
	asked.ID = uuid.NewString()
	event := Event{Type: ApprovalRequest, ID: asked.ID, Prompt: asked.Title}
	if asked.Kind == form.Input {
		event.Type = ChoiceRequest
	}
	t.Emit(event)

	var answer form.Answer
	answered := make(chan error, 1)
	go func() {
		var err error
		answer, err = t.Request.Ask(ctx, asked)
		answered <- err
	}()
	select {
	case err := <-answered:
		return answer, cmp.Or(err, ctx.Err(), asked.Validate(answer))
	case <-ctx.Done():
		return form.Answer{}, ctx.Err()
	}
}

// AskPermission asks for consent to one action, such as "run a command", and counts a no as a denial.
func (t *Turn) AskPermission(ctx context.Context, action, message string) bool {
	if t.Ask(ctx, form.PermissionForm(t.Name+" wants to "+action, message)).Decision == form.Accept {
		return true
	}
	t.Denied("", action)
	return false
}

// Unsupported ends the run, with nothing granted, over a request that no form can present.
func (t *Turn) Unsupported(why string) {
	t.Stop(Fail(UnsupportedApproval, "%s made a request that Bridge cannot present (%s), so nothing was granted; do this task in %[1]s itself", t.Name, why))
}

// AskQuestions asks questions, and returns the answers by field id, or nil if there are none.
func (t *Turn) AskQuestions(ctx context.Context, questions ...form.Field) map[string]any {
	return t.Ask(ctx, form.InputForm(t.Name+" has a question", "", questions...)).Values
}
