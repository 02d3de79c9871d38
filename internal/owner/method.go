// Package owner is what the owner can do with Bridge, from a window, the tray menu, a command, chat, the
// extension's popup or the dashboard. Each method is declared once, as a function that runs on any API.
package owner

import (
	"context"
	"encoding/json"
	"fmt"
)

// API is where a method runs: on a Surface in this process, or through a Conn or a Client.
// A method that widens access may wait for a confirmation, so a window must call it off its UI thread.
type API interface {
	// Invoke is called by the declared methods. Each value has its declared type, or is a json.RawMessage.
	Invoke(ctx context.Context, name string, input any, progress func(any)) (any, error)
}

// traits say how a method is treated on its way to its handler.
type traits int

const (
	// widens marks a method that can give callers more, or show what they must not see. No other gets past Surface.Widen.
	widens traits = 1 << iota
	// quick marks a method that waits for no person, so a Client gives up on a service that does not answer it.
	quick
	// latestOnly lets a slow reader skip progress reports.
	latestOnly
	// fromDatabase marks a method that a Client runs on the database itself while no service runs.
	fromDatabase
	// startsService marks a method for which a Client starts a service while none runs.
	startsService
	// needsHistory marks a method that has nothing to do in a state folder without a database, and so creates none.
	needsHistory
)

type method struct {
	traits
	handle func(ctx context.Context, s Surface, input any, progress func(any)) (any, error)
}

func (t traits) has(trait traits) bool { return t&trait != 0 }

// methods is the table, by name. A method takes a new name when its input changes, because after an update
// a command can meet the earlier service, which must refuse it rather than misread it.
var methods = map[string]method{}

type none = struct{}

// declare adds a method to the table, and returns the function that calls it.
// The declarers below it only leave out the parts that a method does not have.
func declare[In, Progress, Out any](
	name string, t traits, handle func(context.Context, Surface, In, func(Progress)) (Out, error),
) func(context.Context, API, In, func(Progress)) (Out, error) {
	methods[name] = method{t, func(ctx context.Context, s Surface, input any, progress func(any)) (any, error) {
		in, err := decode[In](input)
		if err != nil {
			return nil, errMalformed
		}
		return handle(ctx, s, in, func(report Progress) { progress(report) })
	}}
	return func(ctx context.Context, api API, in In, progress func(Progress)) (Out, error) {
		output, err := api.Invoke(ctx, name, in, func(value any) {
			if report, err := decode[Progress](value); err == nil && progress != nil {
				progress(report)
			}
		})
		out, malformed := decode[Out](output)
		if malformed != nil {
			err = fmt.Errorf(`the reply is malformed: %w; run "bridge doctor"`, malformed)
		}
		return out, err
	}
}

func decode[T any](value any) (T, error) {
	typed, _ := value.(T)
	if raw, _ := value.(json.RawMessage); len(raw) > 0 {
		err := json.Unmarshal(raw, &typed)
		return typed, err
	}
	return typed, nil
}

func request[In, Out any](name string, t traits, handle func(context.Context, Surface, In) (Out, error)) func(context.Context, API, In) (Out, error) {
	call := declare(name, t, func(ctx context.Context, s Surface, in In, _ func(none)) (Out, error) { return handle(ctx, s, in) })
	return func(ctx context.Context, api API, in In) (Out, error) { return call(ctx, api, in, nil) }
}

func stream[In, Progress any](name string, t traits, handle func(context.Context, Surface, In, func(Progress)) error) func(context.Context, API, In, func(Progress)) error {
	call := declare(name, t, func(ctx context.Context, s Surface, in In, progress func(Progress)) (none, error) {
		return none{}, handle(ctx, s, in, progress)
	})
	return func(ctx context.Context, api API, in In, progress func(Progress)) error {
		_, err := call(ctx, api, in, progress)
		return err
	}
}

// Query is a method without input.
type Query[Out any] func(context.Context, API) (Out, error)

func query[Out any](name string, t traits, handle func(context.Context, Surface) (Out, error)) Query[Out] {
	call := request(name, t, func(ctx context.Context, s Surface, _ none) (Out, error) { return handle(ctx, s) })
	return func(ctx context.Context, api API) (Out, error) { return call(ctx, api, none{}) }
}

// On binds the query to an API.
func (q Query[Out]) On(api API) func(context.Context) (Out, error) {
	return func(ctx context.Context) (Out, error) { return q(ctx, api) }
}

// Command is a method without output.
type Command[In any] func(context.Context, API, In) error

func command[In any](name string, t traits, handle func(context.Context, Surface, In) error) Command[In] {
	call := stream(name, t, func(ctx context.Context, s Surface, in In, _ func(none)) error { return handle(ctx, s, in) })
	return func(ctx context.Context, api API, in In) error { return call(ctx, api, in, nil) }
}

// With binds the command to its input.
func (c Command[In]) With(in In) Action {
	return func(ctx context.Context, api API) error { return c(ctx, api, in) }
}

// Action is a method with neither input nor output.
type Action func(context.Context, API) error

func action(name string, t traits, handle func(context.Context, Surface) error) Action {
	return command(name, t, func(ctx context.Context, s Surface, _ none) error { return handle(ctx, s) }).With(none{})
}

// On binds the action to an API.
func (a Action) On(api API) func(context.Context) error {
	return func(ctx context.Context) error { return a(ctx, api) }
}
