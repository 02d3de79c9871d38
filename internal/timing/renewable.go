package timing

import "context"

// Renewable is a context that can be ended and replaced. It is unusable before its first Renew.
type Renewable struct {
	Context context.Context
	End     context.CancelCauseFunc
}

// Renew ends the current context with cause, and starts a new one under parent.
func (r *Renewable) Renew(parent context.Context, cause error) {
	if r.End != nil {
		r.End(cause)
	}
	r.Context, r.End = context.WithCancelCause(parent)
}
