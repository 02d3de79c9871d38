package rig

import (
	"context"
	"crypto/rand"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Args are the arguments of a tool.
type Args map[string]any

// Agent is an MCP client of a real "bridge mcp".
type Agent struct {
	Session *sdk.ClientSession
	Process *Process
	// Caller is the service's id for this agent. Only Rig.Connect and Rig.Lease set it.
	Caller string
	// Progress holds the message of each progress notification, a line each.
	Progress *Log
	// Close leaves as a client does, before the test ends.
	Close func()
}

// StartAgent returns after the initialize reply. env is added to the environment of "bridge mcp".
func (s *Sandbox) StartAgent(t testing.TB, env ...string) *Agent {
	t.Helper()
	cmd := s.Command(Program(t, Bridge), "mcp")
	cmd.Env = append(cmd.Env, env...)
	requests, err := cmd.StdinPipe()
	must(t, err)
	// StdoutPipe would be closed at exit, with the last reply unread.
	replies, stdout, err := os.Pipe()
	must(t, err)
	defer stdout.Close()
	cmd.Stdout = stdout
	agent := &Agent{Process: Start(t, cmd), Progress: &Log{}}

	client := sdk.NewClient(&sdk.Implementation{Name: "rig", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *sdk.ProgressNotificationClientRequest) {
			_, _ = agent.Progress.Write([]byte(note.Params.Message + "\n"))
		},
	})
	ctx, cancel := patiently()
	defer cancel()
	agent.Session, err = client.Connect(ctx, &sdk.IOTransport{Reader: replies, Writer: requests}, nil)
	must(t, err)
	agent.Close = func() {
		_ = requests.Close()
		agent.Process.Wait(t)
		_ = agent.Session.Close()
	}
	t.Cleanup(agent.Close)
	return agent
}

// Reply is a tool's result.
type Reply struct {
	Text      string
	Image     []byte
	ImageType string
	IsError   bool
}

// OK fails the test if the tool failed, and returns the text.
func (r Reply) OK(t testing.TB) string {
	t.Helper()
	if r.IsError {
		t.Fatalf("the tool failed: %s", r.Text)
	}
	return r.Text
}

// Refused fails the test unless the tool failed with a message that holds each of the phrases.
func (r Reply) Refused(t testing.TB, phrases ...string) {
	t.Helper()
	if !r.IsError {
		t.Fatalf("the tool succeeded, want a refusal with %q: %.2000s", phrases, r.Text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.Text, phrase) {
			t.Fatalf("the refusal does not say %q: %s", phrase, r.Text)
		}
	}
}

// Call calls a tool and waits for its result.
func (a *Agent) Call(t testing.TB, tool string, args Args) Reply {
	t.Helper()
	return a.Go(t, tool, args).Wait(t)
}

// Pending is a call that is under way.
type Pending struct {
	// Cancel tells Bridge that the client no longer wants the result.
	Cancel context.CancelFunc
	done   chan struct{}
	result *sdk.CallToolResult
	err    error
}

// Go calls a tool without waiting, so that the test can answer its prompt.
func (a *Agent) Go(t testing.TB, tool string, args Args) *Pending {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	call := &Pending{Cancel: cancel, done: make(chan struct{})}
	params := &sdk.CallToolParams{Name: tool, Arguments: args}
	params.SetProgressToken(rand.Text())
	go func() {
		defer cancel()
		call.result, call.err = a.Session.CallTool(ctx, params)
		close(call.done)
	}()
	return call
}

// Wait waits for the result. A protocol error fails the test.
func (p *Pending) Wait(t testing.TB) Reply {
	t.Helper()
	reply, err := p.Result()
	must(t, err)
	return reply
}

// Result is Wait for a goroutine that must not end the test.
func (p *Pending) Result() (Reply, error) {
	if <-p.done; p.err != nil {
		return Reply{IsError: true}, p.err
	}
	reply := Reply{IsError: p.result.IsError}
	for _, content := range p.result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			reply.Text += content.Text
		case *sdk.ImageContent:
			reply.Image, reply.ImageType = content.Data, content.MIMEType
		}
	}
	return reply, nil
}

// Snapshot returns the whole page.
func (a *Agent) Snapshot(t testing.TB) string {
	t.Helper()
	return a.Call(t, "browser_snapshot", Args{"full": true}).OK(t)
}

// Ref takes a snapshot and finds a control in it.
func (a *Agent) Ref(t testing.TB, role, name string) string {
	t.Helper()
	return FindRef(t, a.Snapshot(t), role, name)
}

// FindRef returns the ref of the first control in snapshot that has exactly this role and name.
func FindRef(t testing.TB, snapshot, role, name string) string {
	t.Helper()
	match := regexp.MustCompile(`\b` + regexp.QuoteMeta(role+" "+strconv.Quote(name)) + ` \[(\w+)\]`).FindStringSubmatch(snapshot)
	if match == nil {
		t.Fatalf("the snapshot has no %s %q:\n%.4000s", role, name, snapshot)
	}
	return match[1]
}
