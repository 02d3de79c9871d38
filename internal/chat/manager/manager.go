// Package manager sets the chat channels up, keeps them open, and joins them to the gate and the coding agents.
package manager

import (
	"context"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/runs"
	"bridge/internal/chat"
	"bridge/internal/chat/channels"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// retryAfter is how soon a channel that could not open, as behind a locked keyring, is tried again.
const retryAfter = 30 * time.Second

// Host is the rest of Bridge.
type Host struct {
	DB     *store.DB
	Config *settings.Store
	Gate   *gate.Gate
	Agents *harnesses.Resolver
	Runs   *runs.Server
	// Surface returns the owner API as a chat offers it.
	Surface func(from gate.CallerInfo, place string) chat.Controls
	// NextChange and NextSave return a channel that closes when the state, or the saved settings, next change.
	NextChange, NextSave func() <-chan struct{}
}

// Manager keeps each channel open while it is on, with its current settings.
type Manager struct {
	Host
	ctx      context.Context
	links    *store.Document[map[string]setupState]
	sessions *chat.Sessions
	// due fires when the channels are to be refreshed although no setting was saved.
	due *time.Timer

	codesMu sync.Mutex
	codes   map[string]linkCode

	mu     sync.Mutex
	active map[string]*active
}

// setupState is what set-up has established for a channel. No settings file can say it.
type setupState struct {
	On bool
	// Owner is who sent the code, in the channel's own terms.
	Owner string
}

// active is a channel that is on. If it has a fault, it has no conversation.
type active struct {
	settings     settings.Resolved
	link         setupState
	sendPrompts  bool
	fault        error
	transport    chat.Transport
	conversation *chat.Conversation
	close        func()
}

// backend is one channel's chat.Agents.
type backend struct {
	*Manager
	from   gate.CallerInfo
	caller *gate.Caller
}

// New opens no channel yet. Those that it opens later last until ctx ends.
func New(ctx context.Context, host Host) *Manager {
	m := &Manager{
		Host: host, ctx: ctx, links: store.NewDocument[map[string]setupState](host.DB, "chat links", ""), sessions: chat.OpenSessions(host.DB),
		due: time.NewTimer(retryAfter), codes: map[string]linkCode{}, active: map[string]*active{},
	}
	m.due.Stop()
	return m
}

// Start opens the channels that are on, and then follows their settings in a goroutine of the group.
func (m *Manager) Start(group *sync.WaitGroup) {
	saved := m.NextSave()
	m.refresh()
	group.Go(func() {
		// The last refresh closes every channel.
		for ended := false; !ended; m.refresh() {
			select {
			case <-saved:
				saved = m.NextSave()
			case <-m.due.C:
			case <-m.ctx.Done():
				ended = true
			}
		}
	})
}

// IsOn reports whether a channel is on, even if it has a fault.
func (m *Manager) IsOn(id string) bool { return m.current(id) != nil }

// current returns a copy of a channel that is on, or nil.
func (m *Manager) current(id string) *active {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ch := m.active[id]; ch != nil {
		return new(*ch)
	}
	return nil
}

func (m *Manager) link(channel chat.Channel) (setupState, error) {
	links, err := m.links.Read()
	saved := links[channel.ID]
	saved.On = saved.On || channel.Section().Pinned()[channel.OnIfPinned] != ""
	return saved, err
}

// refresh opens, closes or renews each channel as its settings now say.
func (m *Manager) refresh() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, channel := range channels.All {
		old, wanted := m.active[channel.ID], m.wanted(channel)
		wasOpen := old != nil && old.fault == nil
		if wasOpen && wanted != nil && old.link == wanted.link && reflect.DeepEqual(old.settings, wanted.settings) {
			old.sendPrompts = wanted.sendPrompts
			old.conversation.SendPrompts(wanted.sendPrompts)
			continue
		} else if wasOpen {
			old.close()
		}
		if m.active[channel.ID] = wanted; wanted != nil && wanted.fault == nil {
			wanted.fault = m.open(channel, wanted)
		}
		if wanted != nil && wanted.fault != nil {
			if m.due.Reset(retryAfter); old == nil || wasOpen {
				slog.Warn(channel.Name+" is on, but cannot start", "reason", wanted.fault)
			}
		}
	}
}

// wanted is the channel as it should be, not yet opened, or nil if it is off.
func (m *Manager) wanted(channel chat.Channel) *active {
	link, err := m.link(channel)
	if !link.On || m.ctx.Err() != nil {
		return nil
	}
	wanted := &active{link: link, fault: err}
	if err == nil {
		wanted.settings, wanted.fault = m.Config.Resolve(m.ctx, channel.Section())
	}
	// This setting alone can change under a running conversation.
	wanted.sendPrompts = wanted.settings.Values.Bool(chat.SendPromptsKey)
	delete(wanted.settings.Values, chat.SendPromptsKey)
	wanted.settings.Saved = nil
	return wanted
}

func (m *Manager) open(channel chat.Channel, ch *active) (err error) {
	if ch.transport, err = m.transport(channel, ch.settings, ch.link.Owner); err != nil {
		return err
	}
	agents := backend{m, channel.Owner(), m.Runs.Admit("Your " + channel.Name + " chat")}
	ch.conversation = chat.New(channel, ch.transport, chat.Backend{
		Agents: agents, Controls: m.Surface(channel.Owner(), channel.Place()),
		DB: m.DB, Sessions: m.sessions, Gate: m.Gate, Caller: agents.caller, HasTab: m.Runs.HoldsLease, NextChange: m.NextChange,
	})
	ch.conversation.SendPrompts(ch.sendPrompts)
	ctx, stop := context.WithCancel(m.ctx)
	m.Gate.ShowPictures(ctx)
	var serving sync.WaitGroup
	serving.Go(func() { ch.conversation.Serve(ctx) })
	ch.close = func() {
		stop()
		serving.Wait()
		m.Gate.Dismiss(agents.caller)
	}
	return nil
}

func (m *Manager) transport(channel chat.Channel, resolved settings.Resolved, owner string) (chat.Transport, error) {
	claim := func(text, sender string) bool { return m.claim(channel, text, sender) }
	return channel.Open(chat.Connection{Resolved: resolved, DB: m.DB, Owner: owner, Claim: claim})
}
