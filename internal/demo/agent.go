package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bridge/internal/owner"
)

var (
	controlLine  = regexp.MustCompile(`\w+ "([^"]*)" \[(\w+)\]`)
	pendingReply = regexp.MustCompile(`^Pending: .* bridge_wait (\{.*\})`)
	errRefused   = errors.New("Bridge refused the call")
)

type args = map[string]any

// fileClaim is the scripted agent. It knows the page only through Bridge's tools.
func (s *scenario) fileClaim(ctx context.Context) error {
	s.console.heading(ctx, "The agent reads the page. It sees that there is a password, but not what it is")
	snapshot, err := s.call(ctx, "browser_snapshot", args{})
	if err != nil {
		return err
	}
	refs := map[string]string{}
	for _, control := range controlLine.FindAllStringSubmatch(snapshot, -1) {
		refs[control[1]] = control[2]
	}

	s.console.heading(ctx, "The agent fills in the form")
	for _, step := range []struct {
		tool  string
		input args
	}{
		{"browser_type", args{"ref": refs["Description"], "text": "Train to the design workshop"}},
		{"browser_type", args{"ref": refs["Amount"], "text": "42.50"}},
		{"browser_select", args{"ref": refs["Category"], "values": []string{"Travel"}}},
	} {
		if _, err := s.call(ctx, step.tool, step.input); err != nil {
			return err
		}
	}

	s.console.heading(ctx, "The agent tries the password field, which is yours alone")
	if _, err := s.call(ctx, "browser_type", args{"ref": refs["Your password"], "text": "a guess"}); !errors.Is(err, errRefused) {
		return cmp.Or(err, errors.New("the agent could type into a password field; please report this"))
	}

	s.console.heading(ctx, "The agent clicks Submit claim, and Bridge asks you first")
	asking, stopAsking := context.WithCancel(ctx)
	var asked sync.WaitGroup
	asked.Go(func() { s.answerPrompt(asking) })
	defer asked.Wait()
	defer stopAsking()
	if _, err := s.call(ctx, "browser_click", args{"ref": refs["Submit claim"]}); !errors.Is(err, errRefused) {
		return err
	}
	return nil
}

// answerPrompt puts the first prompt to the person. If their answer comes too late, the agent's reply says so.
func (s *scenario) answerPrompt(ctx context.Context) {
	state, ok := s.await(ctx, func(state owner.State) bool { return len(state.Approvals) > 0 })
	if !ok {
		return
	}
	if prompt := state.Approvals[0]; s.console.allows(ctx, prompt) {
		_ = owner.Approve(ctx, s.owner, owner.Approval{ID: prompt.ID})
	} else {
		_ = owner.Deny(ctx, s.owner, owner.Denial{ID: prompt.ID})
	}
}

// call shows a tool call and its reply, waiting as long as the person takes.
func (s *scenario) call(ctx context.Context, tool string, input args) (string, error) {
	s.console.pause(ctx)
	shown, _ := json.Marshal(input)
	s.console.say("   > %s %s", tool, shown)
	params := &sdk.CallToolParams{Name: tool, Arguments: input}
	for {
		result, err := s.agent.CallTool(ctx, params)
		if err != nil {
			return "", fmt.Errorf("call %s: %w", tool, err)
		}
		var text strings.Builder
		for _, content := range result.Content {
			if part, ok := content.(*sdk.TextContent); ok {
				text.WriteString(part.Text)
			}
		}
		if pending := pendingReply.FindStringSubmatch(text.String()); pending != nil {
			params = &sdk.CallToolParams{Name: "bridge_wait", Arguments: json.RawMessage(pending[1])}
			continue
		}
		s.console.quote(text.String())
		if result.IsError {
			return "", fmt.Errorf("%w to %s, as shown above; run the demo again, and leave its window alone", errRefused, tool)
		}
		return text.String(), nil
	}
}
