// Package protocol declares all that the service and the extension say to each other.
// The extension's protocol.gen.ts is generated from it.
//
// A field with no name in its tag is only decoded here, and the extension spells it in camel case.
// A pointer, or a field with omitempty, is optional.
package protocol

//go:generate go test -run TestGeneratedTypeScript -update

import (
	"context"
	"encoding/json"
	"reflect"

	"bridge/internal/browser/driver"
)

// None stands for no arguments, no reply or no event body.
type None struct{}

// Effect says whether an operation acts on a site. The extension runs such an operation at most once.
type Effect bool

const (
	noEffect  Effect = false
	hasEffect Effect = true
)

// Declaration describes an operation or an event to the generator. An event has only a Reply.
type Declaration struct {
	Name        string
	Effect      Effect
	Args, Reply reflect.Type
}

// Declared lists the declarations by the name of their table in TypeScript.
var Declared = map[string][]Declaration{}

func declare[Args, Reply any](table, name string, effect Effect) string {
	Declared[table] = append(Declared[table], Declaration{name, effect, reflect.TypeFor[Args](), reflect.TypeFor[Reply]()})
	return name
}

// orNil keeps a None from being encoded or decoded.
func orNil(value any) any {
	switch value.(type) {
	case None, *None:
		return nil
	}
	return value
}

// PageOp is an operation of the page script.
type PageOp[Args, Reply any] string

func pageOp[Args, Reply any](name string, effect Effect) PageOp[Args, Reply] {
	return PageOp[Args, Reply](declare[Args, Reply]("PageOps", name, effect))
}

// Call runs the operation in a frame.
func (op PageOp[Args, Reply]) Call(ctx context.Context, tab driver.Tab, frame int, args Args) (reply Reply, err error) {
	err = op.Update(ctx, tab, frame, args, &reply)
	return reply, err
}

// Update is Call that decodes over an earlier reply, which keeps whatever the new one leaves out.
func (op PageOp[Args, Reply]) Update(ctx context.Context, tab driver.Tab, frame int, args Args, reply *Reply) error {
	return tab.Page(ctx, frame, string(op), orNil(args), orNil(reply))
}

// Caller carries commands: a driver.Tab those for a tab, and a connection those for its browser.
type Caller interface {
	Call(ctx context.Context, command string, args, reply any) error
}

// Command is a command of the extension's worker.
type Command[Args, Reply any] string

func tabCommand[Args, Reply any](name string, effect Effect) Command[Args, Reply] {
	return Command[Args, Reply](declare[Args, Reply]("TabCommands", name, effect))
}

func browserCommand[Args, Reply any](name string, effect Effect) Command[Args, Reply] {
	return Command[Args, Reply](declare[Args, Reply]("BrowserCommands", name, effect))
}

// Call runs the command.
func (c Command[Args, Reply]) Call(ctx context.Context, to Caller, args Args) (reply Reply, err error) {
	err = to.Call(ctx, string(c), orNil(args), orNil(&reply))
	return reply, err
}

// Event is something that the worker reports about a leased tab.
type Event[Body any] string

func event[Body any](name string) Event[Body] {
	return Event[Body](declare[None, Body]("Events", name, noEffect))
}

// Listen is driver.Tab.On with the event decoded. An event that does not fit Body is dropped.
func (e Event[Body]) Listen(ctx context.Context, tab driver.Tab, handle func(Body)) {
	tab.On(ctx, string(e), func(raw json.RawMessage) {
		var body Body
		if len(raw) == 0 || json.Unmarshal(raw, &body) == nil {
			handle(body)
		}
	})
}
