package cli

import (
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/codex"
	"bridge/internal/agent/harnesses"
)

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
