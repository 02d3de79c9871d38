// Package chat is the owner's own chat: the queue, threads, commands and prompts, written once for every channel.
// A Channel supplies only a Transport, and package manager the Backend.
package chat

import (
	"context"
	"errors"
	"time"

	"bridge/internal/gate"
	"bridge/internal/store"
)

// MaxFile bounds a file in either direction.
const MaxFile = 10 << 20

// ErrMaybeSent marks a send that may have gone out. It is never repeated.
var ErrMaybeSent = gate.Mark(errors.New("the message may or may not have been sent"), gate.ErrUnknown)

// Message is something that the owner wrote. A transport passes on nobody else's, and none of Bridge's own.
type Message struct {
	// Key is the same for every delivery of the message.
	Key string
	// Chat and ID are the channel's names for where the message is.
	Chat, ID string
	// Text has no trigger in it.
	Text string
	// Addressed is false for a note that is not meant for Bridge, unless it answers a prompt.
	Addressed bool
	// Pressed marks a Button's command.
	Pressed bool
	// Quoted is the id of the message that this one replies to.
	Quoted string
	File   *File
	Sent   time.Time
}

// File is an attachment. In a Message, its Data may be left for Transport.Fetch to get by Ref.
// In an Outgoing, Ref is the path that it was read from, if any.
type File struct {
	Name, Mime, Ref string
	Size            int64
	Data            []byte
}

// Outgoing is one message of Bridge's.
type Outgoing struct {
	// Text comes from Transport.Render. With a File it is the caption.
	Text    string
	File    *File
	Buttons []Button
	// NoRetry marks what is not worth a second attempt.
	NoRetry bool
}

// Button sends a command when it is pressed. A channel without buttons leaves them out.
type Button struct{ Label, Command string }

// Backend is the rest of Bridge, as one channel sees it.
type Backend struct {
	Agents
	Controls
	DB       *store.DB
	Sessions *Sessions
	Gate     *gate.Gate
	// Caller is who the chat's runs are.
	Caller *gate.Caller
	HasTab func(*gate.Caller) bool
	// NextChange returns a channel that closes when the waiting prompts may have changed.
	NextChange func() <-chan struct{}
}

// Agents runs and configures the harnesses.
type Agents interface {
	// Harness is the id of the one in use.
	Harness() string
	// Settings reads the settings afresh.
	Settings(ctx context.Context) (Settings, error)
	// Run plays a turn, confined. Calls of emit do not overlap.
	Run(ctx context.Context, turn Turn, emit func(Event)) Outcome
	// Options lists what a choice can be, and says what it is now.
	Options(ctx context.Context, choice Choice) (options []string, current string, err error)
	// Choose saves a value if a test prompt succeeds with it.
	Choose(ctx context.Context, choice Choice, value string) error
}

// Controls is the part of the owner API that a chat offers.
type Controls interface {
	Pause(ctx context.Context) error
	Resume(ctx context.Context) error
	Stop(ctx context.Context) error
}

// Settings are those of one turn.
type Settings struct {
	Harness, Workspace          string
	AnswerWithin, ProgressEvery time.Duration
}

// Choice is a setting that chat can change.
type Choice string

// The choices.
const (
	Harness Choice = "harness"
	Model   Choice = "model"
	Mode    Choice = "mode"
)

// Turn is one prompt for a harness.
type Turn struct {
	Settings
	Prompt, Session string
	// Attachment is the absolute path of a file that goes with the prompt, and Mime is its type.
	Attachment, Mime string
}

// Event is a step of a run: a line of progress, and perhaps the path of a file to deliver.
type Event struct{ Line, Artifact string }

// Outcome is how a turn ended. Session is empty if the harness cannot resume.
type Outcome struct {
	Answer, Failure, Session, Model string
	// SessionInDoubt marks a failure that a lost or damaged session would explain.
	SessionInDoubt bool
}
