package harnesses

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/form"
	"bridge/internal/store"
)

// TestMain keeps discovery away from the agents of whoever runs the tests.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "TMPDIR" {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("PATH", "/usr/bin:/bin")
	_ = os.Setenv(program.PathVariable, "")
	os.Exit(m.Run())
}

func put(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func get(t *testing.T, id string) agent.Harness {
	t.Helper()
	registry, _ := Load(store.Home(t.TempDir()))
	harness, err := registry.Get(id)
	if err != nil {
		t.Fatal(err)
	}
	return harness
}

// fake writes a program from a transcript. A line that starts with "{" is printed; "< TEXT" reads a line,
// and exits with 9 unless it holds the text; any other line is shell.
func fake(t *testing.T, transcript string) string {
	t.Helper()
	script := "#!/bin/sh\n"
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	for line := range strings.SplitSeq(transcript, "\n") {
		line = strings.TrimSpace(line)
		if wanted, reads := strings.CutPrefix(line, "< "); reads {
			line = `read -r line; case $line in *` + quote(wanted) + `*) ;; *) echo "got $line" >&2; exit 9 ;; esac`
		} else if strings.HasPrefix(line, "{") {
			line = `printf '%s\n' ` + quote(line)
		}
		script += line + "\n"
	}
	return put(t, filepath.Join(t.TempDir(), "agent"), script)
}

type outcome struct {
	agent.Event
	// events holds the JSON of each.
	events string
}

func play(t *testing.T, id, transcript string, request agent.Request) outcome {
	t.Helper()
	request.Config = agent.Config{"binary": fake(t, transcript)}
	return run(t.Context(), t, get(t, id), request)
}

func run(ctx context.Context, t *testing.T, harness agent.Harness, request agent.Request) outcome {
	t.Helper()
	if request.Folder = t.TempDir(); request.Prompt == "" {
		request.Prompt = "hello"
	}
	var events strings.Builder
	done := agent.Run(ctx, harness, request, func(event agent.Event) { _ = json.NewEncoder(&events).Encode(event) })
	if count := strings.Count(events.String(), `{"type":"done"`); count != 1 {
		t.Errorf("got %d done events", count)
	}
	return outcome{done, events.String()}
}

func (o outcome) want(t *testing.T, failure agent.ErrorType, texts ...string) {
	t.Helper()
	if o.ErrorType != failure {
		t.Errorf("ended with %q (%s); want %q", o.ErrorType, o.Message, failure)
	}
	for _, text := range texts {
		if !strings.Contains(o.events, text) {
			t.Errorf("the events lack %s:\n%.3000s", text, o.events)
		}
	}
}

// asking is a request whose every form must show a text, and gets one answer.
func asking(t *testing.T, shows string, decision form.Decision, values map[string]any) agent.Request {
	return agent.Request{Mode: agent.AskFirst, Ask: func(_ context.Context, asked form.Form) (form.Answer, error) {
		if shown := program.JSON(asked); !strings.Contains(shown, shows) {
			t.Errorf("the form lacks %s: %s", shows, shown)
		}
		return form.Answer{Decision: decision, Values: values}, nil
	}}
}
