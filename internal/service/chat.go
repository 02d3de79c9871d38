package service

import (
	"context"
	"log/slog"
	"net"
	"reflect"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/chat"
	"bridge/internal/chat/telegram"
	"bridge/internal/chat/whatsapp"
	"bridge/internal/config"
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

// chats keeps each channel open while it is on, with its current settings.
type chats struct {
	*Service
	links    *store.Document[map[string]chatLink]
	sessions chat.Sessions
	codes    linkCodes

	mu       sync.Mutex
	channels map[string]*channel
}

// channel is one that is on. If it has a fault, it has no conversation.
type channel struct {
	settings     config.Settings
	link         chatLink
	fault        error
	transport    chat.Transport
	conversation *chat.Conversation
	sendPrompts  bool
	close        func()
}

func (ch *channel) linked() bool { return ch.fault == nil && ch.transport.Linked() }

func chatManifests() []agent.Manifest { return []agent.Manifest{config.Telegram(), config.WhatsApp()} }

func (s *Service) startChats(dormant bool) {
	s.chats = &chats{
		Service: s, links: store.NewDocument[map[string]chatLink](s.db, "chat links", ""),
		sessions: chat.OpenSessions(s.db), codes: linkCodes{byChannel: map[string]linkCode{}}, channels: map[string]*channel{},
	}
	if dormant {
		return
	}
	// The first pass is done before the socket answers, so that a service that is up has its channels up.
	changed, faulty := s.reconfigured.wait(), s.chats.refresh()
	s.connections.Go(func() {
		for s.ctx.Err() == nil {
			var retry <-chan time.Time
			if faulty {
				retry = time.After(chatRetry)
			}
			select {
			case <-changed:
			case <-retry:
			case <-s.ctx.Done():
			}
			changed, faulty = s.reconfigured.wait(), s.chats.refresh()
		}
	})
}

func (c *chats) link(manifest agent.Manifest) (chatLink, error) {
	links, err := c.links.Read()
	link := links[manifest.ID]
	link.On = link.On || config.Pinned(manifest)["apiKey"] != ""
	return link, err
}

func (c *chats) changeLink(id string, change func(*chatLink)) error {
	defer c.reconfigured.raise()
	return c.links.Update(func(links *map[string]chatLink) {
		if *links == nil {
			*links = map[string]chatLink{}
		}
		link := (*links)[id]
		change(&link)
		(*links)[id] = link
	})
}

// refresh opens, closes or renews each channel as its settings now say. It reports whether any has a fault.
func (c *chats) refresh() (faulty bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, manifest := range chatManifests() {
		old, wanted := c.channels[manifest.ID], c.wanted(manifest)
		if old != nil && wanted != nil && old.fault == nil && old.link == wanted.link && reflect.DeepEqual(old.settings, wanted.settings) {
			old.sendPrompts = wanted.sendPrompts
			old.conversation.SendPrompts(wanted.sendPrompts)
			continue
		}
		if old != nil && old.fault == nil {
			old.close()
		}
		if delete(c.channels, manifest.ID); wanted == nil {
			continue
		}
		if c.channels[manifest.ID] = wanted; wanted.fault == nil {
			wanted.fault = c.open(manifest, wanted)
		}
		if faulty = faulty || wanted.fault != nil; wanted.fault != nil && (old == nil || old.fault == nil) {
			slog.Warn(manifest.Name+" is on, but cannot start", "reason", wanted.fault)
		}
	}
	return faulty
}

// wanted is the channel as it should be, not yet opened, or nil if it is off.
func (c *chats) wanted(manifest agent.Manifest) *channel {
	link, err := c.link(manifest)
	if !link.On || c.ctx.Err() != nil {
		return nil
	}
	wanted := &channel{link: link, fault: err}
	if err == nil {
		wanted.settings, wanted.fault = c.config.Resolve(c.ctx, manifest)
	}
	// This setting alone can change under a running conversation.
	wanted.sendPrompts = wanted.settings.Values.Bool("sendPrompts")
	delete(wanted.settings.Values, "sendPrompts")
	return wanted
}

func (c *chats) open(manifest agent.Manifest, ch *channel) (err error) {
	if ch.transport, err = c.transport(manifest, ch); err != nil {
		return err
	}
	backend := c.chatBackend(manifest.Name)
	ch.conversation = chat.New(manifest.ID, ch.transport, backend, c.db, c.sessions)
	ch.conversation.SendPrompts(ch.sendPrompts)
	ctx, stop := context.WithCancel(c.ctx)
	c.gate.ShowPictures(ctx)
	var serving sync.WaitGroup
	serving.Go(func() { ch.conversation.Serve(ctx) })
	ch.close = func() {
		stop()
		serving.Wait()
		backend.session.Close()
	}
	return nil
}

func (c *chats) transport(manifest agent.Manifest, ch *channel) (chat.Transport, error) {
	values, secrets := ch.settings.Values, ch.settings.Secrets
	claim := func(text, owner string) bool { return c.claim(manifest, text, owner) }
	if manifest.ID == config.TelegramID {
		return telegram.New(telegram.Options{APIURL: values.String("apiUrl"), Token: secrets["token"], Owner: ch.link.Owner}, claim)
	}
	return whatsapp.New(whatsapp.Options{
		BaseURL: values.String("baseUrl"), APIKey: secrets["apiKey"], Secret: secrets["webhookSecret"],
		SelfIDs: values.String("selfIds"), Proven: ch.link.Owner != "" && ch.link.Owner == values.String("selfIds"),
		Session: values.String("sessionId"), Timeout: milliseconds(values, "timeoutMs"),
		Address: net.JoinHostPort(values.String("host"), values.String("port")), WebhookURL: values.String("webhookUrl"),
	}, c.db, claim)
}

// current returns a copy of a channel that is on, or nil.
func (c *chats) current(id string) *channel {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ch := c.channels[id]; ch != nil {
		return new(*ch)
	}
	return nil
}

func milliseconds(values agent.Config, key string) time.Duration {
	count, _ := values[key].(float64)
	return time.Duration(count) * time.Millisecond
}
