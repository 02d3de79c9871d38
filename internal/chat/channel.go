package chat

import (
	"context"
	"slices"
	"time"

	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// SendPromptsKey is the setting that every channel has.
const SendPromptsKey = "sendPrompts"

// Channel describes a chat service. The commands, the Chat screen and the dashboard know of it only from this.
type Channel struct {
	// ID names what is stored, and is the channel's word on the command line.
	ID, Name string
	Open     func(Connection) (Transport, error)
	// Trigger is what the owner puts before a message to address Bridge. It may be empty.
	Trigger string
	// MaxMessage is the most UTF-16 units in one message, and EditWindow how long a sent one can be edited.
	MaxMessage int
	EditWindow time.Duration

	Fields []settings.Field
	// KeyField is the secret that set-up asks for, with the words KeyPrompt. The Chat screen also offers AddressField, if set.
	KeyField, KeyPrompt, AddressField string
	// RandomField, if set, is a secret that set-up makes, and OwnerField a setting that keeps the ids of the code's sender.
	RandomField, OwnerField string
	// OnIfPinned, if set, is a setting whose environment variable turns the channel on without set-up.
	OnIfPinned string
	Flags      []Flag

	// About introduces the channel, Warning (if any) comes before set-up, and IfSilent helps when the phone does not ring.
	About, Warning, IfSilent string
}

// Flag is an option of "bridge chat setup" that sets the field Key.
type Flag struct{ Name, Key, Usage string }

// Section is the channel's settings. Saving them does not turn it on.
func (c Channel) Section() settings.Section {
	return settings.Section{Kind: settings.Channel, ID: c.ID, Name: c.Name, Fields: append(slices.Clip(c.Fields), settings.Field{
		Key: SendPromptsKey, Title: "Send prompts to my chat", Default: false,
		Description: "Every waiting request reaches this chat too, with its picture or diff, and can be answered there.",
	})}
}

// Connection is what a transport is opened with. Opening uses no network.
type Connection struct {
	settings.Resolved
	DB *store.DB
	// Owner is who sent the set-up code, or empty.
	Owner string
	// Claim is offered each message that may hold the set-up code. If it does, its sender becomes the Owner.
	Claim func(text, sender string) bool
}

// Transport carries messages to and from the owner.
type Transport interface {
	// SetUp makes first contact, and adds what it learns to changes. If the owner must send a code, it says where to.
	SetUp(ctx context.Context, changes settings.Values) (codeTo string, err error)
	// TearDown undoes what SetUp did at the server.
	TearDown(ctx context.Context) error
	// Check tries each link between Bridge and the owner's phone. The server is the first, and knowing the owner the last.
	Check(ctx context.Context) []Check

	// Listen hands over each message until ctx ends, and acknowledges it only once receive has returned nil.
	Listen(ctx context.Context, receive func(Message) error)
	// Render puts Bridge's label on plain text, and keeps the channel from reading anything into that text.
	Render(harness, text string) string
	Send(ctx context.Context, message Outgoing) (id string, err error)
	Edit(ctx context.Context, id string, message Outgoing) error
	Fetch(ctx context.Context, message Message) ([]byte, error)
	// React and Typing may fail unnoticed.
	React(ctx context.Context, message Message)
	Typing(ctx context.Context, on bool)
}

// Check is the state of one link.
type Check struct {
	Link   string `json:"link"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Checked describes the state of a link. An error names its cause and the next step.
func Checked(link, works string, err error) Check {
	if err != nil {
		return Check{Link: link, Detail: gate.Legible(err.Error())}
	}
	return Check{Link: link, OK: true, Detail: gate.Legible(works)}
}
