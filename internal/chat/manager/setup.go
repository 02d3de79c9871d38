package manager

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/chat"
	"bridge/internal/chat/telegram"
	"bridge/internal/chat/whatsapp"
	"bridge/internal/config"
	"bridge/internal/gate"
	"bridge/internal/mask"
	"bridge/internal/owner"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// chatPatience bounds a check, which a person waits for.
const chatPatience = 8 * time.Second

func chatSection(id string) (settings.Section, error) {
	for _, section := range chatSections() {
		if strings.EqualFold(section.ID, id) {
			return section, nil
		}
	}
	return settings.Section{}, fmt.Errorf("there is no channel %.40q; choose telegram or whatsapp", id)
}

// Statuses tries each link of each channel that is on.
func (m *Manager) Statuses(ctx context.Context) []owner.ChatStatus {
	ctx, cancel := context.WithTimeout(ctx, chatPatience)
	defer cancel()
	sections := chatSections()
	statuses := make([]owner.ChatStatus, len(sections))
	var checking sync.WaitGroup
	for i, section := range sections {
		checking.Go(func() { statuses[i] = m.status(ctx, section) })
	}
	checking.Wait()
	return statuses
}

func (m *Manager) status(ctx context.Context, section settings.Section) owner.ChatStatus {
	status := owner.ChatStatus{Channel: section.ID, Name: section.Name, Checks: []chat.Check{}}
	status.Linking = m.codes.waits(section.ID)
	ch := m.current(section.ID)
	// A code may have been taken a moment ago.
	if ch != nil && !status.Linking && !ch.linked() {
		m.refresh()
		ch = m.current(section.ID)
	}
	if ch == nil {
		return status
	}
	if status.On, status.SendPrompts = true, ch.sendPrompts; ch.fault != nil {
		status.Checks = append(status.Checks, chat.Checked("Settings", "", ch.fault))
	} else {
		status.Checks = ch.transport.Check(ctx)
	}
	return status
}

// SetUp saves a channel's settings and turns it on, if widen allows it.
func (m *Manager) SetUp(ctx context.Context, setup owner.ChatSetup, widen func(context.Context, gate.Widening, gate.Question) error) (link owner.ChatLink, err error) {
	section, err := chatSection(setup.Channel)
	if err != nil {
		return link, err
	}
	details := []gate.Detail{{Label: "That chat can", Value: "run your coding agents, answer requests, and pause or resume Bridge"}}
	for _, field := range section.Fields {
		if value := agent.Config(setup.Settings).String(field.Key); value != "" && field.Secret {
			details = append(details, gate.Detail{Label: field.Title, Value: mask.Hidden})
		} else if _, given := setup.Settings[field.Key]; given {
			details = append(details, gate.Detail{Label: field.Title, Value: cmp.Or(value, "(the default)")})
		}
	}
	command := gate.Widening{Action: "chat-setup", Target: section.ID, Summary: "Set up " + section.Name + " as your own chat with Bridge"}
	command.Run = func(ctx context.Context) (err error) {
		link, err = m.setUp(ctx, section, setup.Settings)
		return err
	}
	err = widen(ctx, command, gate.Question{Details: details})
	return link, err
}

func (m *Manager) setUp(ctx context.Context, section settings.Section, given agent.Config) (owner.ChatLink, error) {
	changes, err := section.Check(given)
	link, unread := m.link(section)
	if err = cmp.Or(err, unread); err != nil {
		return owner.ChatLink{}, err
	}
	settings, err := m.Config.Preview(ctx, section, changes)
	if section.ID == config.WhatsAppID && settings.Secrets["webhookSecret"] == "" {
		settings.Secrets["webhookSecret"] = rand.Text()
		changes["webhookSecret"] = settings.Secrets["webhookSecret"]
	}
	// A first attempt keeps what was typed for the next. A channel that is on keeps what works until the new settings do.
	if err == nil && !link.On {
		err = m.Config.Save(ctx, section, changes)
	}
	var to string
	if err == nil {
		to, err = m.introduce(ctx, section, &channel{settings: settings, link: link}, changes)
	}
	if err == nil {
		err = m.Config.Save(ctx, section, changes)
	}
	if err == nil {
		err = m.changeLink(section.ID, func(link *chatLink) { link.On = true })
	}
	if m.refresh(); err != nil {
		return owner.ChatLink{}, err
	}
	made := owner.ChatLink{To: to, Agent: m.settleAgent(ctx)}
	if to != "" {
		made.Code = m.codes.issue(section.ID)
	}
	return made, nil
}

// introduce makes first contact, and says where the owner is to send a code, if one is needed. It adds what it learns to changes.
func (m *Manager) introduce(ctx context.Context, section settings.Section, trial *channel, changes agent.Config) (to string, err error) {
	transport, err := m.transport(section, trial)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, chatPatience)
	defer cancel()
	switch transport := transport.(type) {
	case *telegram.Transport:
		if to, err = transport.Name(ctx); err == nil && !transport.Linked() {
			return "@" + to + " on Telegram", nil
		}
	case *whatsapp.Transport:
		var phone string
		if phone, err = transport.Register(ctx); err == nil && !transport.Linked() && trial.settings.Pinned["selfIds"] == "" {
			changes["selfIds"] = cmp.Or(trial.settings.Values.String("selfIds"), phone)
			return `yourself on WhatsApp ("Message yourself"), and to nobody else`, nil
		}
	}
	return "", err
}

// Test sends the owner a test message.
func (m *Manager) Test(ctx context.Context, id string) error {
	section, err := chatSection(id)
	if err != nil {
		return err
	}
	ch := m.current(section.ID)
	if ch == nil {
		return fmt.Errorf(`%s is off; run "bridge chat setup %s"`, section.Name, section.ID)
	} else if ch.fault != nil {
		return ch.fault
	}
	ctx, cancel := context.WithTimeout(ctx, chatPatience)
	defer cancel()
	return ch.conversation.Test(ctx)
}

// TurnOff disconnects a channel, and forgets its keys and its owner.
func (m *Manager) TurnOff(ctx context.Context, id string, from gate.CallerInfo) error {
	section, err := chatSection(id)
	if err != nil {
		return err
	}
	if variable := section.Pinned()["apiKey"]; variable != "" {
		return fmt.Errorf("%s keeps %s on; unset it and restart Bridge", variable, section.Name)
	}
	m.codes.withdraw(section.ID)
	err = m.changeLink(section.ID, func(link *chatLink) { *link = chatLink{} })
	m.refresh()
	m.Gate.Note(from, "chat-off", section.ID, "Turn "+section.Name+" off")
	if err := errors.Join(err, chat.Forget(m.DB, section.ID)); err != nil {
		return err
	}
	return m.forget(ctx, section)
}

// forget takes back all that set-up gave a channel, but for its addresses.
func (m *Manager) forget(ctx context.Context, section settings.Section) error {
	settings, err := m.Config.Resolve(ctx, section)
	// The key is the only means of removing the webhook, so it stays until it can be read.
	if errors.Is(err, store.ErrKeyringLocked) {
		return fmt.Errorf("%s is off, but its key is still saved: %w, then do this again", section.Name, err)
	}
	var left error
	// Settings that make no transport have registered nothing.
	if transport, err := m.transport(section, &channel{settings: settings}); err == nil && section.ID == config.WhatsAppID {
		ctx, cancel := context.WithTimeout(ctx, chatPatience)
		defer cancel()
		left = transport.(*whatsapp.Transport).Unregister(ctx)
	}
	blanks := agent.Config{}
	for _, field := range section.Fields {
		if key := field.Key; (field.Secret || key == "selfIds" || key == "sendPrompts") && settings.Pinned[key] == "" {
			blanks[key] = nil
		}
	}
	if err := m.Config.Save(ctx, section, blanks); err != nil {
		return fmt.Errorf("%s is off, but its key is still saved: %w", section.Name, err)
	}
	if left != nil {
		return fmt.Errorf("%s is off and its key is forgotten, but %w", section.Name, left)
	}
	return nil
}
