//go:build !windows

package jobs

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
)

// starters each run the default agent in a folder, to its end.
func starters(c computer, door *rig.Door) map[string]func(*testing.T, folder) {
	return map[string]func(*testing.T, folder){
		"HTTP": func(t *testing.T, work folder) {
			c.ended(t, startAt(t, door, rig.Args{"prompt": "Hello", "cwd": work}), jobs.Completed)
		},
		"MCP": func(t *testing.T, work folder) {
			owner, call := c.DialOwner(t), c.StartAgent(t).Go(t, "agent_start", rig.Args{"prompt": "Hello", "cwd": work})
			owner.Approve(t, owner.Prompt(t))
			c.ended(t, rig.Decode[jobs.Status](t, call.Wait(t).OK(t)).ID, jobs.Completed)
		},
		"bridge job": func(t *testing.T, work folder) { c.ended(t, c.start(t, work, "--agent", "auto"), jobs.Completed) },
		"bridge ask": func(t *testing.T, work folder) { c.Bridge(t, "ask", "--workspace", string(work), "Hello").OK(t) },
	}
}

func TestWhatTheDashboardSavesReachesEveryRun(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.Env = append(c.Env, "DASHBOARD_PORT=0")
	rig.WriteFile(t, c.Home.Path("harnesses", "script", "harness.json"),
		strings.Replace(manifest, "{", `{"config":{"type":"object","properties":{"token":{"type":"string","format":"password"}}},`, 1))
	program := filepath.Join(c.Dir, "elsewhere", "my-codex")
	rig.WriteFile(t, program, fakeCodex)
	door := c.OpenDoor(t, "--full-access")
	dashboard := c.DialOwner(t).SignIn(t)
	dashboard.Do(t, "PUT", "/api/harnesses/codex/config", encode(rig.Args{"binary": program, "model": "large", "sandbox": "workspace-write"})).Want(t, http.StatusOK, "large")
	dashboard.Do(t, "PUT", "/api/harnesses/script/config", `{"model":"small","token":"made-up-secret","permissionMode":"write"}`).Want(t, http.StatusOK, "small")

	for name, start := range starters(c, door) {
		t.Run("the program and the model of the first that is ready, by "+name, func(t *testing.T) {
			work := c.folder(t, `echo "$0 $*" > seen; echo '{"type":"item.completed","item":{"type":"agent_message","text":"Hi."}}'; echo '{"type":"turn.completed"}'`)
			start(t, work)
			contains(t, work.read("seen"), program, "--model large", "--sandbox read-only")
		})
	}

	dashboard.Do(t, "POST", "/api/active", `{"id":"script"}`).Want(t, http.StatusOK, "script")
	door.Do(t.Context(), "/agents", nil).Want(t, http.StatusOK, `"default_agent":"script"`)
	const showSecret = `echo "$AGENT_BRIDGE_SCRIPT__TOKEN" > secret; ` + finish
	for name, start := range starters(c, door) {
		t.Run("the chosen agent and its secret, by "+name, func(t *testing.T) {
			work := c.folder(t, showSecret)
			start(t, work)
			contains(t, work.read("secret"), "made-up-secret")
			contains(t, work.read("request.json"), `"config":{"model":"small"}`, `"mode":"read-only"`)
		})
	}

	door.Process.Stop(t)
	t.Run("with no service, and under a flag", func(t *testing.T) {
		work := c.folder(t, showSecret)
		c.Bridge(t, "ask", "--workspace", string(work), "--model", "other", "Hello").OK(t)
		contains(t, work.read("secret")+work.read("request.json"), "made-up-secret", `"model":"other"`)
	})
	t.Run("not for a manifest that is not installed", func(t *testing.T) {
		work := c.folder(t, showSecret)
		c.Bridge(t, "ask", "--workspace", string(work), "--manifest", c.Home.Path("harnesses", "script"), "Hello").OK(t)
		if secret := work.read("secret"); secret != "\n" {
			t.Errorf("it got %q", secret)
		}
	})
}
