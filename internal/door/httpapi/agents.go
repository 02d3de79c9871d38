package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"

	"bridge/internal/gate"
)

// agentRoutes are strict where the machine routes are lenient: an unknown key or a wrong type is refused.
func (s *Server) agentRoutes() map[string]route {
	routes := map[string]route{
		"GET /agents":          {serve: s.fromQuery("agent_list")},
		"POST /agents/respond": {serve: s.wholeBody("agent_respond", http.StatusOK)},
	}
	for path, prefix := range map[string]string{"/agents/": "agent_", "/codex/": "codex_"} {
		routes["POST "+path+"start"] = route{serve: s.wholeBody(prefix+"start", http.StatusAccepted)}
		routes["POST "+path+"cancel"] = route{serve: s.wholeBody(prefix+"cancel", http.StatusOK)}
		routes["GET "+path+"status"] = route{
			serve: s.fromQuery(prefix+"status", required("job_id", "'job_id' is required"), field{name: "wait", convert: falseIfZero}),
		}
	}
	return routes
}

func falseIfZero(value json.RawMessage) json.RawMessage {
	if string(value) == `"0"` {
		return json.RawMessage("false")
	}
	return nil
}

func (s *Server) wholeBody(action string, success int) handler {
	return func(w http.ResponseWriter, r *http.Request, body []byte) {
		if body = bytes.TrimSpace(body); len(body) > 0 && !json.Valid(body) {
			fail(w, http.StatusBadRequest, "invalid JSON body")
			return
		}
		switch result, err := s.Call(r.Context(), action, body, func(gate.Progress) {}); {
		case err == nil:
			reply(w, success, result.Data)
		case errors.Is(err, gate.ErrConflict) && result.Data != nil:
			reply(w, http.StatusConflict, result.Data)
		default:
			fail(w, statusOf(err), err.Error())
		}
	}
}
