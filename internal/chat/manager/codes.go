package manager

import (
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/config"
	"bridge/internal/settings"
	"bridge/internal/timing"
)

const (
	linkCodeLength = 10
	linkCodeLife   = 10 * time.Minute
)

// linkCodes holds each channel's one-time code.
type linkCodes struct {
	mu        sync.Mutex
	byChannel map[string]linkCode
}

type linkCode struct {
	text    string
	expires time.Time
}

// issue keeps a code that still waits, since the owner may be typing it.
func (l *linkCodes) issue(channel string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	code := l.byChannel[channel]
	if !code.live() {
		code.text = rand.Text()[:linkCodeLength]
	}
	l.byChannel[channel] = linkCode{code.text, time.Now().Add(linkCodeLife)}
	return code.text
}

func (l *linkCodes) withdraw(channel string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byChannel, channel)
}

func (l *linkCodes) waits(channel string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byChannel[channel].live()
}

func (c linkCode) live() bool { return c.text != "" && !timing.Passed(c.expires) }

// claim makes the sender of the code the channel's owner. They are saved before the code is seen to be gone.
func (m *Manager) claim(section settings.Section, text, identity string) bool {
	m.codes.mu.Lock()
	defer m.codes.mu.Unlock()
	if code := m.codes.byChannel[section.ID]; !code.live() || !strings.Contains(strings.ToUpper(text), code.text) {
		return false
	}
	delete(m.codes.byChannel, section.ID)
	var err error
	if section.ID == config.WhatsAppID {
		err = m.Config.Save(m.ctx, section, agent.Config{"selfIds": identity})
	}
	if err == nil {
		err = m.changeLink(section.ID, func(link *chatLink) { link.Owner = identity })
	}
	if err != nil {
		slog.Warn("the chat's owner was not saved", "error", err)
	} else {
		m.Gate.Note(ownerIn(section.Name), "chat-link", section.ID, "Link the sender of the set-up code as the owner on "+section.Name)
	}
	return true
}
