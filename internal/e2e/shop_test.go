package e2e

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

var (
	mayRead     = lease.Rights{}
	mayInteract = lease.Rights{Level: lease.AskEachStep}
	mayClick    = lease.Rights{Level: lease.Browse}
	mayEdit     = lease.Rights{Level: lease.Edit}
)

// shop is a site whose server notes every request but a GET, which is the proof that an action took effect.
type shop struct {
	*rig.Site
	mu    sync.Mutex
	posts []string
}

func newShop(t *testing.T, pages rig.Pages) *shop {
	s := &shop{}
	s.Site = rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodGet:
			body, _ := io.ReadAll(r.Body)
			s.mu.Lock()
			s.posts = append(s.posts, strings.TrimPrefix(r.Method+" ", "POST ")+r.URL.Path+" "+string(body))
			s.mu.Unlock()
			if r.URL.Path == "/hang" {
				<-r.Context().Done()
			}
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, "<h1>Thank you</h1>")
		case r.URL.Path == "/redirect":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case r.URL.Path == "/report.csv":
			w.Header().Set("Content-Disposition", "attachment")
			w.Header().Set("Content-Type", "text/csv")
			_, _ = io.WriteString(w, "a,b\n1,2\n")
		default:
			pages.ServeHTTP(w, r)
		}
	}))
	return s
}

func (s *shop) at(path string) string { return s.URL("shop.test", path) }

// received returns the POSTs since it was last called.
func (s *shop) received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	posts := s.posts
	s.posts = nil
	return posts
}

func (s *shop) wantPosts(t *testing.T, want ...string) {
	t.Helper()
	if got := s.received(); !slices.Equal(got, want) {
		t.Fatalf("the server received %q; want %q", got, want)
	}
}

func wantValue[T comparable](t *testing.T, realm rig.Realm, script string, want T) {
	t.Helper()
	if got := rig.Eval[T](t, realm, script); got != want {
		t.Fatalf("%s is %v; want %v", script, got, want)
	}
}

// on names a control by its role and name, with any further arguments as key, value.
func on(t *testing.T, agent *rig.Agent, role, name string, more ...any) rig.Args {
	t.Helper()
	args := rig.Args{"ref": agent.Ref(t, role, name)}
	for pair := range slices.Chunk(more, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return args
}

// allowed makes a call that must raise a prompt, allows it, and returns the prompt's text and the reply.
func allowed(t *testing.T, r *rig.Rig, agent *rig.Agent, tool string, args rig.Args) (string, rig.Reply) {
	t.Helper()
	call := agent.Go(t, tool, args)
	prompt := r.Owner.Prompt(t)
	r.Owner.Approve(t, prompt)
	text := prompt.Summary + "\n" + prompt.Warning
	for _, detail := range prompt.Details {
		text += "\n" + detail.Label + ": " + detail.Value
	}
	return text, call.Wait(t)
}
