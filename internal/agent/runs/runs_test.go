package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/mock"
	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/wire"
)

func newSession(t *testing.T) (*Session, *gate.Gate) {
	t.Helper()
	home := store.Home(t.TempDir())
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	g, err := gate.New(home, db, settings.NewFile(home), func() {})
	if err != nil {
		t.Fatal(err)
	}
	return NewDesk(g, lease.NewTable(g, settings.NewFile(home), nil, func() {}), home).Open("A chat"), g
}

func TestWhatTheOwnerDoesReachesTheRun(t *testing.T) {
	answer := func(answer gate.Answer) func(*gate.Gate, gate.Prompt) error {
		return func(g *gate.Gate, prompt gate.Prompt) error { return g.Answer(prompt.ID, answer) }
	}
	for name, c := range map[string]struct {
		prompt string
		owner  func(*gate.Gate, gate.Prompt) error
		text   string
		ends   agent.ErrorType
	}{
		"allow":             {"mock:approve", answer(gate.Answer{Allow: true}), "allowed: true", ""},
		"deny":              {"mock:approve", answer(gate.Answer{}), "allowed: false", agent.PermissionDenied},
		"pause":             {"mock:approve", func(g *gate.Gate, _ gate.Prompt) error { return g.Pause() }, "allowed: false", agent.PermissionDenied},
		"answer":            {"mock:question", answer(gate.Answer{Allow: true, Values: map[string]any{"colour": "red"}}), "colour: red", ""},
		"refuse a question": {"mock:question", answer(gate.Answer{}), "", agent.Cancelled},
	} {
		t.Run(name, func(t *testing.T) {
			session, g := newSession(t)
			ctx := gate.OnWaiting(t.Context(), func(prompt gate.Prompt) {
				if err := c.owner(g, prompt); err != nil || prompt.Caller != session.Caller.ID {
					t.Errorf("the prompt %+v gave %v", prompt, err)
				}
			})
			done := session.Run(ctx, mock.Harness{}, agent.Request{Prompt: c.prompt, Folder: t.TempDir(), Mode: agent.AskFirst}, func(agent.Event) {})
			if done.ErrorType != c.ends || !strings.Contains(done.Text, c.text) {
				t.Errorf("the run ended with %+v", done)
			}
		})
	}
}

func TestStopEndsARunAndRefusesTheNext(t *testing.T) {
	session, g := newSession(t)
	request := agent.Request{Prompt: "mock:wait", Folder: t.TempDir()}
	done := session.Run(t.Context(), mock.Harness{}, request, func(event agent.Event) {
		if event.Type == agent.ToolStart {
			_ = g.Stop()
		}
	})
	var events []agent.Event
	session.Run(t.Context(), mock.Harness{}, request, func(event agent.Event) { events = append(events, event) })
	if done.ErrorType != agent.Cancelled || len(events) != 1 || !strings.Contains(events[0].Message, "paused") {
		t.Errorf("the run ended with %+v, and the next gave %+v", done, events)
	}
}

func TestATokenWorksOnlyInsideItsRunWhileThatLasts(t *testing.T) {
	session, _ := newSession(t)
	token := newToken()
	pass := session.issue(t.Context(), token)
	pass.bind(os.Getpid())
	if caller, _, err := session.desk.Redeem(token, os.Getpid()); err != nil || caller != session.Caller {
		t.Fatalf("the run's own process got %v", err)
	}
	_, _, outside := session.desk.Redeem(token, os.Getppid())
	_, _, guessed := session.desk.Redeem(newToken(), os.Getpid())
	pass.end()
	_, _, late := session.desk.Redeem(token, os.Getpid())
	for _, err := range []error{outside, guessed, late} {
		if !errors.Is(err, errNotThisRun) {
			t.Errorf("from outside: %v; guessed: %v; too late: %v", outside, guessed, late)
		}
	}
}

func TestWithNoServiceARunKeepsItsOwnRecordOrDoesNothing(t *testing.T) {
	home := store.Home(t.TempDir())
	const approving = "mock:approve --token=made-up-secret"
	play := func(prompt string, meanwhile func()) agent.Event {
		link := &Link{Home: home, Origin: "in a terminal", Interactive: true}
		link.Dial = func(context.Context) (*wire.Conn, error) { return nil, os.ErrNotExist }
		link.Alone = func(context.Context, form.Form) (form.Answer, error) {
			meanwhile()
			return form.Answer{Decision: form.Accept}, nil
		}
		request := agent.Request{Prompt: prompt, Folder: t.TempDir(), Mode: agent.AskFirst}
		return link.Run(t.Context(), mock.Harness{}, request, func(agent.Event) {})
	}
	if done := play(approving, func() {}); !strings.Contains(done.Text, "allowed: true") {
		t.Fatalf("the run ended with %+v", done)
	}
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	entries, err := audit.Search(t.Context(), db, audit.Query{})
	const want = `ended as completed.*--token=\[hidden\].*allowed by whoever started the run in its terminal.*Mock in a terminal.*asking before each change`
	if len(entries) != 3 || !regexp.MustCompile(want).MatchString(fmt.Sprint(entries)) {
		t.Errorf("the record is %v, %v", entries, err)
	}

	play("mock:fail", nil)
	if ends, err := audit.Search(t.Context(), db, audit.Query{Text: "ended"}); len(ends) != 2 || ends[0].Outcome != audit.Failed || ends[1].Outcome != audit.Done {
		t.Errorf("a completed run and then a failed one are recorded as %v, %v", ends, err)
	}

	unwritable := func() {
		if _, err := db.Exec("CREATE TRIGGER refuse BEFORE INSERT ON audit BEGIN SELECT raise(FAIL, 'no room'); END"); err != nil {
			t.Error(err)
		}
	}
	if done := play(approving, unwritable); !strings.Contains(done.Message, "no room") || done.Text != "" {
		t.Errorf("a yes that was not recorded gave %+v", done)
	}
	if done := play(approving, func() { t.Error("a run began that was not recorded") }); !strings.Contains(done.Message, "was not started") {
		t.Errorf("the run ended with %+v", done)
	}
}
