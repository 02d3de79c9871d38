package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/agent/runs"
	"bridge/internal/form"
	"bridge/internal/mask"
	"bridge/internal/timing"
)

const (
	// pollEvery is how often a supervisor stores progress and looks for a cancel.
	pollEvery     = 150 * time.Millisecond
	keepAnswerFor = time.Hour
)

var errClaimed = errors.New("the job is not waiting for a supervisor, and a job never runs twice")

type supervisor struct {
	table  Table
	runner *runs.Runner
	stop   context.CancelCauseFunc

	mu    sync.Mutex
	job   Job
	dirty bool
	// stored is the state in the database.
	stored State
}

// Supervise plays a queued job to its end, with the task that it reads.
func (t Table) Supervise(ctx context.Context, id string, input io.Reader, runner *runs.Runner) error {
	var given task
	if err := json.NewDecoder(input).Decode(&given); err != nil {
		return fmt.Errorf("read the job's task: %w", err)
	}
	job, err := t.Get(id)
	if err != nil {
		return err
	}
	lock := t.lock(id)
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, errClaimed)
	}
	defer func() { _ = lock.Unlock() }()
	job.State, job.Supervisor = Running, os.Getpid()
	if claimed, err := t.save(job, Queued); !claimed {
		return cmp.Or(err, errClaimed)
	}

	s := &supervisor{table: t, runner: runner, job: job, stored: Running}
	lifetime := ctx
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	deadline := time.Now().Add(given.Timeout)
	timing.AtDeadline(ctx, func() time.Time { return deadline }, func() { s.stop(context.DeadlineExceeded) })
	s.stopIfCancelled()
	var polling sync.WaitGroup
	polling.Go(func() { s.poll(ctx) })
	done := s.play(ctx, given)
	s.stop(nil)
	polling.Wait()
	s.job.conclude(done)
	return s.storeEnd(lifetime)
}

// storeEnd keeps trying while the database cannot be written, since the job's answer is nowhere else.
func (s *supervisor) storeEnd(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, keepAnswerFor)
	defer cancel()
	for {
		_, err := s.table.save(s.job, s.stored)
		if err == nil || s.table.flagged(s.job.ID) || !timing.Sleep(ctx, pollEvery) {
			return err
		}
	}
}

func (s *supervisor) play(ctx context.Context, given task) agent.Event {
	// A plug-in that does not load matters only if it is this job's.
	registry, _ := harnesses.Load(s.table.Home)
	harness, err := registry.Get(s.job.Agent)
	if err != nil {
		return agent.Event{ErrorType: agent.ProcessError, Message: err.Error()}
	}
	if s.job.Interactive {
		given.Request.Ask = func(ctx context.Context, asked form.Form) (form.Answer, error) {
			if given.SmallForms && !asked.Small() {
				return form.Answer{}, agent.Fail(agent.UnsupportedApproval,
					"%s made a request that is too long for this API, so nothing was granted; do this task in %[1]s itself", harness.Manifest().Name)
			}
			s.setState(WaitingOnUser)
			defer s.setState(Running)
			// A form is also closed by cancelling its job, and the agent must not get a step further.
			defer s.stopIfCancelled()
			return s.runner.Ask(ctx, asked)
		}
	}
	// A long build is silent, and only the job's own time limit may end it.
	given.Request.Silence, s.runner.WantsTab = LongestTimeout, given.WantsTab
	return s.runner.Run(ctx, harness, given.Request, s.track)
}

func (s *supervisor) stopIfCancelled() {
	if s.table.cancelRequested(s.job.ID) {
		s.stop(nil)
	}
}

func (s *supervisor) poll(ctx context.Context) {
	for timing.Sleep(ctx, pollEvery) {
		s.stopIfCancelled()
		s.mu.Lock()
		job, dirty := s.job, s.dirty
		job.ToolCalls, s.dirty = slices.Clone(job.ToolCalls), false
		s.mu.Unlock()
		if !dirty {
			continue
		}
		if saved, _ := s.table.save(job, s.stored); saved {
			s.stored = job.State
			s.runner.Changed()
		}
	}
}

func (s *supervisor) setState(state State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.job.State, s.dirty = state, true
}

// track keeps the thread and the latest tool calls. What the agent says on the way is not kept.
func (s *supervisor) track(event agent.Event) {
	browses := s.runner.HasTools()
	s.mu.Lock()
	defer s.mu.Unlock()
	job := &s.job
	switch event.Type {
	case agent.Session:
		job.Thread = event.SessionID
	case agent.ToolStart:
		call := ToolCall{ID: event.ToolCallID, Name: event.Name}
		// An agent that reads pages may quote them in any call.
		if !browses {
			call.Detail = mask.Text(event.Detail)
		}
		job.ToolCalls, job.ToolCallCount = append(job.ToolCalls[max(len(job.ToolCalls)+1-maxToolCalls, 0):], call), job.ToolCallCount+1
	case agent.ToolEnd:
		if i := slices.IndexFunc(job.ToolCalls, func(call ToolCall) bool { return !call.Ended && call.ID == event.ToolCallID }); i >= 0 {
			job.ToolCalls[i].Ended, job.ToolCalls[i].Failed = true, event.Failed()
		}
	default:
		return
	}
	s.dirty = true
}

// conclude turns the end of a run into the job's.
func (j *Job) conclude(done agent.Event) {
	j.Finished, j.Thread, j.Denials, j.ExitCode = time.Now(), cmp.Or(done.SessionID, j.Thread), done.Denials, done.ProcessExit
	j.Final, j.Error = clipJSON(done.Text, maxFinal), clipJSON(mask.Text(done.Message), maxError)
	j.Truncated = done.Truncated || len(j.Final) < len(done.Text)
	switch done.ErrorType {
	case "":
		j.State = Completed
	case agent.Cancelled:
		j.State = Cancelled
	case agent.TimedOut:
		j.State = TimedOut
	default:
		j.State, j.ErrorType = Failed, done.ErrorType
	}
}
