package manager

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"time"

	"bridge/internal/chat"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	linkCodeLength = 10
	linkCodeLife   = 10 * time.Minute
)

// linkCode is the one-time code by which the owner proves who they are in a channel.
type linkCode struct {
	text    string
	expires time.Time
}

func (c linkCode) live() bool { return c.text != "" && !timing.Passed(c.expires) }

// issueCode keeps a code that still waits, since the owner may be typing it.
func (m *Manager) issueCode(id string) string {
	m.codesMu.Lock()
	defer m.codesMu.Unlock()
	code := m.codes[id]
	if !code.live() {
		code.text = rand.Text()[:linkCodeLength]
	}
	m.codes[id] = linkCode{code.text, time.Now().Add(linkCodeLife)}
	return code.text
}

func (m *Manager) awaitsCode(id string) bool {
	m.codesMu.Lock()
	defer m.codesMu.Unlock()
	return m.codes[id].live()
}

// claim makes the sender of the code the channel's owner. They are saved before the code is seen to be gone.
func (m *Manager) claim(channel chat.Channel, text, sender string) bool {
	m.codesMu.Lock()
	defer m.codesMu.Unlock()
	if code := m.codes[channel.ID]; !code.live() || !strings.Contains(strings.ToUpper(text), code.text) {
		return false
	}
	err := m.Gate.Widen(m.ctx, gate.Widening{
		From: channel.Owner(), Action: "chat-link", Target: channel.ID, Summary: "Link the sender of the set-up code as the owner on " + channel.Name,
		Run: func(ctx context.Context) error {
			delete(m.codes, channel.ID)
			// The transport that calls this cannot wait for its own closing.
			defer m.due.Reset(0)
			if err := m.Config.Save(ctx, channel.Section(), settings.Values{channel.OwnerField: sender}); err != nil {
				return err
			}
			return store.UpdateEntry(m.links, channel.ID, func(link *setupState) { link.Owner = sender })
		},
	})
	if err != nil {
		slog.Warn("the chat's owner was not saved", "error", err)
	}
	return true
}

// unlink turns a channel off, and forgets its owner and its code.
func (m *Manager) unlink(id string) error {
	m.codesMu.Lock()
	defer m.codesMu.Unlock()
	delete(m.codes, id)
	return store.UpdateEntry(m.links, id, func(saved *setupState) { *saved = setupState{} })
}
