package gate

import "context"

// Progress is news of a call that has not returned. The zero value says that it no longer waits for the owner.
type Progress struct {
	// Waiting is the summary of a prompt that the call starts to wait on.
	Waiting string `json:"waiting,omitempty"`
	// Prompt is that prompt in full. It stays in the process.
	Prompt *Prompt `json:"-"`
	// Ticket comes as a slow call returns: see CollectAction.
	Ticket string `json:"ticket,omitempty"`
}

type progressKey struct{}

// OnProgress returns a context under which a call reports its progress. report must not block.
func OnProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// OnWaiting is OnProgress for prompts alone.
func OnWaiting(ctx context.Context, report func(Prompt)) context.Context {
	return OnProgress(ctx, func(progress Progress) {
		if progress.Prompt != nil {
			report(*progress.Prompt)
		}
	})
}

// Report tells the caller behind ctx how its call stands. A power uses it to pass on the news of a request that it submitted.
func Report(ctx context.Context, progress Progress) {
	if report, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		report(progress)
	}
}
