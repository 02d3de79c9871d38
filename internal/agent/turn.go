package agent

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"bridge/internal/clip"
)

// Turn is a harness's handle on a run. Its methods may be called from any goroutine.
type Turn struct {
	// Request has been checked, and its Mode and Config filled in.
	Request
	// Name is the harness's, for messages.
	Name string
	// Model is the setting of that name, checked.
	Model string
	// Images are the attachments that a model can be shown.
	Images []Image

	ctx  context.Context
	stop context.CancelCauseFunc
	// asking is full while a form is with the Asker.
	asking   chan struct{}
	waiting  atomic.Int32
	watchdog *time.Timer
	// starting lets even a read-only run ask, about its folder.
	starting bool
	// background is the goroutines of Answer, whose contexts derive from answering.
	background sync.WaitGroup
	answering  context.Context

	mu       sync.Mutex
	emit     func(Event)
	escapes  stripper
	streamed strings.Builder
	done     Event
	denied   string
	refused  map[string]bool
	// newMessage says that the next text starts a new message.
	newMessage bool
	requests   map[string]context.CancelFunc
	cleanups   []func()
}

// Emit passes an event on, cleaned. It drops Done, which Run makes, and anything that follows it.
func (t *Turn) Emit(event Event) {
	t.ResetWatchdog()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.emit == nil || event.Type == Done {
		return
	}
	for _, line := range []*string{&event.Name, &event.Detail, &event.ToolCallID, &event.Prompt, &event.Mime, &event.SessionID, &event.Model} {
		*line = OneLine(*line)
	}
	event.Message, event.Path = clip.Bytes(Plain(event.Message), maxReason), Plain(event.Path)
	event.Text = t.escapes.strip(event.Text)
	switch event.Type {
	case Text:
		if event.Text == "" {
			return
		}
		event.Text = t.keep(event.Text)
	case Session:
		event.SessionID, event.Model = cmp.Or(event.SessionID, t.done.SessionID), cmp.Or(event.Model, t.done.Model)
		if event.SessionID == t.done.SessionID && event.Model == t.done.Model {
			return
		}
		t.done.SessionID, t.done.Model = event.SessionID, event.Model
	case Usage:
		if event == (Event{Type: Usage}) {
			return
		}
	}
	t.emit(event)
}

// keep remembers the latest message, and sets it apart from the one before.
func (t *Turn) keep(text string) (separated string) {
	separated = text
	if t.newMessage && strings.TrimSpace(text) != "" {
		t.streamed.Reset()
		t.newMessage, separated = false, "\n\n"+text
	}
	if t.streamed.Len() <= MaxAnswer {
		t.streamed.WriteString(text)
	}
	return separated
}

// EndMessage makes what is said next a new message.
func (t *Turn) EndMessage() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.newMessage, t.escapes = t.streamed.Len() > 0, stripper{}
}

// Say emits a piece of the answer.
func (t *Turn) Say(text string) { t.Emit(Event{Type: Text, Text: text}) }

// Warn emits an error that does not end the run.
func (t *Turn) Warn(message string) { t.Emit(Event{Type: Error, Message: message}) }

// SetSession emits the session's id and model. Either may be empty.
func (t *Turn) SetSession(id, model string) {
	t.Emit(Event{Type: Session, SessionID: id, Model: model})
}

// StartTool emits the start of a tool call.
func (t *Turn) StartTool(id, name, detail string) {
	t.Emit(Event{Type: ToolStart, ToolCallID: id, Name: name, Detail: detail})
}

// EndTool emits the end of a tool call.
func (t *Turn) EndTool(id, name string, ok bool) {
	t.Emit(Event{Type: ToolEnd, ToolCallID: id, Name: name, OK: &ok})
}

// SetAnswer sets the answer. If it is empty, the answer is the latest message.
func (t *Turn) SetAnswer(answer, stopReason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done.Text, t.done.StopReason = Plain(answer), OneLine(stopReason)
}

// Denied counts a refused action, such as "run a command". One is enough to fail the run.
// A tool call that has an id counts once, however often it is reported.
func (t *Turn) Denied(callID, action string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.refused[callID] {
		t.refused[callID] = callID != ""
		t.done.Denials++
		t.denied = cmp.Or(t.denied, OneLine(action))
	}
}

// Exited notes the exit code of the agent's process. That of one that was killed is negative, and is left out.
func (t *Turn) Exited(code int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if code >= 0 {
		t.done.ProcessExit = &code
	}
}

// Stop ends the run with a failure, unless it has already been stopped.
func (t *Turn) Stop(failure *Failure) { t.stop(failure) }

// Failed is the error for a failure that the agent itself reported.
func (t *Turn) Failed(reason string) *Failure {
	return Fail(AgentError, "%s failed: %s", t.Name, cmp.Or(reason, "it gave no reason"))
}

// Answer handles a request of the agent in the background, so that its stream is read while a person thinks.
// The context ends when the request is withdrawn or repeated, or the harness returns.
func (t *Turn) Answer(id string, answer func(context.Context)) {
	t.Withdraw(id)
	ctx, withdraw := context.WithCancel(t.answering)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests[id] = withdraw
	t.background.Go(func() {
		defer withdraw()
		answer(ctx)
	})
}

// Withdraw takes back a request, if it still waits.
func (t *Turn) Withdraw(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if withdraw := t.requests[id]; withdraw != nil {
		withdraw()
	}
}

// Cleanup has a function called once the harness has returned.
func (t *Turn) Cleanup(clean func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, clean)
}

// ResetWatchdog notes that the agent has been heard from.
func (t *Turn) ResetWatchdog() { t.watchdog.Reset(t.Silence) }

// Interactive reports whether there is anyone to ask.
func (t *Turn) Interactive() bool { return t.Request.Ask != nil }
