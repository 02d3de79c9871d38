package phone

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWithNoChoiceChatRunsTheFirstAgentThatIsReady(t *testing.T) {
	d := start(t, "AGENT_BRIDGE_CONFIG_FILE=", "DASHBOARD_PORT=0")
	manifest := d.Home.Path("harnesses", "script", "harness.json")
	if err := os.RemoveAll(filepath.Dir(manifest)); err != nil {
		t.Fatal(err)
	}
	d.say(t, "@me hello", "no coding agent is ready")

	// This agent answers with the secret that it is given, in capitals.
	server := httptest.NewServer(http.HandlerFunc(echoSecret))
	defer server.Close()
	addHarness(t, d.Sandbox, "script", `"kind": "http", "url": "`+server.URL+`",
		"config": {"type": "object", "required": ["token"], "properties": {"token": {"type": "string", "format": "password"}}}`)
	d.say(t, "@me hello", "no coding agent is ready")
	d.owner.SignIn(t).Do(t, "PUT", "/api/harnesses/script/config", `{"token": "made-up"}`).Want(t, 200, `"ok":true`)
	d.say(t, "@me hello", "Agent · script", "got MADE-UP")
}

func echoSecret(w http.ResponseWriter, r *http.Request) {
	var asked struct{ Env map[string]string }
	_ = json.NewDecoder(r.Body).Decode(&asked)
	_ = json.NewEncoder(w).Encode(object{"type": "done", "exitCode": 0, "text": "got " + strings.ToUpper(asked.Env["AGENT_BRIDGE_SCRIPT__TOKEN"])})
}
