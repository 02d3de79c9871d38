package agent

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"bridge/internal/form"
	"bridge/internal/settings"
)

// scripted is a harness whose turn is a function.
type scripted struct {
	Harness
	manifest Manifest
	play     func(context.Context, *Turn) error
}

func (s scripted) Manifest() Manifest                        { return s.manifest }
func (s scripted) Run(ctx context.Context, turn *Turn) error { return s.play(ctx, turn) }

func playing(play func(context.Context, *Turn) error) scripted {
	return scripted{manifest: Builtin("test", "Test", Capabilities{}), play: play}
}

func run(ctx context.Context, t *testing.T, harness Harness, request Request) Event {
	t.Helper()
	if request.Folder == "" {
		request.Folder = t.TempDir()
	}
	if request.Prompt == "" {
		request.Prompt = "hello"
	}
	dones := 0
	done := Run(ctx, harness, request, func(event Event) {
		if dones > 0 {
			t.Errorf("%s came after done", event.Type)
		}
		if event.Type == Done {
			dones++
		}
	})
	if dones != 1 || (*done.ExitCode == 0) == done.Failed() {
		t.Errorf("got %d done events, ending with %+v", dones, done)
	}
	return done
}

func answering(answer form.Answer, err error) Asker {
	return func(context.Context, form.Form) (form.Answer, error) { return answer, err }
}

func TestOnlyAClearYesAllows(t *testing.T) {
	yes := form.Answer{Decision: form.Accept}
	late := func(context.Context, form.Form) (form.Answer, error) {
		time.Sleep(DefaultAnswerWithin + time.Second)
		return yes, nil
	}
	for name, c := range map[string]struct {
		request Request
		command string
		want    ErrorType
	}{
		"yes":           {request: Request{Mode: AskFirst, Ask: answering(yes, nil)}},
		"no":            {request: Request{Mode: AskFirst, Ask: answering(form.Answer{Decision: form.Decline}, nil)}, want: PermissionDenied},
		"nobody":        {request: Request{Mode: AskFirst}, want: PermissionDenied},
		"read-only":     {request: Request{Ask: answering(yes, nil)}, want: PermissionDenied},
		"error":         {request: Request{Mode: AskFirst, Ask: answering(yes, errors.New("broken"))}, want: PermissionDenied},
		"invalid":       {request: Request{Mode: AskFirst, Ask: answering(form.Answer{Decision: "always"}, nil)}, want: PermissionDenied},
		"late":          {request: Request{Mode: AskFirst, Ask: late, Silence: time.Minute}, want: PermissionDenied},
		"stop":          {request: Request{Mode: AskFirst, Ask: answering(form.Answer{Decision: form.Cancel}, nil)}, want: Cancelled},
		"asker refuses": {request: Request{Mode: AskFirst, Ask: answering(yes, Fail(UnsupportedApproval, "too long"))}, want: UnsupportedApproval},
		"too long":      {request: Request{Mode: AskFirst, Ask: answering(yes, nil)}, command: strings.Repeat("x", 1<<20), want: UnsupportedApproval},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				allowed := false
				done := run(t.Context(), t, playing(func(ctx context.Context, turn *Turn) error {
					allowed = turn.AskPermission(ctx, "run a command", c.command)
					turn.Say("finished")
					return nil
				}), c.request)
				if done.ErrorType != c.want || allowed != (c.want == "") {
					t.Errorf("allowed: %t, and ended with %q; want %q", allowed, done.ErrorType, c.want)
				}
				time.Sleep(time.Minute)
			})
		})
	}
}

func TestAHangEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := playing(func(ctx context.Context, turn *Turn) error {
			time.Sleep(time.Minute)
			turn.Say("still here")
			<-ctx.Done()
			return errors.New("killed")
		})
		start := time.Now()
		if done := run(t.Context(), t, hang, Request{}); done.ErrorType != TimedOut || time.Since(start) != time.Minute+DefaultSilence {
			t.Errorf("ended with %+v after %v", done, time.Since(start))
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		if done := run(ctx, t, hang, Request{}); done.ErrorType != TimedOut || !strings.Contains(done.Message, "time limit") {
			t.Errorf("ended with %+v", done)
		}
	})
}

func TestBadRequestsStartNothing(t *testing.T) {
	for want, request := range map[string]Request{
		"empty":         {Prompt: " \n"},
		"longer":        {Prompt: strings.Repeat("x", MaxPrompt+1)},
		"no folder":     {Folder: "."},
		"mode":          {Mode: "yolo"},
		"model":         {Config: Config{"model": "--dangerously-skip-permissions"}},
		"session id":    {Resume: "--last"},
		"cannot resume": {Resume: "abc"},
		"to attach":     {Attachments: []Attachment{{Path: t.TempDir()}}},
		"MCP server":    {Servers: []MCPServer{{Name: "a.b", Command: "x"}}},
	} {
		if done := run(t.Context(), t, playing(nil), request); done.ErrorType != BadRequest || !strings.Contains(done.Message, want) {
			t.Errorf("ended with %+v; want a word on %q", done, want)
		}
	}
}

func TestTheAnswerIsTheLastMessageAndBounded(t *testing.T) {
	done := run(t.Context(), t, playing(func(_ context.Context, turn *Turn) error {
		turn.Say("Let me look.")
		turn.EndMessage()
		for range 3 {
			turn.Say(strings.Repeat("€", MaxAnswer/5))
		}
		return nil
	}), Request{})
	if !done.Truncated || done.Text != strings.Repeat("€", MaxAnswer/3) {
		t.Errorf("got %d bytes, truncated: %t", len(done.Text), done.Truncated)
	}
}

func TestWriteModeEditsOnlyPlainFilesInTheFolder(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err = errors.Join(err, os.Symlink(t.TempDir(), filepath.Join(folder, "link")), os.Symlink("absent", filepath.Join(folder, "dangling"))); err != nil {
		t.Fatal(err)
	}
	run(t.Context(), t, playing(func(ctx context.Context, turn *Turn) error {
		for path, want := range map[string]bool{
			"a.txt": true, "./src/new/a b.go": true, filepath.Join(folder, "a.txt"): true, ".gitignore": true,
			"": false, "../a": false, "src/../../a": false, "link/../a": false, folder + "-sibling/a": false, "link/a": false, "dangling": false,
			"~/.bashrc": false, "@/etc/a": false, "file:///etc/a": false, " /etc/a": false,
			".git/hooks/pre-commit": false, "sub/.Claude/settings.json": false, ".mcp.json": false, "OpenCode.json": false,
		} {
			if got := turn.Permit(ctx, Call{Effect: Edits, Paths: []string{"a.txt", path}}); got != want {
				t.Errorf("an edit of %q was permitted: %t", path, got)
			}
		}
		if turn.Permit(ctx, Call{Effect: Edits}) || turn.Permit(ctx, Call{Effect: Runs}) || turn.Permit(ctx, Call{Tool: "new"}) {
			t.Error("a call that is no edit in the folder was permitted")
		}
		return nil
	}), Request{Mode: Write, Folder: folder})
}

func TestFolderSettingsAsk(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	folder := filepath.Join(home, "project", "src")
	settings := filepath.Join(home, "project", "hooks.json")
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(settings, nil, 0o600), os.WriteFile(filepath.Join(home, "hooks.json"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	harness := playing(func(_ context.Context, turn *Turn) error {
		turn.Say("started")
		return nil
	})
	harness.manifest.Loads = []string{"hooks.json"}
	if found := harness.manifest.FolderSettings(folder); len(found) != 1 || found[0] != settings {
		t.Errorf("listed %q", found)
	}
	if done := run(t.Context(), t, harness, Request{Folder: folder}); done.ErrorType != PermissionDenied || done.Text != "" {
		t.Errorf("with nobody to ask, got %+v", done)
	}
	for _, request := range []Request{{Folder: folder, TrustFolder: true}, {Folder: folder, Ask: answering(form.Answer{Decision: form.Accept}, nil)}} {
		if done := run(t.Context(), t, harness, request); done.Text != "started" {
			t.Errorf("with trust, got %+v", done)
		}
	}
}

func TestEscapesAreStrippedHoweverTheyAreSplit(t *testing.T) {
	escapes := []string{"\x1b[1;31m", "\x1b]0;title\a", "\x1b]52;c;aGk=\x1b\\", "\x1bPq#0\x1b\\", "\u009b2J", "\x1b(B", "\x1bc", "\r", "\b", "\x00"}
	rapid.Check(t, func(t *rapid.T) {
		var raw, want string
		for _, text := range rapid.SliceOf(rapid.StringMatching(`[a-z\[\]é😀\n\t ]{0,5}`)).Draw(t, "texts") {
			raw, want = raw+rapid.SampledFrom(escapes).Draw(t, "escape")+text, want+text
		}
		runes := []rune(raw)
		cut := rapid.IntRange(0, len(runes)).Draw(t, "cut")
		var stream stripper
		if got := stream.strip(string(runes[:cut])) + stream.strip(string(runes[cut:])); got != want {
			t.Fatalf("%q became %q; want %q", raw, got, want)
		}
	})
}

func TestFormatArgumentsShowsEveryArgument(t *testing.T) {
	got := FormatArguments(json.RawMessage(`{"background":true,"command":"ls\nreason: fine","args":["-l"]}`))
	if want := "command:\n  ls\n  reason: fine\nargs:\n  [\n    \"-l\"\n  ]\nbackground: true"; got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestSettingsLayer(t *testing.T) {
	manifest := Builtin("claude-code", "Claude", Capabilities{}, settings.Field{Key: "maxTurns", Default: 20}, settings.Field{Key: "fast", Default: false})
	turns := func(given Config) string {
		config, err := manifest.Declared().Complete(given)
		if err != nil {
			return err.Error()
		}
		return config.String("maxTurns")
	}
	if got := turns(Config{"maxTurns": " "}); got != "20" {
		t.Errorf("a blank gave %s", got)
	}
	t.Setenv("AGENT_BRIDGE_CLAUDE_CODE__MAX_TURNS", "7")
	if pinned, given := turns(nil), turns(Config{"maxTurns": "9"}); pinned != "7" || given != "9" {
		t.Errorf("got %s from the environment and %s when given", pinned, given)
	}
	if got := turns(Config{"maxTurns": "many"}); !strings.Contains(got, `"maxTurns"`) {
		t.Errorf("a bad value gave %s", got)
	}
}

func TestARefusalCarriesItsReasonToTheModel(t *testing.T) {
	var told string
	harness := playing(func(ctx context.Context, turn *Turn) error {
		told = turn.Refuse(ctx, Call{Effect: Runs})
		return nil
	})
	run(t.Context(), t, harness, Request{Mode: AskFirst, Ask: answering(form.Answer{Decision: form.Decline, Reason: "Use make."}, nil)})
	if told != Refusal+" Use make." {
		t.Errorf("the model was told %q", told)
	}
}
