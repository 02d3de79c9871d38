// Package phone tests Bridge from the owner's phone: the real programs, against stand-ins for WhatsApp and Telegram.
package phone

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = openwa.Object

// run is what a harness is asked to do.
type run struct {
	Prompt, Workspace, SessionID, Mode string
	Confined                           bool
	Config                             object
	Attachments                        []struct{ Path, Mime string }
}

// scripted is an HTTP harness. It answers "did PROMPT", after doing what the prompt's first word says.
type scripted struct {
	release chan struct{}
	mu      sync.Mutex
	runs    []run
}

func (s *scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked run
	if json.NewDecoder(r.Body).Decode(&asked) != nil || r.URL.Path != "/runs" {
		return
	}
	s.mu.Lock()
	s.runs = append(s.runs, asked)
	done := object{"type": "done", "exitCode": 0, "text": "did " + asked.Prompt, "sessionId": fmt.Sprint("s-", len(s.runs))}
	s.mu.Unlock()
	if asked.SessionID != "" {
		done["sessionId"] = asked.SessionID
	}
	emit := func(event object) {
		_ = json.NewEncoder(w).Encode(event)
		_ = http.NewResponseController(w).Flush()
	}
	switch verb, rest, _ := strings.Cut(asked.Prompt, " "); {
	case asked.Config["model"] == "broken":
		done["exitCode"], done["message"] = 1, "no access to that model"
	case verb == "fail":
		done["exitCode"], done["message"] = 1, "no such session"
	case verb == "hold":
		emit(object{"type": "tool_start", "name": "shell", "detail": "deploy --token=made-up-secret"})
		select {
		case <-s.release:
		case <-r.Context().Done():
		}
		if filepath.Ext(rest) != "" {
			emit(object{"type": "artifact", "path": rest, "mime": "text/plain"})
		}
	case verb == "long":
		done["text"] = strings.Repeat("😀 line\n", 1500)
	case verb == "artifact":
		for path := range strings.FieldsSeq(rest) {
			emit(object{"type": "artifact", "path": path, "mime": "text/plain"})
		}
	}
	emit(done)
}

func (s *scripted) all() []run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.runs)
}

func (s *scripted) prompts() (prompts []string) {
	for _, r := range s.all() {
		prompts = append(prompts, r.Prompt)
	}
	return prompts
}

func (s *scripted) last() run { return s.all()[len(s.all())-1] }

func addHarness(t testing.TB, sandbox *rig.Sandbox, id, where string) {
	t.Helper()
	rig.WriteFile(t, sandbox.Home.Path("harnesses", id, "harness.json"), fmt.Sprintf(`{"id": %q, "name": %[1]q, "version": "1.0.0", %s, "capabilities":
		{"streaming": true, "resume": true, "approvals": false, "nativeMcp": false, "reportsCost": false, "models": ["small", "broken"]}}`, id, where))
}

// fixture is a running Bridge with WhatsApp on.
type fixture struct {
	*rig.Sandbox
	*openwa.Gateway
	service *rig.Process
	owner   *rig.Owner
	harness *scripted
	// read is how many of Bridge's messages the test has passed.
	read int
}

func prepare(t *testing.T) *fixture {
	d := &fixture{Sandbox: rig.NewSandbox(t), Gateway: openwa.Start(t), harness: &scripted{release: make(chan struct{})}}
	server := httptest.NewServer(d.harness)
	t.Cleanup(server.Close)
	addHarness(t, d.Sandbox, "script", fmt.Sprintf(`"kind": "http", "url": %q`, server.URL))
	rig.WriteFile(t, filepath.Join(d.Dir, "config.json"), `{"activeHarness": "script"}`)
	d.setEnv("AGENT_BRIDGE_CONFIG_FILE="+filepath.Join(d.Dir, "config.json"), "AGENT_BRIDGE_PROGRESS_MS=20")
	return d
}

func (d *fixture) setEnv(env ...string) { d.Sandbox.Env = append(d.Sandbox.Env, env...) }

func start(t *testing.T, env ...string) *fixture {
	t.Parallel()
	d := prepare(t)
	d.setEnv(append(d.Gateway.Env(), env...)...)
	d.serve(t)
	d.AwaitWebhook(t)
	return d
}

func (d *fixture) serve(t *testing.T) {
	d.service = d.Serve(t)
	d.owner = d.DialOwner(t)
}

func (d *fixture) restart(t *testing.T, env ...string) {
	d.service.Stop(t)
	d.setEnv(env...)
	d.serve(t)
	d.AwaitWebhook(t)
}

// expect waits for a message, since the owner last wrote, that has or had every phrase.
func (d *fixture) expect(t *testing.T, phrases ...string) (found openwa.Sent) {
	t.Helper()
	defer func() {
		if found.ID == "" {
			for _, message := range d.Messages() {
				t.Logf("%.500q", append(message.Earlier, message.Text))
			}
		}
	}()
	rig.Eventually(t, fmt.Sprintf("a message with %q", phrases), func() bool {
		for _, message := range d.Messages()[d.read:] {
			if containsAll(strings.Join(message.Earlier, "\n")+"\n"+message.Text, phrases) {
				found = message
				return true
			}
		}
		return false
	})
	return found
}

func containsAll(text string, phrases []string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
}

// say writes to Bridge, and waits for a reply with every phrase.
func (d *fixture) say(t *testing.T, text string, phrases ...string) openwa.Sent {
	t.Helper()
	d.read = len(d.Messages())
	d.Type(t, text)
	return d.expect(t, phrases...)
}

// settle returns once all that was queued has been handled.
func (d *fixture) settle(t *testing.T) {
	t.Helper()
	d.say(t, "@me /session", "Thread ")
}

func (d *fixture) count(phrase string) (count int) {
	for _, message := range d.Messages() {
		count += strings.Count(message.Text, phrase)
	}
	return count
}

func codeOf(text string) string {
	return regexp.MustCompile(`[Cc]ode (\w+)`).FindStringSubmatch(text)[1]
}

func equal[T any](t *testing.T, got []T, want ...T) {
	t.Helper()
	if fmt.Sprintf("%#v", append([]T{}, got...)) != fmt.Sprintf("%#v", append([]T{}, want...)) {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

// recorded waits for an entry of the record that has all the words.
func recorded(t *testing.T, owner *rig.Owner, words string) {
	t.Helper()
	rig.Eventually(t, "a record of "+words, func() bool {
		entries, _ := owner.API.Logs(t.Context(), audit.Query{Text: words})
		return len(entries) > 0
	})
}
