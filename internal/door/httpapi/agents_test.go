package httpapi

import (
	"context"
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"

	"bridge/internal/gate"
)

// oneAgent is a backend whose default agent, and that of every job, is the same. It notes its calls.
type oneAgent struct {
	id    string
	calls []string
}

func (b *oneAgent) Call(_ context.Context, action string, input json.RawMessage, _ func(gate.Progress)) (gate.Result, error) {
	b.calls = append(b.calls, action+string(input))
	return gate.Result{Data: map[string]string{"job_id": "j", "state": "queued", "agent": b.id, "default_agent": b.id}}, nil
}

func TestJobRoutesBecomeAgentActions(t *testing.T) {
	for _, c := range []struct {
		agent, route, body string
		status             int
		lastCall           string
	}{
		{"claude", "POST /agents/start", `{"agent":"Claude","interactive":true}`, 202, `agent_start{"agent":"Claude","interactive":false}`},
		{"claude", "POST /agents/start", `{"interactive":true}`, 202, `agent_start{"interactive":false}`},
		{"codex", "POST /agents/start", `{"interactive":true}`, 202, `agent_start{"interactive":true}`},
		{"claude", "POST /codex/start", `{"interactive":true}`, 202, `agent_start{"agent":"codex","interactive":true}`},
		{"codex", "POST /codex/start", `null`, 202, `agent_start{"agent":"codex"}`},
		{"codex", "POST /codex/start", `{"agent":"codex"}`, 400, ""},
		{"codex", "POST /agents/start", `[]`, 400, ""},
		{"codex", "GET /agents/status", "", 400, ""},
		{"codex", "GET /codex/status?job_id=j", "", 200, `agent_status{"job_id":"j","wait":true}`},
		{"codex", "POST /codex/cancel", `{"job_id":"j"}`, 200, `agent_cancel{"job_id":"j"}`},
		{"claude", "POST /codex/cancel", `{"job_id":"j"}`, 400, `agent_status{"job_id":"j","wait":false}`},
	} {
		backend, reply := &oneAgent{id: c.agent, calls: []string{""}}, httptest.NewRecorder()
		server := newServer(Options{Token: "right", Backend: backend})
		method, path, _ := strings.Cut(c.route, " ")
		request := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(c.body))
		request.Header.Set("X-Token", "right")
		server.serve(reply, request)
		if last := backend.calls[len(backend.calls)-1]; reply.Code != c.status || last != c.lastCall {
			t.Errorf("%s %s gave %d %s after %q", c.route, c.body, reply.Code, reply.Body, last)
		}
		_ = server.Close()
	}
}

func TestAJobGetsTheFieldsAndErrorTypesOfTheAPI(t *testing.T) {
	for job, want := range map[string]string{
		`{"agent":"claude","mode":"write"}`:                          `"sandbox":"workspace-write","interactive":false,"permission_scope":"accept-edits"`,
		`{"agent":"codex","mode":"ask","interactive":true}`:          `"sandbox":"read-only","interactive":true,"final":"","error":null`,
		`{"interactive":true,"error_type":"permission_denied"}`:      `"needs_user_action":true,"pending_requests":[]}`,
		`{"interactive":true,"error_type":"unsupported_approval"}`:   `"error_type":"unsupported_approval"`,
		`{"interactive":true,"error_type":"agent_error"}`:            `"error_type":null`,
		`{"agent":"claude","error_type":"agent_error"}`:              `"error_type":"agent_error"`,
		`{"agent":"codex","error_type":"agent_error","exit_code":0}`: `"error_type":"missing_completion"`,
		`{"agent":"codex","error_type":"agent_error","exit_code":3}`: `"error_type":"process_error"`,
		`{"error_type":"agent_unavailable"}`:                         `"error_type":"process_error"`,
	} {
		if got, _ := json.Marshal(StatusOf(json.RawMessage(job))); !strings.Contains(string(got), want) {
			t.Errorf("%s became %s; want %s", job, got, want)
		}
	}
}
