// Package chat is the owner's own chat: the queue, threads, commands and prompts, written once for every channel.
// A channel is only a Transport, and the service supplies the Backend.
package chat

import (
	"context"
	"errors"
	"time"

	"bridge/internal/gate"
)

// MaxFile bounds a file in either direction.
const MaxFile = 10 << 20

// ErrMaybeSent marks a send that may have gone out. It is never repeated.
var ErrMaybeSent = errors.New("the message may or may not have been sent")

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
	// Fleeting marks what is not worth a second attempt.
	Fleeting bool
}

// Button sends a command when it is pressed. A channel without buttons leaves them out.
type Button struct{ Label, Command string }

// Transport carries messages to and from the owner.
type Transport interface {
	// Listen hands over each message until ctx ends, and acknowledges it only once receive has returned nil.
	Listen(ctx context.Context, receive func(Message) error)
	// Trigger is what the owner puts before a message to address Bridge. It may be empty.
	Trigger() string
	// Render puts Bridge's label on plain text, and keeps the channel from reading anything into that text.
	Render(harness, text string) string
	Send(ctx context.Context, message Outgoing) (id string, err error)
	Edit(ctx context.Context, id string, message Outgoing) error
	Fetch(ctx context.Context, message Message) ([]byte, error)
	// React and Typing are courtesies, which may fail unnoticed.
	React(ctx context.Context, message Message)
	Typing(ctx context.Context, on bool)
	// Linked reports whether the channel knows its owner well enough to need no code.
	Linked() bool
	// Ping makes one round trip.
	Ping(ctx context.Context) error
	// Check tries each link between Bridge and the owner's phone, in order.
	Check(ctx context.Context) []Check
}

// Check is the state of one link.
type Check struct {
	Link   string `json:"link"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Checked words the state of a link. An error names its cause and the next step.
func Checked(link, works string, err error) Check {
	if err != nil {
		return Check{Link: link, Detail: gate.Legible(err.Error())}
	}
	return Check{Link: link, OK: true, Detail: gate.Legible(works)}
}

// Backend is the rest of Bridge, as one channel sees it.
type Backend interface {
	Agents
	Controls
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

// Controls is the chat as an owner surface.
type Controls interface {
	// Prompts returns what waits, and a channel that closes when that may have changed.
	Prompts() ([]gate.Prompt, <-chan struct{})
	// Owns reports whether a prompt comes from this chat's own run.
	Owns(prompt gate.Prompt) bool
	Answer(id string, answer gate.Answer) error
	// Verdict says how a prompt was answered, and is empty if it was not.
	Verdict(id string) string
	// Confirm raises a prompt of this chat's own, and fails unless the owner allows it.
	Confirm(ctx context.Context, summary string, details ...gate.Detail) error
	Screenshot(ctx context.Context) (*gate.Image, error)
	Paused() bool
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
