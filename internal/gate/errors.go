package gate

import (
	"errors"
	"fmt"
)

// Why the gate said no, or took back what it had allowed.
var (
	ErrPaused       = errors.New(`Bridge is paused; its owner can choose Resume in the tray or run "bridge resume"`)
	ErrStopped      = errors.New(`the owner stopped everything; they can choose Resume in the tray or run "bridge resume"`)
	ErrDenied       = errors.New("the owner denied the request; ask them before you try again")
	ErrSilence      = errors.New("the owner did not answer in time, so the request was denied; ask again when they are back")
	ErrRevoked      = errors.New("the owner revoked this caller's access; ask them before you try again")
	ErrGrantRevoked = Mark(errors.New("the owner revoked the grant that this ran under; ask them before you try again"), ErrRevoked)
	ErrWithdrawn    = errors.New("the caller withdrew the request")
	ErrGone         = errors.New("the caller disconnected")
	ErrVoid         = errors.New("the approval is void and nothing was done")
)

// ErrHungUp is the ErrGone of a caller whose background processes may go on.
var ErrHungUp = Mark(errors.New(ErrGone.Error()), ErrGone)

// ErrUnknown marks an action that may or may not have taken effect. Bridge never repeats one.
var ErrUnknown = errors.New("the outcome is unknown")

// Classes of error, for a door that answers with a status. Any other error is a refusal.
var (
	// ErrInput marks a call that the caller must correct.
	ErrInput = errors.New("the input is not valid")
	// ErrConflict marks a sound call that does not fit the state of things.
	ErrConflict = errors.New("that is not possible now")
	// ErrFailed marks an action that was allowed, and then went wrong.
	ErrFailed = errors.New("the action failed")
)

type classed struct {
	error
	class error
}

func (m classed) Unwrap() []error { return []error{m.error, m.class} }

// Mark puts err in a class, and keeps its words.
func Mark(err, class error) error { return classed{err, class} }

// BadInput is an error that the caller must correct.
func BadInput(format string, args ...any) error { return Mark(fmt.Errorf(format, args...), ErrInput) }

// detailed is an error with a part that only the caller may see.
type detailed struct {
	error
	detail string
}

func (d *detailed) Unwrap() error { return d.error }

// WithDetail adds text that the caller gets and the record does not, such as page content.
func WithDetail(err error, detail string) error {
	if detail == "" {
		return err
	}
	return &detailed{err, detail}
}

// forCaller is err with its detail spelled out.
func forCaller(err error) error {
	if d, ok := errors.AsType[*detailed](err); ok {
		return errors.Join(err, errors.New(d.detail))
	}
	return err
}
