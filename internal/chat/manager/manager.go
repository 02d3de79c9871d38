// Package manager sets the chat channels up, keeps them open, and joins them to the gate and the coding agents.
package manager

import (
	"context"
	"log/slog"
	"net"
	"reflect"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/runs"
	"bridge/internal/chat"
	"bridge/internal/chat/telegram"
	"bridge/internal/chat/whatsapp"
	"bridge/internal/config"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// chatRetry is how soon a channel that could not open, as behind a locked keyring, is tried again.
const chatRetry = 30 * time.Second

// chatLink is what set-up has established for a channel. No settings file can say it.
type chatLink struct {
	On bool
	// Owner is who sent the code: a Telegram user, or WhatsApp ids.
	Owner string
}

// Host is the rest of Bridge.
type Host struct {
	Home   store.Home
	DB     *store.DB
	Config *settings.Store
	Gate   *gate.Gate
	Runs   *runs.Desk
	HasTab func(*gate.Caller) bool
	// Surface returns the owner API as a chat offers it.
	Surface func(from gate.CallerInfo, place string) owner.API
	// NextChange and NextSave return a channel that closes when the state, or the saved settings, next change.
	NextChange, NextSave func() <-chan struct{}
}

// Manager keeps each channel open while it is on, with its current settings.
type Manager struct {
	Host
	ctx      context.Context
	links    *store.Document[map[string]chatLink]
	relinked chan struct{}
	sessions chat.Sessions
	codes    linkCodes

	mu       sync.Mutex
	channels map[string]*channel
}

// channel is one that is on. If it has a fault, it has no conversation.
type channel struct {
	settings     settings.Resolved
	link         chatLink
	fault        error
	transport    chat.Transport
	conversation *chat.Conversation
	sendPrompts  bool
	close        func()
}

func (ch *channel) linked() bool { return ch.fault == nil && ch.transport.Linked() }

func chatSections() []settings.Section {
	return []settings.Section{config.Telegram(), config.WhatsApp()}
}

// New opens no channel yet. Those that it opens later last until ctx ends.
func New(ctx context.Context, host Host) *Manager {
	return &Manager{
		Host: host, ctx: ctx, links: store.NewDocument[map[string]chatLink](host.DB, "chat links", ""), relinked: make(chan struct{}, 1),
		sessions: chat.OpenSessions(host.DB), codes: linkCodes{byChannel: map[string]linkCode{}}, channels: map[string]*channel{},
	}
}

// Start opens the channels that are on, and then follows their settings in a goroutine of the group.
func (m *Manager) Start(group *sync.WaitGroup) {
	saved, faulty := m.NextSave(), m.refresh()
	group.Go(func() {
		// The last refresh closes every channel.
		for ended := false; !ended; saved, faulty = m.NextSave(), m.refresh() {
			var retry <-chan time.Time
			if faulty {
				retry = time.After(chatRetry)
			}
			select {
			case <-saved:
			case <-m.relinked:
			case <-retry:
			case <-m.ctx.Done():
				ended = true
			}
		}
	})
}

// IsOn reports whether a channel is on, even if it has a fault.
func (m *Manager) IsOn(id string) bool { return m.current(id) != nil }

func (m *Manager) link(section settings.Section) (chatLink, error) {
	links, err := m.links.Read()
	link := links[section.ID]
	link.On = link.On || section.Pinned()["apiKey"] != ""
	return link, err
}

func (m *Manager) changeLink(id string, change func(*chatLink)) error {
	defer chat.Nudge(m.relinked)
	return m.links.Update(func(links *map[string]chatLink) {
		if *links == nil {
			*links = map[string]chatLink{}
		}
		link := (*links)[id]
		change(&link)
		(*links)[id] = link
	})
}

// refresh opens, closes or renews each channel as its settings now say. It reports whether any has a fault.
func (m *Manager) refresh() (faulty bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, section := range chatSections() {
		old, wanted := m.channels[section.ID], m.wanted(section)
		if old != nil && wanted != nil && old.fault == nil && old.link == wanted.link && reflect.DeepEqual(old.settings, wanted.settings) {
			old.sendPrompts = wanted.sendPrompts
			old.conversation.SendPrompts(wanted.sendPrompts)
			continue
		}
		if old != nil && old.fault == nil {
			old.close()
		}
		if delete(m.channels, section.ID); wanted == nil {
			continue
		}
		if m.channels[section.ID] = wanted; wanted.fault == nil {
			wanted.fault = m.open(section, wanted)
		}
		if faulty = faulty || wanted.fault != nil; wanted.fault != nil && (old == nil || old.fault == nil) {
			slog.Warn(section.Name+" is on, but cannot start", "reason", wanted.fault)
		}
	}
	return faulty
}

// wanted is the channel as it should be, not yet opened, or nil if it is off.
func (m *Manager) wanted(section settings.Section) *channel {
	link, err := m.link(section)
	if !link.On || m.ctx.Err() != nil {
		return nil
	}
	wanted := &channel{link: link, fault: err}
	if err == nil {
		wanted.settings, wanted.fault = m.Config.Resolve(m.ctx, section)
	}
	// This setting alone can change under a running conversation.
	wanted.sendPrompts = wanted.settings.Values.Bool("sendPrompts")
	delete(wanted.settings.Values, "sendPrompts")
	return wanted
}

func (m *Manager) open(section settings.Section, ch *channel) (err error) {
	if ch.transport, err = m.transport(section, ch); err != nil {
		return err
	}
	backend := m.newBackend(section.Name)
	ch.conversation = chat.New(section.ID, ch.transport, backend, m.DB, m.sessions)
	ch.conversation.SendPrompts(ch.sendPrompts)
	ctx, stop := context.WithCancel(m.ctx)
	m.Gate.ShowPictures(ctx)
	var serving sync.WaitGroup
	serving.Go(func() { ch.conversation.Serve(ctx) })
	ch.close = func() {
		stop()
		serving.Wait()
		backend.session.Close()
	}
	return nil
}

func (m *Manager) transport(section settings.Section, ch *channel) (chat.Transport, error) {
	values, secrets := ch.settings.Values, ch.settings.Secrets
	claim := func(text, owner string) bool { return m.claim(section, text, owner) }
	if section.ID == config.TelegramID {
		return telegram.New(telegram.Options{APIURL: values.String("apiUrl"), Token: secrets["token"], Owner: ch.link.Owner}, claim)
	}
	return whatsapp.New(whatsapp.Options{
		BaseURL: values.String("baseUrl"), APIKey: secrets["apiKey"], Secret: secrets["webhookSecret"],
		SelfIDs: values.String("selfIds"), Proven: ch.link.Owner != "" && ch.link.Owner == values.String("selfIds"),
		Session: values.String("sessionId"), Timeout: milliseconds(values, "timeoutMs"),
		Address: net.JoinHostPort(values.String("host"), values.String("port")), WebhookURL: values.String("webhookUrl"),
	}, m.DB, claim)
}

// current returns a copy of a channel that is on, or nil.
func (m *Manager) current(id string) *channel {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ch := m.channels[id]; ch != nil {
		return new(*ch)
	}
	return nil
}

func milliseconds(values agent.Config, key string) time.Duration {
	count, _ := values[key].(float64)
	return time.Duration(count) * time.Millisecond
}
