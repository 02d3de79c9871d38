package harnesses

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"bridge/internal/agent"
	"bridge/internal/form"
	"bridge/internal/store"
)

const manifest = `{
  "id": "echo", "name": "Écho", "version": "1.2.0", "kind": "native", "entry": "bin\\run",
  "capabilities": {"streaming": true, "resume": false, "approvals": true, "nativeMcp": false, "reportsCost": false},
  "config": {"type": "object", "properties": {"depth": {"type": "integer", "default": 2}}}
}`

func install(t *testing.T, text string) (store.Home, agent.Harness, error) {
	t.Helper()
	home := store.Home(t.TempDir())
	put(t, home.Path("harnesses", "mine", "harness.json"), text)
	registry, err := Load(home)
	return home, registry[len(registry)-1], err
}

func TestManifestsAsNotepadSavesThem(t *testing.T) {
	windows := strings.ReplaceAll(manifest, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, text := range []string{manifest, "\ufeff" + windows, little, big} {
		if _, harness, err := install(t, text); err != nil || harness.Manifest().Name != "Écho" {
			t.Errorf("%.20q gave %s, %v", text, harness.Manifest().Name, err)
		}
	}
}

func TestAFaultyManifestNamesItsField(t *testing.T) {
	for _, c := range [][3]string{
		{`"id": "echo", `, ``, `"id" is missing`}, {`"echo"`, `"Codex"`, `"id"`}, {`"Écho"`, `" "`, `"name"`},
		{`"1.2.0"`, `"2.0.0"`, `"version"`}, {`"1.2.0"`, `1`, `"version"`}, {`"native"`, `"grpc"`, `"kind"`}, {`"native"`, `"http"`, `"url"`},
		{`"entry"`, `"main"`, `"entry"`}, {`"resume": false, `, ``, `"capabilities.resume"`}, {`"approvals": true`, `"approvals": "yes"`, `"capabilities.approvals"`},
		{`"type": "integer"`, `"type": 1`, `"config"`}, {`"config"`, `"metadata"`, `"metadata"`}, {`false},`, `false}`, `line 4`},
	} {
		if _, harness, err := install(t, strings.Replace(manifest, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) || harness.Manifest().ID != "mock" {
			t.Errorf("with %s for %s, got %v; want it to name %s", c[1], c[0], err, c[2])
		}
	}
}

func TestNativePlugIn(t *testing.T) {
	home, harness, _ := install(t, manifest)
	put(t, home.Path("harnesses", "mine", "bin", "run"), "#!/bin/sh\nexec "+fake(t, `< "config":{"depth":2}
		{"type":"choice_request","id":"c","prompt":"Which?","options":[{"id":"a","label":"A"}]}
		< {"id":"c","optionId":"a"}
		{"type":"artifact","path":"a.txt","mime":"text/plain"}
		{"type":"text","text":"Hi "}
		{"type":"text","text":"there"}
		{"type":"done","exitCode":0}`))
	run(t.Context(), t, harness, asking(t, "Which?", form.Accept, map[string]any{"choice": "a"})).want(t, "", `"artifact"`, `"done","text":"Hi there"`)
}

func TestHTTPService(t *testing.T) {
	decisions, hungUp := make(chan string, 1), make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Prompt, Decision, OptionID string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		_, _ = io.Copy(io.Discard, r.Body)
		switch r.URL.Path + " " + body.Prompt {
		case "/base/approvals ":
			decisions <- body.Decision
		case "/base/runs ask":
			_, _ = io.WriteString(w, "nonsense\n"+`{"type":"approval_request","id":"a","prompt":"rm x"}`+"\n")
			_ = http.NewResponseController(w).Flush()
			_, _ = fmt.Fprintf(w, `{"type":"done","exitCode":0,"text":%q}`, <-decisions)
		case "/base/choices ":
			decisions <- body.OptionID
		case "/base/runs choose":
			_, _ = io.WriteString(w, `{"type":"choice_request","id":"c","prompt":"rm x","options":[{"id":"b","label":"B"}]}`+"\n")
			_ = http.NewResponseController(w).Flush()
			_, _ = fmt.Fprintf(w, `{"type":"done","exitCode":0,"text":%q}`, <-decisions)
		case "/base/runs fail":
			_, _ = io.WriteString(w, `{"type":"error","message":"no quota"}`+"\n"+`{"type":"done","exitCode":4}`)
		case "/base/runs cut":
			_, _ = io.WriteString(w, `{"type":"text","text":"Hi"}`)
		case "/base/runs wait":
			cancel()
			<-r.Context().Done()
			close(hungUp)
		default:
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	}))
	defer server.Close()
	post := func(prompt string, decision form.Decision) outcome {
		request := asking(t, "rm x", decision, map[string]map[string]any{"choose": {"choice": "b"}}[prompt])
		request.Prompt, request.Config = prompt, agent.Config{"url": server.URL + "/base/"}
		return run(ctx, t, get(t, "http"), request)
	}
	post("ask", form.Accept).want(t, "", `"text":"approve"`)
	post("ask", form.Decline).want(t, agent.PermissionDenied, `"text":"deny"`)
	post("choose", form.Accept).want(t, "", `"text":"b"`)
	post("fail", "").want(t, agent.AgentError, "failed: no quota", `"exitCode":4`)
	post("cut", "").want(t, agent.MissingCompletion)
	post("moved", "").want(t, agent.ProcessError, "307")
	post("wait", "").want(t, agent.Cancelled)
	<-hungUp
}

func TestASecretSettingTravelsApartFromTheOthers(t *testing.T) {
	const variable = "AGENT_BRIDGE_ECHO__TOKEN"
	withSecret := strings.Replace(manifest, `"properties": {`, `"required": ["token"], "properties": {"token": {"type": "string", "format": "password"}, `, 1)
	home, native, _ := install(t, withSecret)
	put(t, home.Path("harnesses", "mine", "bin", "run"), "#!/bin/sh\nexec "+fake(t, `< "config":{"depth":2}
echo '{"type":"done","exitCode":0,"text":"got '$`+variable+`'"}'`))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Config, Env map[string]any }
		if _ = json.NewDecoder(r.Body).Decode(&body); body.Config["token"] == nil {
			_, _ = fmt.Fprintf(w, `{"type":"done","exitCode":0,"text":"got %v"}`, body.Env[variable])
		}
	}))
	defer server.Close()
	_, service, _ := install(t, strings.Replace(withSecret, `"native"`, fmt.Sprintf(`"http", "url": %q`, server.URL), 1))

	for _, harness := range []agent.Harness{native, service} {
		t.Setenv(variable, "")
		run(t.Context(), t, harness, agent.Request{}).want(t, agent.BadRequest, "needs the setting")
		run(t.Context(), t, harness, agent.Request{Env: map[string]string{variable: "saved"}}).want(t, "", "got saved")
		run(t.Context(), t, harness, agent.Request{Config: agent.Config{"token": "given"}}).want(t, "", "got given")
		t.Setenv(variable, "pinned")
		run(t.Context(), t, harness, agent.Request{}).want(t, "", "got pinned")
	}
}
