package chat

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"bridge/internal/store"
)

const (
	defaultThread = "default"
	threadsKey    = "__threads__"
)

// Sessions holds the agent session for each harness, channel and thread.
type Sessions = store.Document[map[string]record]

// OpenSessions reads nothing yet.
func OpenSessions(db *store.DB) *Sessions {
	return store.NewDocument[map[string]record](db, "chat sessions", strings.TrimSpace(os.Getenv("AGENT_BRIDGE_SESSION_FILE")))
}

type record struct {
	SessionID string `json:"sessionId,omitempty"`
	Model     string `json:"model,omitempty"`
	UpdatedAt any    `json:"updatedAt,omitempty"`
	// Lists is set only under threadsKey, by harness and channel.
	Lists map[string]threadList `json:"lists,omitempty"`
}

type threadList struct {
	Current string   `json:"current"`
	Named   []string `json:"named"`
}

type thread struct {
	record
	key, name string
	// all names the harness's threads.
	all []string
}

type threads struct {
	sessions *Sessions
	channel  string
}

func (t threads) scope(harness string) string { return harness + ":" + t.channel }

func (t threads) current(harness string) (thread, error) {
	records, err := t.sessions.Read()
	list := records[threadsKey].Lists[t.scope(harness)]
	name := cmp.Or(list.Current, defaultThread)
	key := t.scope(harness) + ":" + name
	return thread{records[key], key, name, append([]string{defaultThread}, list.Named...)}, err
}

func (t threads) remember(of thread, session, model string) error {
	return store.UpdateEntry(t.sessions, of.key, func(r *record) { *r = record{SessionID: session, Model: model, UpdatedAt: time.Now()} })
}

// use selects a thread, which with create must be new, and otherwise must exist. Phones capitalise, so case is ignored.
func (t threads) use(harness, name string, create bool) error {
	now, err := t.current(harness)
	known := slices.IndexFunc(now.all, func(other string) bool { return strings.EqualFold(other, name) })
	switch {
	case err != nil:
		return err
	case !regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,63}$`).MatchString(name):
		return errors.New("a thread's name has 1 to 64 letters, digits, dashes and underscores, and starts with a letter or digit")
	case create && known >= 0:
		return fmt.Errorf("the thread %s exists; select it with /use %[1]s", name)
	case create:
		now.all = append(now.all, name)
	case known < 0:
		return fmt.Errorf("there is no thread %s; make it with /new %[1]s", name)
	default:
		name = now.all[known]
	}
	return store.UpdateEntry(t.sessions, threadsKey, func(r *record) {
		if r.Lists == nil {
			r.Lists = map[string]threadList{}
		}
		r.Lists[t.scope(harness)] = threadList{name, now.all[1:]}
	})
}
