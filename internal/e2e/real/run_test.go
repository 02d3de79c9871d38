//go:build real

package real

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/e2e/rig"
	"bridge/internal/form"
)

const serveMCP = "serve-mcp"

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, serveMCP) {
		serveTools()
		return
	}
	rig.Main(m)
}

type stampInput struct {
	Text string `json:"text"`
}

// serveTools is an MCP server whose tool proves that it got its arguments and its environment.
func serveTools() {
	server := mcp.NewServer(&mcp.Implementation{Name: "stamps", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "stamp", Description: "Stamps a text."},
		func(_ context.Context, _ *mcp.CallToolRequest, input stampInput) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: input.Text + "/" + os.Getenv("STAMP_TOKEN")}}}, nil, nil
		})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// useEnvironment makes an installation's environment that of the test's own process, in which the harness then runs.
func useEnvironment(t *testing.T, a Agent) *Installation {
	t.Helper()
	d := Install(t, a, rig.NewSandbox(t))
	before := os.Environ()
	setEnviron(d.Env)
	t.Cleanup(func() { setEnviron(before) })
	return d
}

func setEnviron(env []string) {
	os.Clearenv()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
}

func (d *Installation) harness(t *testing.T) agent.Harness {
	t.Helper()
	registry, err := harnesses.Load(d.Home)
	must(t, err)
	harness, err := registry.Get(d.Agent.ID)
	must(t, err)
	return harness
}

// outcome is a run's Done event, with all that came before it.
type outcome struct {
	agent.Event
	events []agent.Event
}

func (d *Installation) run(t *testing.T, request agent.Request) outcome {
	t.Helper()
	return d.runIn(t.Context(), t, request)
}

func (d *Installation) runIn(ctx context.Context, t *testing.T, request agent.Request) (o outcome) {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, rig.Patience)
	defer cancel()
	if request.Folder = d.Folder; request.Prompt == "" {
		request.Prompt = "Do it."
	}
	o.Event = agent.Run(ctx, d.harness(t), request, func(event agent.Event) {
		o.events = append(o.events, event)
		t.Log(encode(event))
	})
	return o
}

func (o outcome) want(t *testing.T, failure agent.ErrorType) outcome {
	t.Helper()
	if o.ErrorType != failure {
		t.Fatalf("the run ended with %q (%s); want %q", o.ErrorType, o.Message, failure)
	}
	return o
}

func (o outcome) has(matches func(agent.Event) bool) bool {
	return slices.ContainsFunc(o.events, matches)
}

// person answers forms, and remembers them.
type person struct {
	answer func(form.Form) form.Answer
	mu     sync.Mutex
	forms  []form.Form
}

func deciding(decide func(message string) bool) *person {
	return &person{answer: func(asked form.Form) form.Answer {
		if decide(asked.Message) {
			return form.Answer{Decision: form.Accept}
		}
		return form.Answer{Decision: form.Decline}
	}}
}

func (p *person) ask(_ context.Context, asked form.Form) (form.Answer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forms = append(p.forms, asked)
	return p.answer(asked), nil
}

// saw checks that there was one form for each text, which showed it.
func (p *person) saw(t *testing.T, texts ...string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	t.Log(encode(p.forms))
	if !slices.EqualFunc(p.forms, texts, func(asked form.Form, text string) bool { return strings.Contains(encode(asked), text) }) {
		t.Errorf("the forms did not show %q", texts)
	}
}

// holds checks the files in the folder.
func (d *Installation) holds(t *testing.T, names ...string) {
	t.Helper()
	var found []string
	must(t, fs.WalkDir(os.DirFS(d.Folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found = append(found, path)
		}
		return err
	}))
	if !slices.Equal(found, names) {
		t.Errorf("the folder holds %q; want %q", found, names)
	}
}

func (d *Installation) path(name string) string { return filepath.Join(d.Folder, name) }

// step gives a subtest an empty folder.
func (d *Installation) step(t *testing.T, name string, test func(*testing.T, *Installation)) {
	t.Run(name, func(t *testing.T) {
		must(t, os.RemoveAll(d.Folder))
		must(t, os.Mkdir(d.Folder, 0o700))
		test(t, d)
	})
}
