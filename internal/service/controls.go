package service

import (
	"context"
	"fmt"
	"os"
	"slices"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/timing"
	"bridge/internal/version"
)

func (s surface) State(context.Context) (owner.State, error) {
	state := owner.State{
		Version: version.Number, Host: s.host, PID: os.Getpid(), Home: string(s.home), Started: s.started, Paused: s.gate.Paused(),
		Approvals: s.gate.Prompts(), Grants: s.gate.Grants(), Remote: s.remote.Status(), Runtime: measureRuntime(),
		Browsers: []lease.Browser{}, Callers: []gate.CallerInfo{}, Leases: []lease.Info{},
	}
	state.Program, _ = os.Executable()
	if state.Paused {
		recent, _ := s.jobs.Recent()
		state.RunningJobs = len(slices.DeleteFunc(recent, func(job jobs.Job) bool { return job.State.Ended() || job.CancelRequested }))
	}
	if fault := s.gate.Fault(); fault != nil {
		state.Fault = fault.Error()
	}
	for _, browser := range s.browser.Hub.Browsers() {
		state.Browsers = append(state.Browsers, lease.Browser{Name: gate.Legible(browser.Name), Outdated: browser.Outdated})
	}
	for _, caller := range s.gate.Callers() {
		state.Callers = append(state.Callers, caller.CallerInfo)
	}
	for _, l := range s.browser.Leases.All() {
		state.Leases = append(state.Leases, l.Info())
	}
	return state, nil
}

func (s surface) Watch(ctx context.Context, show func(owner.State)) error {
	ctx, stop := timing.Within(ctx, s.ctx)
	defer stop()
	for {
		// Subscribing before reading means that no change can fall between the two.
		changed := s.changes.wait()
		state, _ := s.State(ctx)
		show(state)
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s surface) Logs(ctx context.Context, query audit.Query) ([]audit.Entry, error) {
	return audit.Search(ctx, s.db, query)
}

func (s surface) Metrics(ctx context.Context) ([]metrics.Site, error) {
	return s.browser.Metrics.Sites(ctx)
}

func (s surface) Pause(context.Context) error {
	defer s.narrow("pause", "", owner.PauseSummary)
	return s.gate.Pause()
}

func (s surface) Stop(context.Context) error {
	defer s.narrow("stop", "", owner.StopSummary)
	// A tab that waits for a caller belongs to none, so the gate cannot reach it.
	defer s.browser.DetachAll(gate.ErrStopped)
	s.dashboard.Close()
	return s.stopEverything()
}

func (s surface) Resume(ctx context.Context) error {
	if !s.gate.Paused() && s.refusal == nil {
		return nil
	}
	resume := gate.Widening{Action: "resume", Summary: "Resume Bridge, so that agents can ask again", Run: func(context.Context) error { return s.gate.Resume() }}
	return s.widen(ctx, resume, gate.Question{})
}

func (s surface) Approve(ctx context.Context, id, offer string) error {
	return s.allow(ctx, id, gate.Answer{Offer: offer})
}

func (s surface) Answer(ctx context.Context, id string, values map[string]any) error {
	return s.allow(ctx, id, gate.Answer{Values: values})
}

func (s surface) allow(ctx context.Context, id string, answer gate.Answer) error {
	refusal := s.refusal
	if s.confirms {
		refusal = errApproveInDialog
	}
	if refusal != nil {
		return s.refuse(ctx, "approve", fmt.Sprintf("Allow request %.20q", id), refusal)
	}
	answer.Allow, answer.Surface = true, s.place
	return s.gate.Answer(id, answer)
}

func (s surface) Deny(_ context.Context, id string) error {
	return s.gate.Answer(id, gate.Answer{Surface: s.place})
}

func (s surface) Revoke(_ context.Context, id string) error {
	summary, err := s.gate.Revoke(id)
	if summary != "" {
		s.narrow("revoke", "", summary)
	}
	return err
}
