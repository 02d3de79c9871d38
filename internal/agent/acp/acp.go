// Package acp drives agents that speak the Agent Client Protocol. The protocol itself promises no read-only mode,
// so each agent's profile sets up its permissions.
package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

// replyGrace is how long the SDK gets to deliver a reply that it has been given.
const replyGrace = 5 * time.Second

// launch is how one run starts.
type launch struct {
	args []string
	env  map[string]string
	// setUp is called on the session, new or resumed, before the prompt.
	setUp []call
	// allowed, if set, is told of each call that was permitted, before the agent is.
	allowed func(agent.Call)
}

type call struct {
	method string
	params program.Object
}

// overACP completes an agent's harness, given how its runs start.
func overACP(h program.Harness, launcher func(*agent.Turn) (launch, error)) program.Harness {
	h.ProbeTimeout, h.Settings = program.SlowStart, append(h.Settings, program.ModeSetting("read-only", "ask", "write"))
	h.Play = func(ctx context.Context, p program.Program, turn *agent.Turn) error {
		start, err := launcher(turn)
		if err != nil {
			return err
		}
		process, err := p.Start(ctx, turn, start.args, start.env)
		if err != nil {
			return err
		}
		c := &client{turn: turn, allowed: start.allowed, tools: map[string]tool{}}
		return c.follow(process, func() error { return c.converse(ctx, start.setUp) })
	}
	return h
}

// follow handles session updates itself and passes the other lines to the SDK, which would queue the updates
// and hang up at 1,024 of them. This way a slow consumer only holds the agent back.
func (c *client) follow(process *program.Process, converse func() error) error {
	replies, toSDK := io.Pipe()
	defer toSDK.Close()
	c.conn = sdk.NewConnection(c.requested, process, replies)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-c.conn.Done()
		_ = replies.Close()
	}()
	outcome := make(chan error, 1)
	go func() {
		outcome <- converse()
		process.Shutdown()
	}()
	over := false
	err := program.Follow(process, func(f *frame, line []byte) bool {
		if f.Method == sdk.ClientMethodSessionUpdate {
			c.updated(&f.Params.Update)
		} else if f.ID != nil || f.Method == "$/cancel_request" {
			over = f.Method == "" && (f.Error != nil || c.prompted.Load())
			_, _ = toSDK.Write(append(slices.Clip(line), '\n'))
		}
		return over
	})
	if !over {
		return err
	}
	select {
	case said := <-outcome:
		return cmp.Or(said, err)
	case <-time.After(replyGrace):
		return agent.Fail(agent.MissingCompletion, "%s answered a request that Bridge did not make", c.turn.Name)
	}
}

// converse opens the session, sends the prompt and waits for the turn's end.
func (c *client) converse(ctx context.Context, setUp []call) error {
	hello, err := send[sdk.InitializeResponse](ctx, c, sdk.AgentMethodInitialize, program.Object{
		"protocolVersion":    sdk.ProtocolVersionNumber,
		"clientCapabilities": program.Object{"elicitation": program.Object{"form": program.Object{}}},
	})
	if err != nil {
		return err
	}
	method, params := sdk.AgentMethodSessionNew, program.Object{"cwd": c.turn.Folder, "mcpServers": servers(c.turn)}
	if c.turn.Resume != "" {
		method, params["sessionId"] = sdk.AgentMethodSessionLoad, c.turn.Resume
	}
	opened, err := send[struct{ SessionID string }](ctx, c, method, params)
	if err != nil {
		return err
	}
	session := cmp.Or(c.turn.Resume, opened.SessionID)
	c.turn.SetSession(session, "")
	for _, step := range setUp {
		step.params["sessionId"] = session
		if _, err := send[json.RawMessage](ctx, c, step.method, step.params); err != nil {
			return err
		}
	}
	prompt := []sdk.ContentBlock{sdk.TextBlock(c.turn.Message())}
	if hello.AgentCapabilities.PromptCapabilities.Image {
		for _, image := range c.turn.Images {
			prompt = append(prompt, sdk.ImageBlock(image.Base64, image.Mime))
		}
	}
	c.prompted.Store(true)
	ended, err := send[ending](ctx, c, sdk.AgentMethodSessionPrompt, program.Object{"sessionId": session, "prompt": prompt})
	if err != nil {
		return err
	}
	c.turn.Emit(ended.Usage.Event(0))
	c.turn.SetAnswer("", ended.StopReason)
	if ended.StopReason != string(sdk.StopReasonEndTurn) {
		return c.turn.Failed("it stopped early (" + ended.StopReason + ")")
	}
	return nil
}

type ending struct {
	StopReason string
	Usage      program.Usage
}

func send[Reply any](ctx context.Context, c *client, method string, params program.Object) (Reply, error) {
	reply, err := sdk.SendRequest[Reply](c.conn, ctx, method, params)
	if refused, ok := errors.AsType[*sdk.RequestError](err); ok {
		detail := agent.Argument(json.RawMessage(program.JSON(refused.Data)), "details", "message", "error")
		err = c.turn.Failed(strings.TrimSuffix(refused.Message+": "+detail, ": "))
	}
	return reply, err
}

func servers(turn *agent.Turn) []program.Object {
	list := []program.Object{}
	for _, server := range turn.Servers {
		env := []sdk.EnvVariable{}
		for name, value := range server.Env {
			env = append(env, sdk.EnvVariable{Name: name, Value: value})
		}
		list = append(list, program.Object{"name": server.Name, "command": server.Command, "args": append([]string{}, server.Args...), "env": env})
	}
	return list
}
