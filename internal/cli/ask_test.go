//go:build linux

package cli

import (
	"io"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/codex"
	"bridge/internal/agent/harnesses"
	"bridge/internal/e2e/rig"
)

func TestAskPutsFormsToTheTerminal(t *testing.T) {
	s := rig.NewSandbox(t)
	approve := func() terminal {
		return inTerminal(t, s, "ask", "--harness", "mock", "--approvals", "mock:approve rm\u202e x")
	}
	approve().answer(t, `| mock:approve rm\u202e x`, "maybe\ry\r", "allowed: true", 0)
	approve().answer(t, "Allow once?", "\r", "allowed: false", 1)
	approve().answer(t, "Allow once?", "s\r", "cancelled", 130)
	inTerminal(t, s, "ask", "--harness", "mock", "mock:question").answer(t, "Choose one", "7\r2\r", "colour: blue", 0)

	early := approve()
	_, _ = io.WriteString(early.keyboard, "y\r")
	early.answer(t, "Allow once?", "n\r", "allowed: false", 1)
}

func TestAskWithoutAPromptExitsWith2(t *testing.T) {
	if got := rig.NewSandbox(t).Bridge(t, "ask"); got.Code != exitNoPrompt {
		t.Errorf("got %+v", got)
	}
}

func TestAskFlagsChooseTheMode(t *testing.T) {
	for _, c := range []struct {
		flags askFlags
		want  agent.Mode
	}{
		{askFlags{}, agent.ReadOnly},
		{askFlags{approvals: true}, agent.AskFirst},
		{askFlags{mode: "acceptEdits", approvals: true}, agent.Write},
		{askFlags{config: []string{"sandbox=workspace-write"}}, agent.Write},
		{askFlags{mode: "write", config: []string{"sandbox=read-only"}}, agent.ReadOnly},
	} {
		if request, err := c.flags.request(&harnesses.Agent{Harness: codex.Harness()}); err != nil || request.Mode != c.want {
			t.Errorf("%+v gave %s, %v", c.flags, request.Mode, err)
		}
	}
}
