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
	"bridge/internal/store"
)

// chatPatience bounds a check, which a person waits for.
const chatPatience = 8 * time.Second

func chatManifest(id string) (agent.Manifest, error) {
	for _, manifest := range chatManifests() {
		if strings.EqualFold(manifest.ID, id) {
			return manifest, nil
		}
	}
	return agent.Manifest{}, fmt.Errorf("there is no channel %.40q; choose telegram or whatsapp", id)
}

// Statuses tries each link of each channel that is on.
func (m *Manager) Statuses(ctx context.Context) []owner.ChatStatus {
	ctx, cancel := context.WithTimeout(ctx, chatPatience)
	defer cancel()
	manifests := chatManifests()
	statuses := make([]owner.ChatStatus, len(manifests))
	var checking sync.WaitGroup
	for i, manifest := range manifests {
		checking.Go(func() { statuses[i] = m.status(ctx, manifest) })
	}
	checking.Wait()
	return statuses
}

func (m *Manager) status(ctx context.Context, manifest agent.Manifest) owner.ChatStatus {
	status := owner.ChatStatus{Channel: manifest.ID, Name: manifest.Name, Checks: []chat.Check{}}
	status.Linking = m.codes.waits(manifest.ID)
	ch := m.current(manifest.ID)
	// A code may have been taken a moment ago.
	if ch != nil && !status.Linking && !ch.linked() {
		m.refresh()
		ch = m.current(manifest.ID)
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
	manifest, err := chatManifest(setup.Channel)
	if err != nil {
		return link, err
	}
	details := []gate.Detail{{Label: "That chat can", Value: "run your coding agents, answer requests, and pause or resume Bridge"}}
	for _, key := range manifest.Config.PropertyOrder {
		if value, property := agent.Config(setup.Settings).String(key), manifest.Config.Properties[key]; value != "" && property.Format == agent.SecretFormat {
			details = append(details, gate.Detail{Label: property.Title, Value: mask.Hidden})
		} else if _, given := setup.Settings[key]; given {
			details = append(details, gate.Detail{Label: property.Title, Value: cmp.Or(value, "(the default)")})
		}
	}
	command := gate.Widening{Action: "chat-setup", Target: manifest.ID, Summary: "Set up " + manifest.Name + " as your own chat with Bridge"}
	command.Run = func(ctx context.Context) (err error) {
		link, err = m.setUp(ctx, manifest, setup.Settings)
		return err
	}
	err = widen(ctx, command, gate.Question{Details: details})
	return link, err
}

func (m *Manager) setUp(ctx context.Context, manifest agent.Manifest, given agent.Config) (owner.ChatLink, error) {
	changes, err := config.Check(manifest, given)
	link, unread := m.link(manifest)
	if err = cmp.Or(err, unread); err != nil {
		return owner.ChatLink{}, err
	}
	settings, err := m.Config.Preview(ctx, manifest, changes)
	if manifest.ID == config.WhatsAppID && settings.Secrets["webhookSecret"] == "" {
		settings.Secrets["webhookSecret"] = rand.Text()
		changes["webhookSecret"] = settings.Secrets["webhookSecret"]
	}
	// A first attempt keeps what was typed for the next. A channel that is on keeps what works until the new settings do.
	if err == nil && !link.On {
		err = m.Config.Save(ctx, manifest, changes)
	}
	var to string
	if err == nil {
		to, err = m.introduce(ctx, manifest, &channel{settings: settings, link: link}, changes)
	}
	if err == nil {
		err = m.Config.Save(ctx, manifest, changes)
	}
	if err == nil {
		err = m.changeLink(manifest.ID, func(link *chatLink) { link.On = true })
	}
	if m.refresh(); err != nil {
		return owner.ChatLink{}, err
	}
	made := owner.ChatLink{To: to, Agent: m.settleAgent(ctx)}
	if to != "" {
		made.Code = m.codes.issue(manifest.ID)
	}
	return made, nil
}

// introduce makes first contact, and says where the owner is to send a code, if one is needed. It adds what it learns to changes.
func (m *Manager) introduce(ctx context.Context, manifest agent.Manifest, trial *channel, changes agent.Config) (to string, err error) {
	transport, err := m.transport(manifest, trial)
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
	manifest, err := chatManifest(id)
	if err != nil {
		return err
	}
	ch := m.current(manifest.ID)
	if ch == nil {
		return fmt.Errorf(`%s is off; run "bridge chat setup %s"`, manifest.Name, manifest.ID)
	} else if ch.fault != nil {
		return ch.fault
	}
	ctx, cancel := context.WithTimeout(ctx, chatPatience)
	defer cancel()
	return ch.conversation.Test(ctx)
}

// TurnOff disconnects a channel, and forgets its keys and its owner.
func (m *Manager) TurnOff(ctx context.Context, id string, from gate.CallerInfo) error {
	manifest, err := chatManifest(id)
	if err != nil {
		return err
	}
	if variable := config.Pinned(manifest)["apiKey"]; variable != "" {
		return fmt.Errorf("%s keeps %s on; unset it and restart Bridge", variable, manifest.Name)
	}
	m.codes.withdraw(manifest.ID)
	err = m.changeLink(manifest.ID, func(link *chatLink) { *link = chatLink{} })
	m.refresh()
	m.Gate.Note(from, "chat-off", manifest.ID, "Turn "+manifest.Name+" off")
	if err := errors.Join(err, chat.Forget(m.DB, manifest.ID)); err != nil {
		return err
	}
	return m.forget(ctx, manifest)
}

// forget takes back all that set-up gave a channel, but for its addresses.
func (m *Manager) forget(ctx context.Context, manifest agent.Manifest) error {
	settings, err := m.Config.Resolve(ctx, manifest)
	// The key is the only means of removing the webhook, so it stays until it can be read.
	if errors.Is(err, store.ErrKeyringLocked) {
		return fmt.Errorf("%s is off, but its key is still saved: %w, then do this again", manifest.Name, err)
	}
	var left error
	// Settings that make no transport have registered nothing.
	if transport, err := m.transport(manifest, &channel{settings: settings}); err == nil && manifest.ID == config.WhatsAppID {
		ctx, cancel := context.WithTimeout(ctx, chatPatience)
		defer cancel()
		left = transport.(*whatsapp.Transport).Unregister(ctx)
	}
	blanks := agent.Config{}
	for key, property := range manifest.Properties() {
		if (property.Format == agent.SecretFormat || key == "selfIds" || key == "sendPrompts") && settings.Pinned[key] == "" {
			blanks[key] = nil
		}
	}
	if err := m.Config.Save(ctx, manifest, blanks); err != nil {
		return fmt.Errorf("%s is off, but its key is still saved: %w", manifest.Name, err)
	}
	if left != nil {
		return fmt.Errorf("%s is off and its key is forgotten, but %w", manifest.Name, left)
	}
	return nil
}
