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

// forRecord is what the record keeps of a form, besides its title.
func forRecord(asked form.Form) (action, target string) {
	if asked.Kind == form.Permission {
		return PermissionAction, agent.OneLine(mask.Text(asked.Message))
	}
	return QuestionAction, ""
}

// ask puts a form in the inbox. Only an answer that the gate allowed and recorded is Accept.
func (s *Session) ask(ctx context.Context, folder string, asked form.Form) (form.Answer, error) {
	question := &gate.Question{Fields: asked.Fields}
	action, target := forRecord(asked)
	request := &gate.Request{Summary: asked.Title, Target: target, Ask: question}
	label, refusal := "Message", form.Cancel
	if asked.Kind == form.Permission {
		label, refusal = "Request", form.Decline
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
