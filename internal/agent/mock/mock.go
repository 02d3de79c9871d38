// Package mock is a harness with no agent behind it, for trying a channel out.
package mock

import (
	"context"
	"fmt"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/form"
)

// ID names the mock, which is used only where it is asked for by name.
const ID = "mock"

// Harness echoes the prompt. A prompt that starts with one of these words first does more:
//
//	mock:approve   asks for permission
//	mock:question  asks a question
//	mock:wait      waits to be cancelled
//	mock:fail      fails
type Harness struct{}

// Manifest describes the harness.
func (Harness) Manifest() agent.Manifest {
	return agent.Builtin(ID, "Mock", agent.Capabilities{Streaming: true, Resume: true, Approvals: true, ReportsCost: true})
}

// Probe finds it ready.
func (Harness) Probe(context.Context, agent.Config) agent.Availability {
	return agent.Found(agent.Ready, "Echoes the prompt, for trying Bridge out.")
}

// Run plays the turn.
func (Harness) Run(ctx context.Context, turn *agent.Turn) error {
	const session = "mock-session"
	turn.SetSession(session, turn.Model)
	answer := "echo: " + turn.Prompt
	switch strings.Fields(turn.Prompt)[0] {
	case "mock:approve":
		answer += fmt.Sprintf(" (allowed: %t)", turn.AskPermission(ctx, "run a command", turn.Prompt))
	case "mock:question":
		colours := []form.Option{{Value: "red", Label: "Red"}, {Value: "blue", Label: "Blue"}}
		asked := form.InputForm("Mock has a question", "", form.Question("colour", "Which colour?", colours, false))
		answer += fmt.Sprintf(" (colour: %v)", turn.Ask(ctx, asked).Values["colour"])
	case "mock:wait":
		turn.StartTool("mock-wait", "wait", "until cancelled")
		<-ctx.Done()
	case "mock:fail":
		return agent.Fail(agent.AgentError, "Mock failed, as it was asked to")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	turn.Say(answer)
	turn.StartTool("mock-read", "read_file", "README.md")
	turn.EndTool("mock-read", "read_file", true)
	turn.Emit(agent.Event{Type: agent.Usage, InputTokens: 12, OutputTokens: 34})
	return nil
}
