package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"bridge/internal/clip"
)

// The exit codes that a shell gives to the same ends.
const (
	exitTimedOut  = 124
	exitCancelled = 130
)

var errCancelled = &Failure{Type: Cancelled, Reason: "the run was cancelled", ExitCode: exitCancelled}

// Run plays one turn and returns its Done event, which is also the last that emit gets, whatever happens.
// Calls of emit never overlap, and the agent waits for each. Ending ctx ends the agent's whole process tree.
func Run(ctx context.Context, harness Harness, request Request, emit func(Event)) Event {
	manifest := harness.Manifest()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	turn := &Turn{Request: request, Name: manifest.Name, ctx: ctx, stop: stop, asking: make(chan struct{}, 1), emit: emit, refused: map[string]bool{}, requests: map[string]context.CancelFunc{}}
	turn.Silence = cmp.Or(turn.Silence, DefaultSilence)
	turn.watchdog = time.AfterFunc(math.MaxInt64, turn.stopIfSilent)
	defer turn.watchdog.Stop()
	turn.ResetWatchdog()

	err := turn.prepare(manifest)
	if err != nil {
		err = Fail(BadRequest, "%v", err)
	} else if err = cmp.Or(ctx.Err(), turn.checkFolder(manifest)); err == nil {
		err = turn.play(harness)
	}
	return turn.finish(err)
}

func (t *Turn) play(harness Harness) error {
	ctx, withdrawAll := context.WithCancel(t.ctx)
	t.answering = ctx
	err := harness.Run(t.ctx, t)
	withdrawAll()
	for _, clean := range slices.Backward(t.cleanups) {
		clean()
	}
	t.background.Wait()
	return err
}

func (t *Turn) stopIfSilent() {
	if t.waiting.Load() == 0 {
		t.Stop(&Failure{Type: TimedOut, ExitCode: exitTimedOut, Reason: fmt.Sprintf("%s said nothing for %v, so it was stopped", t.Name, t.Silence)})
	}
}

// prepare checks the request and fills it in.
func (t *Turn) prepare(manifest Manifest) (err error) {
	if t.Mode, err = ParseMode(string(t.Mode)); err != nil {
		return err
	}
	if err := t.completeSettings(manifest); err != nil {
		return err
	}
	t.Model = t.Config.String("model")
	// Both reach a command line, where a leading dash would make an option.
	word := regexp.MustCompile(`^(\w[^\s\pC]{0,255})?$`)
	switch folder, err := os.Stat(t.Folder); {
	case strings.TrimSpace(t.Prompt) == "":
		return errors.New("the prompt is empty")
	case len(t.Prompt) > MaxPrompt:
		return fmt.Errorf("the prompt is longer than %d MiB; put the long part in a file and name it", MaxPrompt>>20)
	case err != nil || !folder.IsDir() || !filepath.IsAbs(t.Folder):
		return fmt.Errorf("there is no folder %q to work in; give the path of one that exists", t.Folder)
	case !word.MatchString(t.Model):
		return fmt.Errorf("%q is not the name of a model", t.Model)
	case !word.MatchString(t.Resume):
		return fmt.Errorf("%q is not a session id", t.Resume)
	case t.Resume != "" && !manifest.Capabilities.Resume:
		return fmt.Errorf("%s cannot resume a session; start a new one", t.Name)
	}
	for _, file := range t.Attachments {
		if err := t.attach(file); err != nil {
			return err
		}
	}
	for _, server := range t.Servers {
		if server.Command == "" || server.Name == "" || strings.Trim(server.Name, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
			return fmt.Errorf("the MCP server %q needs a command, and a name of lower-case letters and digits", server.Name)
		}
	}
	t.Folder, err = filepath.EvalSymlinks(t.Folder)
	return err
}

func (t *Turn) finish(err error) Event {
	if cause := context.Cause(t.ctx); errors.Is(cause, context.DeadlineExceeded) {
		err = &Failure{Type: TimedOut, Reason: "the run reached its time limit", ExitCode: exitTimedOut}
	} else if failure, ok := errors.AsType[*Failure](cause); ok {
		err = failure
	} else if cause != nil {
		err = errCancelled
	}
	stopped := t.ctx.Err() != nil
	t.stop(nil)

	t.mu.Lock()
	defer t.mu.Unlock()
	done := t.done
	done.Type, done.ExitCode = Done, new(0)
	answer := cmp.Or(done.Text, t.streamed.String())
	done.Text, done.Truncated = clip.Bytes(answer, MaxAnswer), len(answer) > MaxAnswer
	switch {
	case done.Denials > 0 && !stopped:
		err = Fail(PermissionDenied, "%s was not allowed to %s, so the task may be unfinished", t.Name, t.denied)
	case err == nil && strings.TrimSpace(answer) == "":
		err = Fail(AgentError, "%s finished without an answer", t.Name)
	}
	if err != nil {
		failure, typed := errors.AsType[*Failure](err)
		if !typed {
			failure = Fail(ProcessError, "%v", err)
		}
		done.ErrorType, done.Message, done.ExitCode = failure.Type, clip.Bytes(Plain(failure.Reason), maxReason), new(max(failure.ExitCode, 1))
	}
	t.emit(done)
	t.emit = nil
	return done
}
