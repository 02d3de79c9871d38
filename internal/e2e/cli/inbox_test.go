//go:build linux

package cli

import (
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

func TestAskTakesTheFirstAnswerOfTerminalAndInbox(t *testing.T) {
	t.Parallel()
	s := rig.NewSandbox(t)
	s.Serve(t)
	owner := s.DialOwner(t)
	ask := func() terminal { return inTerminal(t, s, "ask", "--harness", "mock", "--approvals", "mock:approve") }

	ask().answer(t, "Allow once?", "y\n", "allowed: true", 0)
	ask().answer(t, "Allow once?", "s\n", "cancelled", 130)
	elsewhere := ask()
	elsewhere.await(t, "Allow once?")
	owner.Deny(t, owner.Prompt(t))
	elsewhere.answer(t, "settled in Bridge", "", "allowed: false", 1)

	if record := s.Bridge(t, "logs", "--json").OK(t); !strings.Contains(record, "allowed by whoever started the run in its terminal") {
		t.Errorf("the record lacks the terminal's answer:\n%s", record)
	}
}
