package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

const help = `Write %sWHAT YOU WANT to prompt your agent, or %[1]s/COMMAND:

/new: start this thread afresh
/new NAME, /use NAME, /threads: make, select and list threads
/session: show this thread's session
/harnesses, /harness ID: list or switch agents
/models, /model, /model ID, /model default: list, show or choose a model
/mode, /mode plan, /mode ask, /mode write: show or set what a run may change
/send PATH: send me a file from the workspace
/screenshot: picture the tab that is attached to this chat
/cancel: end the current run
/takeback CODE: let an agent ask again what you denied
/pause, /resume: close or open Bridge to all agents
/stop: pause, and end everything that runs`

// parseCommand returns no name for a prompt.
func parseCommand(message Message) (name, argument string) {
	if !message.Addressed || message.File != nil {
		return "", ""
	}
	switch strings.ToLower(strings.TrimRight(strings.TrimLeft(message.Text, "/!"), ".!? ")) {
	case "new", "reset", "end session":
		return "new", ""
	case "session", "status":
		return "session", ""
	}
	word, argument := firstWord(message.Text)
	name, slashed := strings.CutPrefix(strings.ToLower(strings.TrimRight(word, ".!?")), "/")
	// A sentence may begin with a path.
	if !slashed || strings.ContainsAny(name, "/.") {
		return "", ""
	}
	return cmp.Or(name, "help"), argument
}

func firstWord(text string) (word, rest string) {
	if at := strings.IndexFunc(text, unicode.IsSpace); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// controls skip the queue. Each takes effect before its message is acknowledged, and leaves its reply for later.
var controls = map[string]func(context.Context, *Conversation, Message){
	"cancel": func(_ context.Context, c *Conversation, _ Message) {
		if !c.cancelRun() {
			c.sayLater("Nothing is running.")
		}
	},
	"pause": func(ctx context.Context, c *Conversation, _ Message) {
		c.sayLater(orError("Paused. No agent can use Bridge until you send "+c.channel.Trigger+"/resume.", c.backend.Pause(ctx)))
	},
	"stop": func(ctx context.Context, c *Conversation, _ Message) {
		err := errors.Join(c.queue.clear(), c.backend.Stop(ctx))
		c.cancelRun()
		c.sayLater(orError("Stopped everything. Bridge stays paused until you send "+c.channel.Trigger+"/resume.", err))
	},
	"resume": func(ctx context.Context, c *Conversation, message Message) {
		if time.Since(message.Sent) > oldAfter {
			c.sayLater("Your /resume of " + clock(message.Sent) + " arrived only now, and was not followed. Send it again if you still mean it.")
			return
		}
		c.sayLater(orError("Resumed.", c.backend.Resume(ctx)))
	},
	"takeback": func(_ context.Context, c *Conversation, message Message) {
		_, code := parseCommand(message)
		summary, found := c.backend.Gate.TakeBack(code)
		if !found {
			c.sayLater("No denial with that code still stands. Give the code of the request that you denied.")
			return
		}
		c.backend.Gate.Note(c.backend.Caller.CallerInfo, "revoke", "", summary)
		c.sayLater("The agent may ask again.")
	},
	"screenshot": func(_ context.Context, c *Conversation, _ Message) { c.background.add(c.screenshot) },
}

func (c *Conversation) screenshot(ctx context.Context) {
	caller := c.backend.Caller
	if !c.backend.HasTab(caller) {
		c.say(ctx, fmt.Sprintf("error: no tab is attached to this chat; attach one to %q in Bridge's window", caller.Name))
		return
	}
	result, err := c.backend.Gate.Call(ctx, caller, "browser_screenshot", nil)
	if err == nil {
		file := &File{Name: "screenshot.jpg", Mime: result.Image.MediaType, Data: result.Image.Data}
		err = c.postFile(ctx, "The attached tab, with its secrets painted out.", file)
	}
	if err != nil {
		c.say(ctx, orError("", err))
	}
}

func orError(done string, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return done
}

// command carries out one of the queued commands, and returns its reply.
func (c *Conversation) command(ctx context.Context, name, argument string) string {
	harness := c.backend.Harness()
	thread, err := c.threads.current(harness)
	switch {
	case err != nil:
		return orError("", err)
	case name == "new" && argument == "":
		err := c.recorded(ctx, "chat-thread", "Start the thread "+thread.name+" afresh", func() error { return c.threads.remember(thread, "", "") })
		return orError("The thread "+thread.name+" starts afresh with your next message.", err)
	case name == "new", name == "use":
		summary := fmt.Sprintf("%s the thread %.80s", map[string]string{"new": "Make", "use": "Select"}[name], argument)
		err := c.recorded(ctx, "chat-thread", summary, func() error { return c.threads.use(harness, argument, name == "new") })
		return orError("You are now in the thread "+argument+".", err)
	case name == "threads":
		return listed("Threads of "+harness, thread.all, thread.name)
	case name == "session":
		return fmt.Sprintf("Thread %s, session %s", thread.name, cmp.Or(thread.SessionID, "none yet"))
	case name == "send" && argument != "":
		settings, err := c.backend.Settings(ctx)
		if err == nil {
			err = c.sendFile(ctx, settings.Workspace, argument)
		}
		return orError("", err)
	case name == "model" && argument == "":
		_, chosen, err := c.backend.Options(ctx, Model)
		return orError(fmt.Sprintf("Chosen model: %s\nLast reported: %s", chosen, cmp.Or(thread.Model, "none yet")), err)
	case name == "models":
		return c.options(ctx, Model, "Models of "+harness+" (your account may not have them all)")
	case name == "harnesses", name == "harness" && argument == "":
		return c.options(ctx, Harness, "Harnesses")
	case name == "mode" && argument == "":
		return c.options(ctx, Mode, "Modes of "+harness)
	case name == "model", name == "harness", name == "mode":
		c.transport.Typing(ctx, true)
		defer c.transport.Typing(ctx, false)
		if err := c.backend.Choose(ctx, Choice(name), argument); err != nil {
			return fmt.Sprintf("error: the %s is unchanged: %v", name, err)
		}
		return fmt.Sprintf("The %s is %s from your next message on.", name, argument)
	}
	return fmt.Sprintf(help, c.channel.Trigger)
}

func (c *Conversation) options(ctx context.Context, choice Choice, title string) string {
	options, current, err := c.backend.Options(ctx, choice)
	return orError(listed(title, options, current), err)
}

func listed(title string, names []string, current string) string {
	lines := []string{title + ":"}
	for _, name := range names {
		if name == current {
			name = "* " + name
		}
		lines = append(lines, name)
	}
	return strings.Join(lines, "\n")
}
