// Package chattest is a chat channel that lives in memory, for tests.
package chattest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"bridge/internal/chat"
	"bridge/internal/settings"
)

// Key is the only key that the server takes.
const Key = "made-up-key"

// Server is the far end of the channel.
type Server struct {
	inbound chan inbound

	mu       sync.Mutex
	state    State
	received int
}

// State is what the server has seen.
type State struct {
	// Sent holds Bridge's messages as they read now.
	Sent []chat.Outgoing
	// Loft is the setting that set-up registered, until it is torn down.
	Loft string
	// Listens counts the times that a transport began to listen.
	Listens int
}

type inbound struct {
	sender  string
	message chat.Message
	handled chan error
}

// New returns a server, and the description of a channel that reaches it.
func New() (*Server, chat.Channel) {
	s := &Server{inbound: make(chan inbound)}
	return s, chat.Channel{
		ID: "pigeon", Name: "Pigeon", Trigger: "coo ", MaxMessage: 500, EditWindow: time.Hour,
		Open: func(connection chat.Connection) (chat.Transport, error) { return transport{s, connection}, nil },
		Fields: []settings.Field{
			{Key: "ring", Title: "Leg ring", Secret: true},
			{Key: "loft", Title: "Loft", Default: "north"},
		},
		KeyField: "ring", KeyPrompt: "The ring's number", AddressField: "loft",
		Flags: []chat.Flag{{Name: "loft", Key: "loft", Usage: "where the birds live"}},
		About: "Birds carry your messages.", Warning: "Hawks may read them.", IfSilent: "Open a window.",
	}
}

// State returns a copy.
func (s *Server) State() (state State) {
	s.change(func(now *State) { state = State{slices.Clone(now.Sent), now.Loft, now.Listens} })
	return state
}

func (s *Server) change(change func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
}

// Write delivers a message, and returns once Bridge has taken it.
func (s *Server) Write(sender, text string) error {
	in := inbound{sender, chat.Message{Text: text, Addressed: true, Sent: time.Now()}, make(chan error)}
	s.change(func(*State) { s.received++; in.message.Key = strconv.Itoa(s.received) })
	select {
	case s.inbound <- in:
		return <-in.handled
	case <-time.After(time.Minute):
		return errors.New("nothing listens")
	}
}

type transport struct {
	*Server
	chat.Connection
}

func (t transport) SetUp(context.Context, settings.Values) (codeTo string, err error) {
	if t.Secrets["ring"] != Key {
		return "", errors.New("no bird wears that ring")
	}
	t.change(func(s *State) { s.Loft = t.Values.String("loft") })
	if t.Owner == "" {
		codeTo = "the loft"
	}
	return codeTo, nil
}

func (t transport) TearDown(context.Context) error {
	t.change(func(s *State) { s.Loft = "" })
	return nil
}

func (t transport) Check(context.Context) []chat.Check {
	return []chat.Check{{Link: "Loft", OK: true}, {Link: "Keeper", OK: t.Owner != ""}}
}

func (t transport) Listen(ctx context.Context, receive func(chat.Message) error) {
	t.change(func(s *State) { s.Listens++ })
	for {
		select {
		case <-ctx.Done():
			return
		case in := <-t.inbound:
			var err error
			if in.sender == t.Owner {
				err = receive(in.message)
			} else if t.Owner == "" {
				t.Claim(in.message.Text, in.sender)
			}
			in.handled <- err
		}
	}
}

func (transport) Render(_, text string) string { return "> " + text }

func (t transport) Send(_ context.Context, message chat.Outgoing) (id string, err error) {
	t.change(func(s *State) { id, s.Sent = fmt.Sprint(len(s.Sent)), append(s.Sent, message) })
	return id, nil
}

func (t transport) Edit(_ context.Context, id string, message chat.Outgoing) error {
	at, err := strconv.Atoi(id)
	t.change(func(s *State) { s.Sent[at] = message })
	return err
}

func (transport) Fetch(context.Context, chat.Message) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
func (transport) React(context.Context, chat.Message) {}
func (transport) Typing(context.Context, bool)        {}
