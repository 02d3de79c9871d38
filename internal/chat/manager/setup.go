package manager

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"bridge/internal/chat"
	"bridge/internal/chat/channels"
	"bridge/internal/gate"
	"bridge/internal/mask"
	"bridge/internal/owner"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// checkTimeout bounds a request to a channel's server that a person waits for.
const checkTimeout = 8 * time.Second

// Statuses tries each link of each channel that is on.
func (m *Manager) Statuses(ctx context.Context) []owner.ChatStatus {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	statuses := make([]owner.ChatStatus, len(channels.All))
	var checking sync.WaitGroup
	for i, channel := range channels.All {
		checking.Go(func() { statuses[i] = m.status(ctx, channel) })
	}
	checking.Wait()
	return statuses
}

func (m *Manager) status(ctx context.Context, channel chat.Channel) owner.ChatStatus {
	status := owner.ChatStatus{Channel: channel.ID, Name: channel.Name, Linking: m.awaitsCode(channel.ID), Checks: []chat.Check{}}
	ch := m.current(channel.ID)
	// The code may have been taken, or the fault fixed, a moment ago.
	if link, _ := m.link(channel); ch != nil && (ch.link != link || ch.fault != nil) {
		m.refresh()
		ch = m.current(channel.ID)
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
func (m *Manager) SetUp(ctx context.Context, setup owner.ChatSetup, widen func(context.Context, gate.Widening, gate.Question) error) (made owner.ChatSetupResult, err error) {
	channel, err := channels.Find(setup.Channel)
	if err != nil {
		return made, err
	}
	details := []gate.Detail{{Label: "That chat can", Value: "run your coding agents, answer requests, and pause or resume Bridge"}}
	for _, field := range channel.Section().Fields {
		if value, given := setup.Settings[field.Key]; field.Secret && settings.Text(value) != "" {
			details = append(details, gate.Detail{Label: field.Title, Value: mask.Hidden})
		} else if given {
			details = append(details, gate.Detail{Label: field.Title, Value: cmp.Or(settings.Text(value), "(the default)")})
		}
	}
	command := gate.Widening{Action: "chat-setup", Target: channel.ID, Summary: "Set up " + channel.Name + " as your own chat with Bridge"}
	command.Run = func(ctx context.Context) (err error) {
		made.To, err = m.turnOn(ctx, channel, setup.Settings)
		if m.refresh(); err != nil {
			return err
		}
		if made.Agent = m.describeAgent(ctx); made.To != "" {
			made.Code = m.issueCode(channel.ID)
		}
		return nil
	}
	err = widen(ctx, command, gate.Question{Details: details})
	return made, err
}

// turnOn tries the given settings against the channel's server, and keeps them if they work.
func (m *Manager) turnOn(ctx context.Context, channel chat.Channel, given settings.Values) (codeTo string, err error) {
	section := channel.Section()
	changes, err := section.Check(given)
	current, unread := m.link(channel)
	if err = cmp.Or(err, unread); err != nil {
		return "", err
	}
	resolved, err := m.Config.Preview(ctx, section, changes)
	if key := channel.RandomField; key != "" && resolved.Secrets[key] == "" {
		resolved.Secrets[key] = rand.Text()
		changes[key] = resolved.Secrets[key]
	}
	// A first attempt keeps what was typed for the next. A channel that is on keeps what works until the new settings do.
	if err == nil && !current.On {
		err = m.Config.Save(ctx, section, changes)
	}
	if err != nil {
		return "", err
	}
	transport, err := m.transport(channel, resolved, current.Owner)
	if err != nil {
		return "", err
	}
	contact, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if codeTo, err = transport.SetUp(contact, changes); err != nil {
		return "", err
	}
	if err := m.Config.Save(ctx, section, changes); err != nil {
		return "", err
	}
	return codeTo, store.UpdateEntry(m.links, channel.ID, func(link *setupState) { link.On = true })
}

// Test sends the owner a test message.
func (m *Manager) Test(ctx context.Context, id string, from gate.CallerInfo) error {
	channel, err := channels.Find(id)
	if err != nil {
		return err
	}
	ch := m.current(channel.ID)
	if ch == nil {
		return fmt.Errorf(`%s is off; run "bridge chat setup %s"`, channel.Name, channel.ID)
	} else if ch.fault != nil {
		return ch.fault
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return m.Gate.Widen(ctx, gate.Widening{From: from, Action: "chat-test", Target: channel.ID, Summary: "Send a test message to " + channel.Name, Run: ch.conversation.Test})
}

// TurnOff disconnects a channel, and forgets its keys and its owner.
func (m *Manager) TurnOff(ctx context.Context, id string, from gate.CallerInfo) error {
	channel, err := channels.Find(id)
	if err != nil {
		return err
	}
	if variable := channel.Section().Pinned()[channel.OnIfPinned]; variable != "" {
		return fmt.Errorf("%s keeps %s on; unset it and restart Bridge", variable, channel.Name)
	}
	err = m.unlink(channel.ID)
	m.refresh()
	m.Gate.Note(from, "chat-off", channel.ID, "Turn "+channel.Name+" off")
	if err := errors.Join(err, chat.Forget(m.DB, channel.ID)); err != nil {
		return err
	}
	return m.forget(ctx, channel)
}

// forget takes back all that set-up gave a channel, but for its addresses.
func (m *Manager) forget(ctx context.Context, channel chat.Channel) error {
	section := channel.Section()
	resolved, err := m.Config.Resolve(ctx, section)
	// TearDown needs the key, so it stays until it can be read.
	if errors.Is(err, store.ErrKeyringLocked) {
		return fmt.Errorf("%s is off, but its key is still saved: %w, then do this again", channel.Name, err)
	}
	var left error
	// Settings that make no transport have set nothing up.
	if transport, err := m.transport(channel, resolved, ""); err == nil {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		left = transport.TearDown(ctx)
	}
	blanks := settings.Values{}
	for _, field := range section.Fields {
		if key := field.Key; (field.Secret || key == channel.OwnerField || key == chat.SendPromptsKey) && resolved.Pinned[key] == "" {
			blanks[key] = nil
		}
	}
	if err := m.Config.Save(ctx, section, blanks); err != nil {
		return fmt.Errorf("%s is off, but its key is still saved: %w", channel.Name, err)
	}
	if left != nil {
		return fmt.Errorf("%s is off and its key is forgotten, but %w", channel.Name, left)
	}
	return nil
}
