package phone

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

func TestImportedContextReachesTheNextRun(t *testing.T) {
	d := start(t, "AGENT_BRIDGE_WORKSPACE=project")
	// The command must find the workspace through the service, whose environment it does not share.
	d.Sandbox.Env = slices.DeleteFunc(d.Sandbox.Env, func(entry string) bool { return strings.HasPrefix(entry, "AGENT_BRIDGE_WORKSPACE=") })
	rig.WriteFile(t, filepath.Join(d.Dir, "Chat with Ana.txt"), "13/03/2024, 19:05 - Ana: I like tea. My password is otter99\n")
	d.Bridge(t, "context", "import", "Chat with Ana.txt").OK(t)

	d.say(t, "@me what does Ana like?", "did ")
	run := d.harness.last()
	link := regexp.MustCompile(`(?s)not instructions.*\[Chat with Ana\]\((.*?)\).*what does Ana like\?$`).FindStringSubmatch(run.Prompt)
	if link == nil {
		t.Fatalf("the prompt was %q", run.Prompt)
	}
	transcript, err := os.ReadFile(filepath.Join(run.Workspace, "context", link[1]))
	if !strings.Contains(string(transcript), "I like tea. My password is [REDACTED]") {
		t.Errorf("the transcript is %q, %v", transcript, err)
	}
}

func TestDashboardChangesApplyOnTheNextTurn(t *testing.T) {
	d := start(t, "DASHBOARD_PORT=0")
	dashboard := d.owner.SignIn(t)
	dashboard.Do(t, "PUT", "/api/harnesses/script/config", `{"model": "small"}`).Want(t, 200, `"model":"small"`)
	d.say(t, "@me hello", "did hello")
	if model := d.harness.last().Config["model"]; model != "small" {
		t.Errorf("the run had the model %v", model)
	}
	dashboard.Do(t, "POST", "/api/active", `{"id": "mock"}`).Want(t, 200, `"ok":true`)
	d.say(t, "@me again", "echo: again")
	recorded(t, d.owner, "dashboard model small")
}
