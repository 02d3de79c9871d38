package httpapi

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"bridge/internal/gate"
)

type noting func(action string, input json.RawMessage)

func (n noting) Call(_ context.Context, action string, input json.RawMessage, _ func(gate.Progress)) (gate.Result, error) {
	n(action, input)
	return gate.Result{}, nil
}

// Without the token a request reaches no action. With it, an action gets JSON, at most once.
func FuzzRequests(f *testing.F) {
	const head = " HTTP/1.1\r\nHost: localhost\r\n"
	f.Add("POST /run"+head+"X-Token: made-up\r\nContent-Length: 28\r\n\r\n", `{"cmd":"ls","timeout":"NaN"}`)
	f.Add("GET /read?path=a;b%ff"+head+"Authorization: bearer made-up\r\n\r\n", "")
	f.Add("POST /agents/start"+head+"X-Token: made-up\r\nTransfer-Encoding: chunked\r\n\r\n", "2\r\n{}\r\n0\r\n\r\n")
	f.Add("GET /health/../ls"+head+"\r\n", "")
	f.Add("GET /health"+head+"Origin: null\r\n\r\n", "")
	f.Fuzz(func(t *testing.T, header, body string) {
		request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(header + body)))
		if err != nil || request.URL.Path == "/mcp" {
			return
		}
		calls := 0
		server := newServer(Options{Token: "made-up", Backend: noting(func(action string, input json.RawMessage) {
			allowed := strings.Contains(header+body, "made-up")
			if calls++; !allowed || calls > 1 || request.Header["Origin"] != nil || len(input) > 0 && !json.Valid(input) {
				t.Errorf("%s was called with %q", action, input)
			}
		})})
		defer server.Close()
		reply := httptest.NewRecorder()
		if server.serve(reply, request); !json.Valid(reply.Body.Bytes()) || (reply.Code < 300 && !server.routes[request.Method+" "+request.URL.Path].public) != (calls == 1) {
			t.Errorf("after %d calls, the reply is %d %q", calls, reply.Code, reply.Body)
		}
	})
}
