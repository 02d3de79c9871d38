package runs

import (
	"context"
	"errors"

	"bridge/internal/agent"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/mask"
)

// The actions under which a run's forms show in the inbox and the record.
const (
	PermissionAction = "agent_permission"
	QuestionAction   = "agent_question"
)

// ask puts a form in the inbox. Only an answer that the gate allowed and recorded is Accept.
func (s *Session) ask(ctx context.Context, folder string, asked form.Form) (form.Answer, error) {
	question := &gate.Question{Fields: asked.Fields}
	request := &gate.Request{Summary: asked.Title, Ask: question}
	action, label, refusal := QuestionAction, "Message", form.Cancel
	if asked.Kind == form.Permission {
		action, label, refusal = PermissionAction, "Request", form.Decline
		request.Target = agent.OneLine(mask.Text(asked.Message))
	}
	if asked.Message != "" {
		question.Details = []gate.Detail{{Label: label, Value: asked.Message, Block: true, FromCaller: true}}
	}
	question.Details = append(question.Details, gate.Detail{Label: "Working in", Value: folder})

	var answer form.Answer
	request.Run = func(_ context.Context, consent gate.Consent) (gate.Result, error) {
		answer = form.Answer{Decision: form.Accept, Values: consent.Values}
		return gate.Result{}, nil
	}
	_, err := s.desk.gate.Submit(ctx, s.Caller, action, request)
	if errors.Is(err, gate.ErrDenied) {
		return form.Answer{Decision: refusal}, nil
	}
	return answer, err
}
