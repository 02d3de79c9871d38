package wire

import "errors"

// Error is a failure that crosses a connection. Code is for programs, Message for people.
type Error struct {
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Is matches by code, so a sentinel still matches after it has crossed a connection.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && e.Code != "" && e.Code == other.Code
}

func asError(err error) *Error {
	if err == nil {
		return nil
	}
	sent := &Error{Message: err.Error()}
	if coded, ok := errors.AsType[*Error](err); ok {
		sent.Code = coded.Code
	}
	return sent
}
