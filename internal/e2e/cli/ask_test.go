//go:build linux

package cli

import (
	"io"
	"testing"

	"bridge/internal/e2e/rig"
)

func TestAskPutsFormsToTheTerminal(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
	if got := rig.NewSandbox(t).Bridge(t, "ask"); got.Code != 2 {
		t.Errorf("got %+v", got)
	}
}
