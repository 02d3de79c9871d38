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

// Harness is one agent's profile.
type Harness struct {
	id   string
	spec program.Spec
	// These are as in agent.Manifest.
	loads                     []string
	canSkipLoads, runsUnasked bool
	// listModels is nil if the agent has no list.
	listModels func(context.Context, program.Spec, agent.Config) ([]string, error)
	launch     func(*agent.Turn) (launch, error)
}

// launch is how one run starts.
type launch struct {
	args []string
	env  map[string]string
	// setUp is called on the session, new or resumed, before the prompt.
	setUp []call
	// allowed hears of each call that was permitted, before the agent does. It and cleanUp may be nil.
	allowed func(agent.Call)
	cleanUp func()
}

type call struct {
	method string
	params program.Object
}

// Manifest describes the harness.
func (h Harness) Manifest() agent.Manifest {
	manifest := h.spec.Manifest(h.id, false, program.ModeSetting("read-only", "ask", "write"))
	manifest.Loads, manifest.CanSkipLoads, manifest.RunsUnasked = h.loads, h.canSkipLoads, h.runsUnasked
	return manifest
}

// Probe checks the version and, where the agent tells, the sign-in.
func (h Harness) Probe(ctx context.Context, config agent.Config) agent.Availability {
	return h.spec.Probe(ctx, config)
}

// Models asks the agent.
func (h Harness) Models(ctx context.Context, config agent.Config) ([]string, error) {
	if h.listModels == nil {
		return nil, nil
	}
	return h.listModels(ctx, h.spec, config)
}

// Run plays the turn.
func (h Harness) Run(ctx context.Context, turn *agent.Turn) error {
	p, err := h.spec.Find(ctx, turn.Config)
	if err != nil {
		return err
	}
	images, err := turn.Images()
	if err != nil {
		return err
	}
	start, err := h.launch(turn)
	if err != nil {
		return err
	}
	if start.cleanUp != nil {
		defer start.cleanUp()
	}
	process, err := p.Start(ctx, turn, start.args, start.env)
	if err != nil {
		return err
	}

	c := &client{turn: turn, allowed: start.allowed, tools: map[string]tool{}}
	return c.follow(process, func() error { return c.converse(ctx, start.setUp, images) })
}

// follow gives the SDK the stream less its updates, which it would queue, hanging up at 1,024.
// Taken here, they hold the agent back while the consumer is slow.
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
		process.Dismiss()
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
func (c *client) converse(ctx context.Context, setUp []call, images []agent.Image) error {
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
	c.turn.InSession(session, "")
	for _, step := range setUp {
		step.params["sessionId"] = session
		if _, err := send[json.RawMessage](ctx, c, step.method, step.params); err != nil {
			return err
		}
	}
	prompt := []sdk.ContentBlock{sdk.TextBlock(c.turn.Message())}
	if hello.AgentCapabilities.PromptCapabilities.Image {
		for _, image := range images {
			prompt = append(prompt, sdk.ImageBlock(image.Base64, image.Mime))
		}
	}
	c.prompted.Store(true)
	ended, err := send[ending](ctx, c, sdk.AgentMethodSessionPrompt, program.Object{"sessionId": session, "prompt": prompt})
	if err != nil {
		return err
	}
	c.turn.Emit(ended.Usage.Event(0))
	c.turn.Conclude("", ended.StopReason)
	if ended.StopReason != string(sdk.StopReasonEndTurn) {
		return program.Failed(c.turn, "it stopped early ("+ended.StopReason+")")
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
		err = program.Failed(c.turn, strings.TrimSuffix(refused.Message+": "+detail, ": "))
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
