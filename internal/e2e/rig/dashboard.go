package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"bridge/internal/owner"
)

// Dashboard is a script's session with the dashboard.
type Dashboard struct{ Origin, Token string }

// SignIn opens the dashboard, and trades the link for a token.
func (o *Owner) SignIn(t testing.TB) Dashboard {
	t.Helper()
	link, err := owner.OpenDashboard(t.Context(), o.API)
	must(t, err)
	origin, code, _ := strings.Cut(link.URL, "/sign-in/")
	d := Dashboard{Origin: origin}
	must(t, json.Unmarshal([]byte(d.Do(t, http.MethodGet, "/sign-in/"+code, "").Body), &d))
	return d
}

// Do sends a request as JSON and with the token, unless headers, which are names and values in turn, say otherwise.
func (d Dashboard) Do(t testing.TB, method, path, body string, headers ...string) Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, d.Origin+path, strings.NewReader(body))
	must(t, err)
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "Authorization": {"Bearer " + d.Token}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	must(t, err)
	return Response{Status: response.StatusCode, Body: string(reply)}
}
