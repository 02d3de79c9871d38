package rig

import (
	"context"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/owner"
)

// Calls is an owner API with shorthands for the methods that many tests use. Any other runs on it as on every API.
type Calls struct{ owner.API }

// State calls owner.GetState.
func (c Calls) State(ctx context.Context) (owner.State, error) {
	return owner.GetState(ctx, c)
}

// Watch calls owner.Watch.
func (c Calls) Watch(ctx context.Context, show func(owner.State)) error {
	return owner.Watch(ctx, c, show)
}

// Logs calls owner.Logs.
func (c Calls) Logs(ctx context.Context, query audit.Query) ([]audit.Entry, error) {
	return owner.Logs(ctx, c, query)
}

// Resume calls owner.Resume.
func (c Calls) Resume(ctx context.Context) error {
	return owner.Resume(ctx, c)
}

// Approve calls owner.Approve.
func (c Calls) Approve(ctx context.Context, id, offer string) error {
	return owner.Approve(ctx, c, owner.Approval{ID: id, Offer: offer})
}

// Deny refuses one request, and lets its caller ask again.
func (c Calls) Deny(ctx context.Context, id string) error {
	return owner.Deny(ctx, c, owner.Denial{ID: id, Once: true})
}

// Revoke calls owner.Revoke.
func (c Calls) Revoke(ctx context.Context, id string) error {
	return owner.Revoke(ctx, c, id)
}

// Jobs calls owner.Jobs.
func (c Calls) Jobs(ctx context.Context) ([]jobs.Job, error) {
	return owner.Jobs(ctx, c)
}

// CancelJob calls owner.CancelJob.
func (c Calls) CancelJob(ctx context.Context, id string) error {
	return owner.CancelJob(ctx, c, id)
}

// Tabs calls owner.Tabs.
func (c Calls) Tabs(ctx context.Context) ([]lease.Candidate, error) {
	return owner.Tabs(ctx, c)
}

// Attach calls owner.Attach.
func (c Calls) Attach(ctx context.Context, attachment lease.Attachment) (lease.Info, error) {
	return owner.Attach(ctx, c, attachment)
}

// Steer calls owner.Steer.
func (c Calls) Steer(ctx context.Context, id string, step lease.Command) error {
	return owner.Steer(ctx, c, owner.Steering{ID: id, Command: step})
}
