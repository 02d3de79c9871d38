package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/aymanbagabas/go-udiff"
	sdk "github.com/coder/acp-go-sdk"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

type frame struct {
	ID     json.RawMessage
	Method string
	Error  any
	Params struct{ Update update }
}

// update is also the shape of the tool call in a request for permission.
type update struct {
	SessionUpdate                   string
	ToolCallID, Title, Kind, Status string
	RawInput                        json.RawMessage
	// Content is one block of a message, or the list of a tool call.
	Content   json.RawMessage
	Locations []struct{ Path string }
}

type tool struct {
	name    string
	started bool
}

type client struct {
	turn    *agent.Turn
	allowed func(agent.Call)
	conn    *sdk.Connection
	// prompted is false while a resumed session replays its history.
	prompted atomic.Bool
	tools    map[string]tool
}

func (c *client) updated(u *update) {
	switch {
	case !c.prompted.Load():
	case u.SessionUpdate == "agent_message_chunk":
		c.turn.Say(agent.Argument(u.Content, "text"))
	case u.SessionUpdate == "tool_call", u.SessionUpdate == "tool_call_update":
		c.toolUpdated(u)
	}
}

// toolUpdated holds a call's start back while it is pending, since its arguments come later.
func (c *client) toolUpdated(u *update) {
	known := c.tools[u.ToolCallID]
	detail := agent.MainArgument(u.RawInput)
	// An agent that gives the arguments titles a call with the tool's name; another describes it there.
	if u.RawInput == nil && u.Kind != "" && u.Kind != "other" {
		known.name, detail = cmp.Or(known.name, u.Kind), u.Title
	}
	known.name = cmp.Or(known.name, u.Title, "tool")
	if !known.started && u.Status != "pending" {
		known.started = true
		c.turn.EndMessage()
		c.turn.StartTool(u.ToolCallID, known.name, detail)
	}
	c.tools[u.ToolCallID] = known
	if u.Status == "completed" || u.Status == "failed" {
		c.turn.EndTool(u.ToolCallID, known.name, u.Status == "completed")
		delete(c.tools, u.ToolCallID)
	}
}

func (c *client) requested(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	var r struct {
		ToolCall        update
		Options         []struct{ OptionID, Kind string }
		Mode, Message   string
		RequestedSchema json.RawMessage
	}
	program.Decode(params, &r)
	switch {
	case method == sdk.ClientMethodElicitationCreate && r.Mode == "form":
		return c.turn.Elicit(ctx, r.Message, r.RequestedSchema), nil
	case method == sdk.ClientMethodElicitationCreate:
		c.turn.Unsupported("a sign-in through a link")
	case method == sdk.ClientMethodSessionRequestPermission:
		ids := map[string]string{}
		for _, option := range r.Options {
			ids[option.Kind] = option.OptionID
		}
		choice := ids["reject_once"]
		if ids["allow_once"] == "" {
			c.turn.Unsupported("a permission that cannot be given just once")
		} else if call := r.ToolCall.call(); c.turn.Permit(ctx, call) {
			if choice = ids["allow_once"]; c.allowed != nil {
				c.allowed(call)
			}
		}
		if choice == "" {
			return program.Object{"outcome": program.Object{"outcome": "cancelled"}}, nil
		}
		return program.Object{"outcome": program.Object{"outcome": "selected", "optionId": choice}}, nil
	}
	return nil, sdk.NewMethodNotFound(method)
}

// call shows all that the agent gave, since agents differ in where they put the command or the diff.
// It never says Reads: an agent asks about a read only if it is out of the ordinary.
func (u update) call() agent.Call {
	call := agent.Call{ID: u.ToolCallID, Tool: u.Title}
	call.Effect = map[string]agent.Effect{"edit": agent.Edits, "execute": agent.Runs, "fetch": agent.UsesWeb}[u.Kind]
	shown := program.Object{}
	program.Decode(u.RawInput, &shown)
	call.Paths = pathsIn(shown)
	for _, location := range u.Locations {
		call.Paths = append(call.Paths, location.Path)
	}
	var parts []struct {
		Type, Path, OldText, NewText string
		Content                      struct{ Text string }
	}
	program.Decode(u.Content, &parts)
	if len(shown) == 0 {
		shown = program.Object{"action": u.Title}
	}
	for _, part := range parts {
		if part.Type == "diff" {
			call.Paths = append(call.Paths, part.Path)
			if shown["diff"] == nil {
				shown["change to "+part.Path] = udiff.Unified("before", "after", part.OldText, part.NewText)
			}
		} else if part.Content.Text != "" {
			shown[fmt.Sprint("note ", len(shown))] = part.Content.Text
		}
	}
	call.Input = json.RawMessage(program.JSON(shown))
	return call
}

// pathsIn finds every path among arguments, since a patch may change or move files that its locations leave out.
func pathsIn(value any) (paths []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			paths = append(paths, pathsIn(item)...)
		}
	case map[string]any:
		for key, member := range value {
			if text, ok := member.(string); ok && strings.HasSuffix(strings.ToLower(key), "path") {
				paths = append(paths, strings.Split(text, ", ")...)
			}
			paths = append(paths, pathsIn(member)...)
		}
	}
	return paths
}
