package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"bridge/internal/mask"
)

// longRun is when the owner has surely put the phone away.
const longRun = 14 * time.Minute

// turn runs a prompt and delivers what comes of it. task ends on /cancel, and ctx only with the conversation.
func (c *Conversation) turn(ctx, task context.Context, message Message) error {
	settings, err := c.backend.Settings(task)
	if err != nil {
		return err
	}
	thread, err := c.threads.current(settings.Harness)
	if err != nil {
		return err
	}
	index, err := reference(settings.Workspace)
	if err != nil {
		c.say(ctx, err.Error()+".")
	}
	turn := Turn{Settings: settings, Prompt: index + message.Text, Session: thread.SessionID}
	if message.File != nil {
		if turn.Attachment, err = c.saveAttachment(task, settings.Workspace, message); err != nil {
			return fmt.Errorf("the file was not read, so nothing was run: %w", err)
		}
		turn.Prompt, turn.Mime = strings.TrimSpace(turn.Prompt+"\n\nAttached file: "+turn.Attachment), message.File.Mime
	}

	prompts := c.inbox.posts.Load()
	placeholder, _ := c.send(ctx, working)
	var steps progress
	stopShowing := c.showProgress(ctx, placeholder, &steps, settings.ProgressEvery)
	outcome := c.backend.Run(task, turn, steps.add)
	stopShowing()
	if ctx.Err() != nil {
		return nil
	}
	answer := c.conclude(thread, outcome)
	// An answer that is edited in above a prompt would be out of sight, and an edit does not ring the phone.
	if c.inbox.posts.Load() != prompts || time.Since(placeholder.sent) > longRun {
		c.edit(ctx, placeholder, Outgoing{Text: c.render("The answer follows below."), NoRetry: true})
		placeholder = sentMessage{}
	}
	c.deliver(ctx, placeholder, answer)
	for i, path := range steps.artifacts {
		if i == maxArtifacts {
			c.say(ctx, fmt.Sprintf("Only the run's first %d files were sent. Get the others with %s/send PATH.", maxArtifacts, c.channel.Trigger))
		} else if err := c.sendFile(ctx, settings.Workspace, path); err != nil {
			c.say(ctx, "error: "+err.Error())
		}
	}
	c.transport.Typing(ctx, false)
	return nil
}

// conclude saves the thread's session, and returns the text to send.
func (c *Conversation) conclude(thread thread, outcome Outcome) string {
	answer := cut(strings.TrimSpace(outcome.Answer), maxAnswerParts*c.channel.MaxMessage)
	if outcome.Failure != "" {
		answer = strings.TrimSpace(answer + "\n\nerror: " + mask.Text(outcome.Failure))
		if outcome.SessionInDoubt {
			answer += "\nIf this keeps happening, send " + c.channel.Trigger + "/new to start the thread afresh."
		}
		return answer
	}
	answer = cmp.Or(answer, "(no output)")
	if err := c.threads.remember(thread, outcome.Session, outcome.Model); err != nil {
		return answer + "\n\nerror: the next message will start a new session: " + err.Error()
	}
	if outcome.Session != "" && outcome.Session != thread.SessionID {
		answer += fmt.Sprintf("\n\n(session %.8s)", outcome.Session)
	}
	return answer
}
