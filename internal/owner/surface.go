package owner

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"sync"
	"time"

	"bridge/internal/agent/jobs"
	"bridge/internal/browser"
	"bridge/internal/browser/metrics"
	"bridge/internal/dashboard"
	"bridge/internal/gate"
	"bridge/internal/remote"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

// KeyVariable names the environment variable that holds the owner key.
const KeyVariable = "BRIDGE_OWNER_KEY"

// ErrKeyNeeded reports a command that "bridge serve" takes only with the right owner key.
var ErrKeyNeeded = &wire.Error{
	Code:    "owner_key",
	Message: "this needs the owner key that \"bridge serve\" was started with; set " + KeyVariable + ", or run the command in a terminal and type it",
}

// Host is the program that hosts a service.
type Host string

// The hosts.
const (
	Tray  Host = "bridge-tray"
	Serve Host = "bridge serve"
)

// Backend is the parts of a service that the methods work on.
type Backend struct {
	// Lifetime ends when the service shuts down.
	Lifetime context.Context
	Started  time.Time
	Host     Host
	// KeyHash is that of the owner key, or nil if there is none.
	KeyHash *[sha256.Size]byte

	Home      store.Home
	DB        *store.DB
	Config    *settings.Store
	Metrics   *metrics.Counter
	Gate      *gate.Gate
	Browser   *browser.Power
	Jobs      *jobs.Power
	Remote    *remote.Manager
	Chats     ChatManager
	Dashboard *dashboard.Dashboard
	// Changes is raised after anything that the owner sees has changed.
	Changes timing.Signal

	windowWanted timing.Signal
	showPictures sync.Once
}

// Surface is the API as one place offers it. Places differ in how sure it is that the owner is the one acting.
type Surface struct {
	*Backend
	from gate.CallerInfo
	// place is for the record: "the tray menu".
	place string
	// confirms is set where an agent could be acting, so that widening needs the owner's answer to a prompt.
	confirms bool
	// refusal is set where nothing may be widened.
	refusal error
	// unproven is set while a method runs on a surface of either kind.
	unproven bool
}

// Trusted is a surface that only the owner can reach, such as their own chat or the signed-in dashboard.
func (b *Backend) Trusted(id, name, place string) Surface {
	return Surface{Backend: b, place: place, from: gate.CallerInfo{ID: id, Identity: gate.Identity{Name: name}}}
}

func (b *Backend) confirming(id, name, place string) Surface {
	s := b.Trusted(id, name, place)
	s.confirms = true
	return s
}

// Window is the surface of Bridge's own windows.
func (b *Backend) Window() API {
	b.showPictures.Do(func() { b.Gate.ShowPictures(b.Lifetime) })
	return b.Trusted("owner", "The owner, in Bridge's window", "Bridge's window")
}

// Terminal is the surface of the command that hosts the service.
func (b *Backend) Terminal() API {
	return b.Trusted("host", "The command that started Bridge", "the command line")
}

// Menu is the surface of the tray menu, which any program on the desktop's bus can click.
func (b *Backend) Menu() API { return b.confirming("menu", "The tray menu", "the tray menu") }

// commandLine is the surface of a command, which an agent with a shell can run as well as the owner.
func (b *Backend) commandLine(startedBy, key string) Surface {
	s := b.Trusted("command", "A command run by "+gate.Legible(startedBy), "the command line")
	switch presented := sha256.Sum256([]byte(key)); {
	case b.Host == Tray:
		s.confirms = true
	case b.KeyHash == nil || subtle.ConstantTimeCompare(presented[:], b.KeyHash[:]) != 1:
		s.refusal = ErrKeyNeeded
	}
	return s
}

// Invoke implements API.
func (s Surface) Invoke(ctx context.Context, name string, input any, progress func(any)) (any, error) {
	m, known := methods[name]
	if !known {
		return nil, fmt.Errorf("the service has no command %.40q; restart Bridge so that it is the same version as this program", name)
	}
	s.unproven = s.confirms || s.refusal != nil
	if !m.has(widens) {
		s.refusal = fmt.Errorf("%s may not widen access", name)
	}
	return m.handle(ctx, s, input, progress)
}

// Widen records and runs a change that gives callers more, if this surface may make it.
func (s Surface) Widen(ctx context.Context, change gate.Widening) error {
	return s.widenAsking(ctx, change, gate.Question{})
}

// widenAsking is Widen with more to show in the confirmation.
func (s Surface) widenAsking(ctx context.Context, change gate.Widening, question gate.Question) error {
	change.From, change.Refusal = s.from, s.refusal
	if s.confirms {
		question.Warning = "Allow this only if you have just asked for it yourself."
		change.Confirm = &question
	}
	return s.Gate.Widen(ctx, change)
}

// record notes a change that gives callers nothing. Any surface may make one.
func (s Surface) record(action, target, summary string) { s.Gate.Note(s.from, action, target, summary) }
