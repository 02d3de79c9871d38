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
	// beat is how often a supervisor stores progress and looks for a cancel.
	beat          = 150 * time.Millisecond
	keepAnswerFor = time.Hour
)

var errClaimed = errors.New("the job is not waiting for a supervisor, and a job never runs twice")

type supervisor struct {
	table Table
	link  *runs.Link
	stop  context.CancelCauseFunc

	mu    sync.Mutex
	job   Job
	dirty bool
	// stored is the state in the database.
	stored State
}

// Supervise plays a queued job to its end, with the orders that it reads.
func (t Table) Supervise(ctx context.Context, id string, input io.Reader, link *runs.Link) error {
	var given orders
	if err := json.NewDecoder(input).Decode(&given); err != nil {
		return fmt.Errorf("read the job's orders: %w", err)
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

	s := &supervisor{table: t, link: link, job: job, stored: Running}
	lifetime := ctx
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	deadline := time.Now().Add(given.Timeout)
	timing.AtDeadline(ctx, func() time.Time { return deadline }, func() { s.stop(context.DeadlineExceeded) })
	s.heedCancel()
	var beating sync.WaitGroup
	beating.Go(func() { s.keepUp(ctx) })
	done := s.play(ctx, given)
	s.stop(nil)
	beating.Wait()
	s.job.conclude(done)
	err = s.storeEnd(lifetime)
	link.Progressed()
	return err
}

// storeEnd keeps trying while the database cannot be written, since the job's answer is nowhere else.
func (s *supervisor) storeEnd(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, keepAnswerFor)
	defer cancel()
	for {
		_, err := s.table.save(s.job, s.stored)
		if err == nil || s.table.flagged(s.job.ID) || !timing.Sleep(ctx, beat) {
			return err
		}
	}
}

func (s *supervisor) play(ctx context.Context, given orders) agent.Event {
	// A plug-in that does not load matters only if it is this job's.
	registry, _ := harnesses.Load(s.table.Home)
	harness, err := registry.Get(s.job.Agent)
	if err != nil {
		return agent.Event{ErrorType: agent.ProcessError, Message: err.Error()}
	}
	s.link.Interactive, s.link.WantsTab = s.job.Interactive, given.WantsTab
	s.link.Around = func(ctx context.Context, asked form.Form, ask agent.Asker) (form.Answer, error) {
		if given.SmallForms && !asked.Small() {
			return form.Answer{}, agent.Fail(agent.UnsupportedApproval,
				"%s made a request that is too long for this API, so nothing was granted; do this task in %[1]s itself", harness.Manifest().Name)
		}
		s.enter(WaitingOnUser)
		defer s.enter(Running)
		// A form is also closed by cancelling its job, and the agent must not get a step further.
		defer s.heedCancel()
		return ask(ctx, asked)
	}
	// A long build is silent, and only the job's own time limit may end it.
	given.Request.Silence = LongestTimeout
	return s.link.Run(ctx, harness, given.Request, s.note)
}

func (s *supervisor) heedCancel() {
	s.mu.Lock()
	id := s.job.ID
	s.mu.Unlock()
	if s.table.cancelRequested(id) {
		s.stop(nil)
	}
}

func (s *supervisor) keepUp(ctx context.Context) {
	for tick := time.Tick(beat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		s.heedCancel()
		s.mu.Lock()
		job, dirty := s.job, s.dirty
		job.Steps, s.dirty = slices.Clone(job.Steps), false
		s.mu.Unlock()
		if !dirty {
			continue
		}
		if saved, _ := s.table.save(job, s.stored); saved {
			s.stored = job.State
			s.link.Progressed()
		}
	}
}

func (s *supervisor) enter(state State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.job.State, s.dirty = state, true
}

// note keeps the thread and the latest tool calls. What the agent says on the way is not kept.
func (s *supervisor) note(event agent.Event) {
	browses := s.link.HasTools()
	s.mu.Lock()
	defer s.mu.Unlock()
	job := &s.job
	switch event.Type {
	case agent.Session:
		job.Thread = event.SessionID
	case agent.ToolStart:
		step := Step{ID: event.ToolCallID, Name: event.Name}
		// An agent that reads pages may quote them in any call.
		if !browses {
			step.Detail = mask.Text(event.Detail)
		}
		job.Steps, job.StepCount = append(job.Steps[max(len(job.Steps)+1-maxSteps, 0):], step), job.StepCount+1
	case agent.ToolEnd:
		if i := slices.IndexFunc(job.Steps, func(step Step) bool { return !step.Ended && step.ID == event.ToolCallID }); i >= 0 {
			job.Steps[i].Ended, job.Steps[i].Failed = true, event.Failed()
		}
	default:
		return
	}
	s.dirty = true
}

// conclude turns the end of a run into the API's states and error types.
func (j *Job) conclude(done agent.Event) {
	j.Finished, j.Thread, j.Denials, j.ExitCode = time.Now(), cmp.Or(done.SessionID, j.Thread), done.Denials, done.ProcessExit
	j.Final, j.Error = fit(done.Text, maxFinal), fit(mask.Text(done.Message), maxError)
	j.Truncated = done.Truncated || len(j.Final) < len(done.Text)
	j.State, j.ErrorType = Failed, done.ErrorType
	switch kind := done.ErrorType; {
	case kind == "":
		j.State = Completed
	case kind == agent.Cancelled:
		j.State, j.ErrorType = Cancelled, ""
	case kind == agent.TimedOut:
		j.State, j.ErrorType = TimedOut, ""
	case kind == agent.PermissionDenied, kind == agent.UnsupportedApproval:
	case j.Interactive:
		j.ErrorType = ""
	case kind == agent.Unavailable, kind == agent.BadRequest:
		j.ErrorType = agent.ProcessError
	case kind == agent.AgentError && j.Agent == codexID:
		// The API tells Codex's failures apart by exit code alone.
		if j.ErrorType = agent.ProcessError; j.ExitCode != nil && *j.ExitCode == 0 {
			j.ErrorType = agent.MissingCompletion
		}
	}
}
