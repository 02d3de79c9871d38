package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"bridge/internal/gate"
)

// replyTimeout is how long a client may take to read a reply.
const replyTimeout = time.Minute

// lateRefusals are the refusals that can still come once an action has begun.
var lateRefusals = []error{gate.ErrStopped, gate.ErrRevoked, gate.ErrVoid}

// answer calls an action and replies with its data. The call ends if the connection closes.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, action string, input json.RawMessage) {
	result, err := s.Call(r.Context(), action, input, func(gate.Progress) {})
	if err == nil || result.Data != nil {
		reply(w, http.StatusOK, result.Data)
		return
	}
	fail(w, statusOf(err), err.Error())
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, gate.ErrInput):
		return http.StatusBadRequest
	case errors.Is(err, gate.ErrConflict):
		return http.StatusConflict
	case errors.Is(err, gate.ErrFailed) && !slices.ContainsFunc(lateRefusals, func(refusal error) bool { return errors.Is(err, refusal) }):
		return http.StatusInternalServerError
	}
	return http.StatusForbidden
}

func fail(w http.ResponseWriter, status int, reason string) {
	reply(w, status, map[string]string{"error": reason})
}

func reply(w http.ResponseWriter, status int, body any) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(replyTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body)
}
