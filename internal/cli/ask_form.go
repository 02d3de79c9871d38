package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/runs"
	"bridge/internal/form"
	"bridge/internal/gate"
)

// What is typed in the moment before a form appears was not meant for it, least of all after another was withdrawn.
const (
	settleBriefly        = 100 * time.Millisecond
	settleAfterWithdrawn = 2 * time.Second
)

var errNoTerminal = errors.New("there is no terminal to ask in")

// askersFor says how "bridge ask" treats a form: while it is in a service's inbox, and when no service runs.
func askersFor(mode agent.Mode) (besideInbox, offline agent.Asker) {
	if canAsk() {
		terminal := &formTerminal{lines: make(chan string), settle: settleBriefly}
		return terminal.ask, terminal.ask
	}
	if mode != agent.AskFirst {
		return nil, nil
	}
	besideInbox = func(ctx context.Context, asked form.Form) (form.Answer, error) {
		tell(`%s. That waits for an answer in Bridge; "bridge approvals" shows it.`, asked.Title)
		<-ctx.Done()
		return form.Answer{}, ctx.Err()
	}
	return besideInbox, func(_ context.Context, asked form.Form) (form.Answer, error) {
		tell("%s. The answer is no, since %v.", asked.Title, errNoTerminal)
		return form.Answer{}, errNoTerminal
	}
}

// formTerminal leaves the terminal in its normal mode, so that a form can be withdrawn while it waits.
type formTerminal struct {
	// mu is held until a withdrawn form has let go of the terminal.
	mu      sync.Mutex
	reading sync.Once
	lines   chan string
	settle  time.Duration
}

func (t *formTerminal) ask(ctx context.Context, asked form.Form) (form.Answer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.discardTyping()
	tell("")
	tell("%s", asked.Title)
	for line := range strings.Lines(asked.Message) {
		fmt.Fprintln(os.Stderr, "  |", gate.Legible(strings.TrimSuffix(line, "\n")))
	}
	answer, err := t.fill(ctx, asked)
	if t.settle = settleBriefly; err != nil {
		t.settle = settleAfterWithdrawn
		tell("")
		if errors.Is(context.Cause(ctx), runs.ErrAnswered) {
			tell("That was settled in Bridge.")
		} else {
			tell("No answer was given, so it is no.")
		}
	}
	return answer, err
}

func (t *formTerminal) discardTyping() {
	t.reading.Do(func() {
		go func() {
			defer close(t.lines)
			for typed := bufio.NewScanner(os.Stdin); typed.Scan(); {
				t.lines <- typed.Text()
			}
		}()
	})
	settled := time.After(t.settle)
	for open := true; open; {
		select {
		case _, open = <-t.lines:
		case <-settled:
			return
		}
	}
}

func (t *formTerminal) read(ctx context.Context, question string) (string, error) {
	fmt.Fprint(os.Stderr, gate.Legible(question))
	select {
	case line, open := <-t.lines:
		if !open {
			return "", errNoTerminal
		}
		return strings.TrimSpace(line), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (t *formTerminal) fill(ctx context.Context, asked form.Form) (form.Answer, error) {
	if asked.Kind == form.Permission {
		return t.decide(ctx)
	}
	values := map[string]any{}
	for _, field := range asked.Fields {
		value, err := t.value(ctx, field)
		if err != nil {
			return form.Answer{}, err
		}
		if value != nil {
			values[field.ID] = value
		}
	}
	return form.Answer{Decision: form.Accept, Values: values}, nil
}

func (t *formTerminal) decide(ctx context.Context) (form.Answer, error) {
	decisions := map[string]form.Decision{
		"y": form.Accept, "yes": form.Accept, "": form.Decline, "n": form.Decline, "no": form.Decline,
		"s": form.Cancel, "stop": form.Cancel, "cancel": form.Cancel,
	}
	for {
		typed, err := t.read(ctx, "Allow once? [y]es, [N]o, or [s]top the run: ")
		if decision, clear := decisions[strings.ToLower(typed)]; clear || err != nil {
			return form.Answer{Decision: decision}, err
		}
	}
}

func (t *formTerminal) value(ctx context.Context, field form.Field) (any, error) {
	tell("%s", field.Label)
	for i, option := range field.Options {
		tell("  %d. %s", i+1, option.Label)
	}
	for {
		typed, err := t.read(ctx, field.Hint()+": ")
		if err != nil {
			return nil, err
		}
		value, err := field.Parse(typed)
		if err == nil {
			return value, nil
		}
		tell("That does not fit: %v.", err)
	}
}
