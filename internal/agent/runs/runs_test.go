package runs

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"sync"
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

// newServer has prompted called for each prompt, once.
func newServer(t *testing.T, prompted func(*gate.Gate, gate.Prompt) error) *Server {
	t.Helper()
	s := &Server{Home: store.Home(t.TempDir()), Changed: func() {}}
	var err error
	if s.DB, err = store.Open(s.Home); err != nil {
		t.Fatal(err)
	}
	var seen sync.Map
	var owner sync.WaitGroup
	t.Cleanup(func() {
		owner.Wait()
		_ = s.DB.Close()
	})
	s.Gate, err = gate.New(s.Home, s.DB, settings.NewFile(s.Home), func() {
		if prompted == nil || s.Gate == nil {
			return
		}
		for _, prompt := range s.Gate.Prompts() {
			if _, again := seen.LoadOrStore(prompt.ID, true); !again {
				owner.Go(func() {
					if err := prompted(s.Gate, prompt); err != nil {
						t.Errorf("the prompt %+v gave %v", prompt, err)
					}
				})
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Leases = lease.NewTable(s.Gate, settings.NewFile(s.Home), nil, func() {})
	return s
}

// runnerFor is a Runner as another process has it.
func runnerFor(t *testing.T, s *Server, peer Peer) *Runner {
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	return &Runner{Home: s.Home, DB: s.DB, Dial: func(context.Context) (*wire.Conn, error) {
		near, far := net.Pipe()
		conn := wire.NewConn(near, wire.MaxFrame)
		serving.Go(func() { _ = s.Serve(wire.NewConn(far, wire.MaxFrame), peer) })
		serving.Go(func() { _ = conn.Serve(nil) })
		return conn, nil
	}}
}

func request(t *testing.T, prompt string, ask agent.Asker) agent.Request {
	return agent.Request{Prompt: prompt, Folder: t.TempDir(), Mode: agent.AskFirst, Ask: ask}
}

func discard(agent.Event) {}

// player starts a mock run in one of the ways in which runs start.
type player func(t *testing.T, s *Server, prompt string, emit func(agent.Event)) agent.Event

func inChat(t *testing.T, s *Server, prompt string, emit func(agent.Event)) agent.Event {
	return s.Run(t.Context(), s.Admit("Mock here"), mock.Harness{}, request(t, prompt, nil), emit)
}

func from(job string) player {
	return func(t *testing.T, s *Server, prompt string, emit func(agent.Event)) agent.Event {
		r := runnerFor(t, s, Peer{Job: job, Origin: "here"})
		return r.Run(t.Context(), mock.Harness{}, request(t, prompt, r.Ask), emit)
	}
}

var players = map[string]player{"chat": inChat, "terminal": from(""), "job": from("1")}

func wantRecord(t *testing.T, s *Server, entries int, pattern string) {
	t.Helper()
	found, err := audit.Search(t.Context(), s.DB, audit.Query{})
	if len(found) != entries || !regexp.MustCompile(pattern).MatchString(fmt.Sprint(found)) {
		t.Errorf("the record is %v, %v", found, err)
	}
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
		for place, play := range players {
			t.Run(name+" in a "+place, func(t *testing.T) {
				t.Parallel()
				s := newServer(t, c.owner)
				if done := play(t, s, c.prompt, discard); done.ErrorType != c.ends || !strings.Contains(done.Text, c.text) {
					t.Errorf("the run ended with %+v", done)
				}
				wantRecord(t, s, 3, `c1 Mock here agent_run .*The run ended.*c1 Mock here agent_(permission|question).*c1 Mock here agent_run .*Run Mock`)
			})
		}
	}
}

func TestStopEndsARun(t *testing.T) {
	for place, play := range players {
		s := newServer(t, nil)
		done := play(t, s, "mock:wait", func(event agent.Event) {
			if event.Type == agent.ToolStart {
				_ = s.Gate.Stop()
			}
		})
		if done.ErrorType != agent.Cancelled {
			t.Errorf("in a %s, the run ended with %+v", place, done)
		}
	}
}

func TestAPauseRefusesEveryNewRunButAJobs(t *testing.T) {
	s := newServer(t, nil)
	if err := s.Gate.Pause(); err != nil {
		t.Fatal(err)
	}
	for place, play := range players {
		events := 0
		done := play(t, s, "hello", func(agent.Event) { events++ })
		if refused := events == 1 && strings.Contains(done.Message, "paused"); refused == (place == "job") || refused != done.Failed() {
			t.Errorf("in a %s, the run ended with %+v after %d events", place, done, events)
		}
	}
}

func TestOnlyATerminalAnswersItsOwnForm(t *testing.T) {
	for job, want := range map[string]string{"": "allowed: true", "1": "allowed: false"} {
		s := newServer(t, nil)
		r := runnerFor(t, s, Peer{Job: job})
		r.Terminal = func(_ context.Context, asked form.Form) (form.Answer, error) {
			pending, _ := s.Pending(job)
			yes := form.Answer{Decision: form.Accept}
			if err := s.answer(&run{}, asked.ID, yes); !errors.Is(err, gate.ErrNotWaiting) {
				t.Errorf("another run's answer gave %v", err)
			}
			if job != "" {
				_ = s.answer(pending.run, asked.ID, yes)
				_ = s.Gate.Answer(pending.Prompt, gate.Answer{})
			}
			return yes, nil
		}
		if done := r.Run(t.Context(), mock.Harness{}, request(t, "mock:approve", r.Ask), discard); !strings.Contains(done.Text, want) {
			t.Errorf("for the job %q, the run ended with %+v", job, done)
		}
	}
}

func TestATokenWorksOnlyInsideItsRunWhileThatLasts(t *testing.T) {
	s, token := newServer(t, nil), newToken()
	conn, _ := runnerFor(t, s, Peer{PID: os.Getpid()}).Dial(t.Context())
	defer conn.Close()
	var caller gate.CallerInfo
	if err := conn.Call(t.Context(), "join", joinRequest{Token: token, HasTools: true}, &caller); err != nil {
		t.Fatal(err)
	}
	tools, err := s.ToolsFor(token, os.Getpid())
	if err != nil || tools.run.caller.ID != caller.ID {
		t.Fatalf("the run's own process got %v", err)
	}
	_, outside := s.ToolsFor(token, os.Getppid())
	_, guessed := s.ToolsFor(newToken(), os.Getpid())
	conn.Close()
	<-tools.run.conn.Context().Done()
	_, late := s.ToolsFor(token, os.Getpid())
	for _, err := range []error{outside, guessed, late} {
		if !errors.Is(err, errNotThisRun) {
			t.Errorf("from outside: %v; guessed: %v; too late: %v", outside, guessed, late)
		}
	}
}

// playOffline uses only the server's database. The terminal says yes, after it has called meanwhile.
func playOffline(t *testing.T, s *Server, prompt string, meanwhile func()) agent.Event {
	r := &Runner{Home: s.Home, DB: s.DB, Origin: "in a terminal"}
	r.Dial = func(context.Context) (*wire.Conn, error) { return nil, os.ErrNotExist }
	r.Offline = func(context.Context, form.Form) (form.Answer, error) {
		meanwhile()
		return form.Answer{Decision: form.Accept}, nil
	}
	return r.Run(t.Context(), mock.Harness{}, request(t, prompt, r.Ask), discard)
}

func TestWithNoServiceARunKeepsItsOwnRecord(t *testing.T) {
	s := newServer(t, nil)
	if done := playOffline(t, s, "mock:approve --token=made-up-secret", func() {}); !strings.Contains(done.Text, "allowed: true") {
		t.Fatalf("the run ended with %+v", done)
	}
	wantRecord(t, s, 3, `ended as completed.*--token=\[hidden\].*allowed by whoever started the run in its terminal.*Mock in a terminal.*asking before each change`)
	playOffline(t, s, "mock:fail", nil)
	if ends, err := audit.Search(t.Context(), s.DB, audit.Query{Text: "ended"}); len(ends) != 2 || ends[0].Outcome != audit.Failed || ends[1].Outcome != audit.Done {
		t.Errorf("a completed run and then a failed one are recorded as %v, %v", ends, err)
	}
}

func breakRecord(t *testing.T, s *Server) {
	if _, err := s.DB.Exec("CREATE TRIGGER refuse BEFORE INSERT ON audit BEGIN SELECT raise(FAIL, 'no room'); END"); err != nil {
		t.Error(err)
	}
}

func TestAYesThatCannotBeRecordedIsANo(t *testing.T) {
	s := newServer(t, nil)
	if done := playOffline(t, s, "mock:approve", func() { breakRecord(t, s) }); !strings.Contains(done.Message, "no room") || done.Text != "" {
		t.Errorf("the run ended with %+v", done)
	}
}

func TestARunThatCannotBeRecordedDoesNotStart(t *testing.T) {
	s := newServer(t, nil)
	breakRecord(t, s)
	ends := []agent.Event{playOffline(t, s, "mock:approve", func() { t.Error("a run began that was not recorded") })}
	for _, play := range players {
		ends = append(ends, play(t, s, "hello", discard))
	}
	for _, done := range ends {
		if !strings.Contains(done.Message, "was not started") {
			t.Errorf("the run ended with %+v", done)
		}
	}
}
