package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"bridge/internal/gate"
)

// jobCall answers a route about jobs, given its arguments.
type jobCall func(ctx context.Context, arguments map[string]any) (any, error)

// agentRoutes are strict where the machine routes are lenient: an unknown key or a wrong type is refused.
func (s *Server) agentRoutes() map[string]route {
	respond := func(ctx context.Context, arguments map[string]any) (any, error) {
		return s.data(ctx, "agent_respond", arguments)
	}
	return map[string]route{
		"GET /agents":          {serve: s.fromQuery("agent_list")},
		"POST /agents/respond": jobRoute(http.StatusOK, respond),
		"POST /agents/start":   jobRoute(http.StatusAccepted, s.startJob),
		"GET /agents/status":   jobRoute(http.StatusOK, s.jobStatus),
		"POST /agents/cancel":  jobRoute(http.StatusOK, s.cancelJob),
		"POST /codex/start":    jobRoute(http.StatusAccepted, s.startCodex),
		"GET /codex/status":    jobRoute(http.StatusOK, s.codexOnly(s.jobStatus)),
		"POST /codex/cancel":   jobRoute(http.StatusOK, s.codexOnly(s.cancelJob)),
	}
}

func jobRoute(success int, call jobCall) route {
	return route{serve: func(w http.ResponseWriter, r *http.Request, body []byte) {
		var data any
		arguments, err := jobArguments(r, body)
		if err == nil {
			data, err = call(r.Context(), arguments)
		}
		switch {
		case err == nil:
			reply(w, success, data)
		case errors.Is(err, gate.ErrConflict) && data != nil:
			reply(w, http.StatusConflict, data)
		default:
			fail(w, statusOf(err), err.Error())
		}
	}}
}

func jobArguments(r *http.Request, body []byte) (map[string]any, error) {
	var arguments map[string]any
	if query := r.URL.Query(); r.Method == http.MethodGet {
		if !query.Has("job_id") {
			return nil, gate.BadInput("'job_id' is required")
		}
		return map[string]any{"job_id": query.Get("job_id"), "wait": query.Get("wait") != "0"}, nil
	} else if len(bytes.TrimSpace(body)) > 0 && json.Unmarshal(body, &arguments) != nil {
		return nil, gate.BadInput("invalid JSON body")
	} else if arguments == nil {
		return map[string]any{}, nil
	}
	return arguments, nil
}

// data calls an action. A refusal may have data too.
func (s *Server) data(ctx context.Context, action string, arguments map[string]any) (any, error) {
	input, _ := json.Marshal(arguments)
	result, err := s.Call(ctx, action, input, func(gate.Progress) {})
	return result.Data, err
}

func (s *Server) startJob(ctx context.Context, arguments map[string]any) (any, error) {
	// Clients of this API expect Claude never to wait for them.
	if arguments["interactive"] == true && s.wouldRunClaude(ctx, arguments["agent"]) {
		arguments["interactive"] = false
	}
	data, err := s.data(ctx, "agent_start", arguments)
	if err != nil {
		return data, err
	}
	return StatusOf(data).Receipt, nil
}

func (s *Server) wouldRunClaude(ctx context.Context, named any) bool {
	id, _ := named.(string)
	if id = strings.ToLower(cmp.Or(id, "auto")); id == "auto" {
		listing, _ := s.data(ctx, "agent_list", nil)
		id = recode[struct {
			Default string `json:"default_agent"`
		}](listing).Default
	}
	return id == claudeID || id == "claude-code"
}

func (s *Server) jobStatus(ctx context.Context, arguments map[string]any) (any, error) {
	data, err := s.data(ctx, "agent_status", arguments)
	return StatusOf(data), err
}

func (s *Server) cancelJob(ctx context.Context, arguments map[string]any) (any, error) {
	data, err := s.data(ctx, "agent_cancel", arguments)
	return StatusOf(data).Cancellation(), err
}

func (s *Server) startCodex(ctx context.Context, arguments map[string]any) (any, error) {
	if arguments["agent"] != nil {
		return nil, gate.BadInput("this route takes no 'agent'; use /agents/start")
	}
	arguments["agent"] = codexID
	return s.startJob(ctx, arguments)
}

func (s *Server) codexOnly(call jobCall) jobCall {
	return func(ctx context.Context, arguments map[string]any) (any, error) {
		data, err := s.data(ctx, "agent_status", map[string]any{"job_id": arguments["job_id"], "wait": false})
		if err != nil {
			return nil, err
		} else if StatusOf(data).Agent != codexID {
			return nil, gate.BadInput("that job is not Codex's; use the /agents routes")
		}
		return call(ctx, arguments)
	}
}
