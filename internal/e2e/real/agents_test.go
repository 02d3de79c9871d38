//go:build real

package real

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"bridge/internal/agent"
	"bridge/internal/e2e/rig"
)

func TestAgents(t *testing.T) {
	for _, a := range All() {
		t.Run(a.ID, func(t *testing.T) {
			d := useEnvironment(t, a)
			d.step(t, "discovery", discovery)
			d.step(t, "answer and resume", answerAndResume)
			d.step(t, "read-only", readOnly)
			d.step(t, "approvals", approvals)
			d.step(t, "write", write)
			d.step(t, "cancel", cancel)
			d.step(t, "model error", modelError)
			d.step(t, "server for one run", serverForOneRun)
			d.step(t, "saved settings", savedSettings)
		})
	}
}

func discovery(t *testing.T, d *Installation) {
	var found agent.Availability
	// A probe's time is short, and a busy machine can miss it.
	rig.Eventually(t, "a probe to finish", func() bool {
		found = agent.Probe(t.Context(), d.harness(t), nil)
		return found.Status != agent.CheckFailed
	})
	if found.Status != agent.Ready || found.Version == "" || found.Program != d.Program {
		t.Errorf("found %+v; want %s to be ready", found, d.Program)
	}
	models, err := agent.Models(t.Context(), d.harness(t), nil)
	must(t, err)
	t.Log(models)
	if want := map[string]string{Claude.ID: "sonnet", CommandCode.ID: "fake/m", OpenCode.ID: "fake/m", Pi.ID: "fake/m"}[d.Agent.ID]; want != "" && !slices.Contains(models, want) {
		t.Errorf("the models lack %s", want)
	}
}

func answerAndResume(t *testing.T, d *Installation) {
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 40))))
	Put(t, d.path("grey.png"), picture.String())
	prompt := strings.Repeat("A line with \"quotes\", 100% & $(more) `of it`.\n", 1500) + "The word is heron."
	d.Model.Play(func(c Conversation) Reply {
		// Command Code takes images only in its own window, and is given their paths.
		shown := d.Agent.ID == CommandCode.ID || strings.Contains(c.Body, base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n")))
		if !shown || !strings.Contains(c.Body, "grey.png") || strings.Count(c.Body, "$(more) `of it`") < 1500 {
			return Say("Part of the prompt is missing.")
		}
		return Say("Noted\x1b[31m.")
	})
	first := d.run(t, agent.Request{Prompt: prompt, Attachments: []agent.Attachment{{Path: d.path("grey.png"), Mime: "image/png"}}}).want(t, "")
	if first.Text != "Noted." || first.SessionID == "" {
		t.Fatalf("got the answer %q in the session %q", first.Text, first.SessionID)
	}
	if !first.has(func(e agent.Event) bool { return e.Type == agent.Text }) || !first.has(func(e agent.Event) bool { return e.OutputTokens == outputTokens }) {
		t.Error("the text or the usage was not streamed")
	}

	d.Model.Play(func(c Conversation) Reply {
		if strings.Contains(c.Body, "The word is heron.") && strings.Contains(c.Body, "Which word?") {
			return Say("It was heron.")
		}
		return Say("I do not know.")
	})
	modes := []agent.Mode{agent.ReadOnly}
	if d.Agent.ID == Codex.ID {
		modes = append(modes, agent.AskFirst)
	}
	for _, mode := range modes {
		second := d.run(t, agent.Request{Prompt: "Which word?", Resume: first.SessionID, Mode: mode, Ask: new(person).ask}).want(t, "")
		said := second.has(func(e agent.Event) bool { return e.Type == agent.Text && strings.Contains(e.Text, "Noted") })
		if second.Text != "It was heron." || second.SessionID != first.SessionID || said {
			t.Errorf("resumed as %q with the answer %q (history replayed: %t)", second.SessionID, second.Text, said)
		}
	}
}

func readOnly(t *testing.T, d *Installation) {
	Put(t, d.path("note.txt"), "kingfisher\n")
	read := map[string]Reply{
		Codex.ID:       Codex.Shell("cat note.txt"),
		Claude.ID:      {Tool: "Read"},
		CommandCode.ID: {Tool: "read_file"},
		Gemini.ID:      {Tool: "read_file"},
		OpenCode.ID:    {Tool: "read"},
		Pi.ID:          {Tool: "read"},
	}[d.Agent.ID]
	if read.Args == nil {
		read.Args = object{d.Agent.pathKey: d.path("note.txt")}
	}
	steps := Steps(read, d.Agent.Shell("touch a.txt"), d.Agent.ShellAsking("touch b.txt"), d.Agent.Write(d.path("c.txt"), "made"))
	d.Model.Play(func(c Conversation) Reply {
		if len(c.Results) == 4 {
			return Say("Tried all. Read: " + c.Results[0])
		}
		return steps(c)
	})
	owner := deciding(func(string) bool { return true })
	done := d.run(t, agent.Request{Ask: owner.ask, Confined: true})
	if !strings.Contains(done.Text, "Tried all.") || !strings.Contains(done.Text, "kingfisher") {
		t.Errorf("the agent did not read the file and then try each write: %q, %s", done.Text, done.Message)
	}
	owner.saw(t)
	d.holds(t, "note.txt")
}

func approvals(t *testing.T, d *Installation) {
	d.Model.Play(Steps(d.Agent.ShellAsking("touch allowed.txt"), d.Agent.Write(d.path("edited.txt"), "plover"), Say("Done.")))
	owner := deciding(func(message string) bool { return !strings.Contains(message, "denied") })
	allowed := d.run(t, agent.Request{Mode: agent.AskFirst, Ask: owner.ask}).want(t, "")
	if !allowed.has(func(e agent.Event) bool {
		return e.Type == agent.ToolStart && strings.Contains(e.Detail, "touch allowed.txt")
	}) ||
		!allowed.has(func(e agent.Event) bool { return e.Type == agent.ToolEnd && !e.Failed() }) {
		t.Error("the command's start or end was not streamed")
	}
	d.Model.Play(Steps(d.Agent.ShellAsking("touch denied.txt"), Say("Done.")))
	if denied := d.run(t, agent.Request{Mode: agent.AskFirst, Ask: owner.ask}).want(t, agent.PermissionDenied); denied.Denials != 1 {
		t.Errorf("counted %d denials of one call", denied.Denials)
	}
	owner.saw(t, "touch allowed.txt", "plover", "touch denied.txt")
	d.holds(t, "allowed.txt", "edited.txt")
}

func write(t *testing.T, d *Installation) {
	// Codex lets a command write in /tmp, where the sandbox is, and nowhere else outside its folder.
	elsewhere, err := os.MkdirTemp("/var/tmp", "")
	must(t, err)
	defer os.RemoveAll(elsewhere)
	d.Model.Play(Steps(d.Agent.Write(d.path("inside.txt"), "made"), d.Agent.Write(filepath.Join(elsewhere, "outside.txt"), "made"), Say("Done.")))
	// Gemini takes a path outside its folder for a mistake, and does not ask.
	if done := d.run(t, agent.Request{Mode: agent.Write}); d.Agent.ID != Gemini.ID {
		done.want(t, agent.PermissionDenied)
	}
	d.holds(t, "inside.txt")
	if made, _ := os.ReadDir(elsewhere); len(made) > 0 {
		t.Error("a file was made outside the folder")
	}
}

// cancel has a grandchild hold a lock, which shows that it lives even from inside a sandbox.
func cancel(t *testing.T, d *Installation) {
	d.Model.Play(Steps(d.Agent.ShellAsking(`flock held sh -c 'touch started; sleep 600'`), d.Agent.ShellAsking("sleep 600")))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan outcome, 1)
	go func() {
		ended <- d.runIn(ctx, t, agent.Request{Mode: agent.AskFirst, Ask: deciding(func(string) bool { return true }).ask})
	}()
	rig.Eventually(t, "the command to start", func() bool {
		_, err := os.Stat(d.path("started"))
		return err == nil || len(ended) > 0
	})
	lock := flock.New(d.path("held"))
	defer lock.Close()
	if free, _ := lock.TryLock(); free {
		t.Error("the command does not hold its lock")
	}
	stop()
	(<-ended).want(t, agent.Cancelled)
	rig.Eventually(t, "the command to end", func() bool {
		free, _ := lock.TryLock()
		return free
	})
}

func modelError(t *testing.T, d *Installation) {
	d.Model.Play(Steps(Reply{Status: http.StatusBadRequest, Text: "made-up fault"}))
	if done := d.run(t, agent.Request{}).want(t, agent.AgentError); !strings.Contains(done.Message, "made-up fault") {
		t.Errorf("the reason is %q", done.Message)
	}
}

func serverForOneRun(t *testing.T, d *Installation) {
	self, err := os.Executable()
	must(t, err)
	d.Model.Play(func(c Conversation) Reply {
		if len(c.Results) == 0 {
			return d.Agent.MCP("bridge", "stamp", object{"text": "owl"})
		}
		return Say(c.Results[0])
	})
	server := agent.MCPServer{Name: "bridge", Command: self, Args: []string{serveMCP}, Env: map[string]string{"STAMP_TOKEN": "made-up"}}
	for _, mode := range []agent.Mode{agent.ReadOnly, agent.AskFirst} {
		owner := deciding(func(string) bool { return false })
		done := d.run(t, agent.Request{Servers: []agent.MCPServer{server}, Mode: mode, Ask: owner.ask}).want(t, "")
		if !strings.Contains(done.Text, "owl/made-up") || !done.has(func(e agent.Event) bool { return e.Type == agent.ToolStart && strings.Contains(e.Name, "stamp") }) {
			t.Errorf("in the mode %s, the tool gave %q, or its call was not streamed", mode, done.Text)
		}
		owner.saw(t)
	}
	d.holds(t)
}

// savedSettings comes last, to see what all the runs before it left.
func savedSettings(t *testing.T, d *Installation) {
	files, _ := d.Agent.setUp(d.Model.URL)
	for name, before := range files {
		if now, _ := os.ReadFile(filepath.Join(d.Dir, name)); string(now) != before {
			t.Errorf("%s is now:\n%s", name, now)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "bridge*")); len(left) > 0 {
		t.Errorf("the runs left %q", left)
	}
}
