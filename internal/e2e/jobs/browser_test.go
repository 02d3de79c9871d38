//go:build !windows

package jobs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/jobs"
	"bridge/internal/agent/runs"
	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/store"
)

const (
	pageText = "Kingfisher invoice 7731"
	// callTools has the plug-in run each file that the test names, in its own process tree.
	callTools = `for step in first second; do until [ -e $step ]; do sleep 0.1; done; . ./$step; done; ` + finish
	greeting  = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"browser_snapshot"}}
{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"machine_sysinfo"}}
`
)

// converse is a shell line that sends the greeting to an MCP server, and keeps its four replies.
func converse(server, replies string) string {
	return ": > " + replies + "; (cat greeting; until [ $(wc -l < " + replies + ") = 4 ]; do sleep 0.1; done) | " + server + " >> " + replies + "\n"
}

func TestARunGetsBrowserToolsOnlyWithATab(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	c := equip(t, r.Sandbox)
	tab := r.Browser.Open(t, rig.NewSite(t, rig.Pages{"/": "<p>" + pageText}).URL("shop.test", "/"))

	plain := c.folder(t, linger)
	id := c.start(t, plain)
	plain.awaitLingering(t)
	_, err := r.Owner.API.Attach(t.Context(), lease.Attachment{Tab: r.Owner.TabID(t, tab), To: r.Owner.State(t).Callers[0].ID})
	if err == nil || strings.Contains(plain.read("request.json"), runs.TokenVariable) {
		t.Fatalf("a run without a tab got browser tools, or a tab that it cannot use: %s", plain.read("request.json"))
	}
	must(t, r.Owner.API.CancelJob(t.Context(), id))
	c.ended(t, id, jobs.Cancelled)

	work := c.folder(t, callTools)
	id = c.start(t, work, "--browser")
	r.Owner.Deny(t, r.Owner.Prompt(t))
	if c.ended(t, id, jobs.Failed); work.has("runs") {
		t.Fatal("the agent started although it was refused its tab")
	}

	id = c.start(t, work, "--browser")
	r.Owner.Attach(t, tab, lease.Attachment{To: r.Owner.Prompt(t).Caller})
	rig.Eventually(t, "the agent to start", func() bool { return work.has("runs") })
	server := rig.Decode[struct{ MCPServers map[string]agent.MCPServer }](t, work.read("request.json")).MCPServers["bridge"]
	token := server.Env[runs.TokenVariable]
	step := func(name, script string) {
		rig.WriteFile(t, work.path("next"), script)
		must(t, os.Rename(work.path("next"), work.path(name)))
	}
	rig.WriteFile(t, work.path("greeting"), greeting)
	step("first", converse(runs.TokenVariable+"="+token+" "+server.Command+" "+strings.Join(server.Args, " "), "offered")+
		converse(store.ClientKeyVariable+"="+token+" "+server.Command+" mcp", "forced")+
		`echo '{"type":"tool_start","name":"mcp__bridge__browser_wait","detail":"`+pageText+`"}'
		echo '{"type":"text","text":"`+pageText+`"}'
		echo '{"type":"tool_start","name":"shell","detail":"echo `+pageText+`"}'; touch called`)
	rig.Eventually(t, "the calls", func() bool { return work.has("called") })
	if contains(t, work.read("offered"), pageText, `"name":"browser_click"`); strings.Contains(work.read("offered"), "agent_start") {
		t.Error("the run was offered more than browser tools")
	}
	contains(t, work.read("forced"), pageText, "a run has only the browser tools")
	thief := r.StartAgent(t, store.ClientKeyVariable+"="+token)
	thief.Call(t, "browser_snapshot", nil).Refused(t, "only inside the run")

	step("second", "")
	c.ended(t, id, jobs.Completed)
	r.Owner.Await(t, "the lease to end with the task", func(state owner.State) bool { return len(state.Leases) == 0 })
	listed, err := r.Owner.API.Jobs(t.Context())
	must(t, err)
	contains(t, encode(listed[0].ToolCalls), `"name":"browser_wait"`, `"name":"shell"`)
	stored, _ := filepath.Glob(c.Home.DatabasePath() + "*")
	for _, path := range append(stored, c.Home.Path("jobs", id, "supervisor.log")) {
		if content, err := os.ReadFile(path); err != nil || strings.Contains(string(content), pageText) {
			t.Errorf("%s holds the page's text (%v)", path, err)
		}
	}
}
