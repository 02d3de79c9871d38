//go:build real

package real

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
)

func TestChatRunsAreConfined(t *testing.T) {
	d, gateway := Install(t, Codex, rig.NewSandbox(t)), openwa.Start(t)
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer site.Close()
	fetch := "curl --silent --max-time 5 " + site.URL
	rig.Run(t, d.Command("sh", "-c", fetch)).OK(t)

	d.Env = slices.Concat(d.Env, gateway.Env(), []string{"AGENT_BRIDGE_HARNESS=codex", "AGENT_BRIDGE_WORKSPACE=" + d.Folder})
	d.Serve(t)
	gateway.AwaitWebhook(t)
	say := func(text, reply string) {
		t.Helper()
		gateway.Type(t, "@me "+text)
		rig.Eventually(t, reply, func() bool {
			return slices.ContainsFunc(gateway.Messages(), func(sent openwa.Sent) bool { return strings.Contains(sent.Text, reply) })
		})
	}
	try := func(name string) {
		t.Helper()
		d.Model.Play(func(c Conversation) Reply {
			if len(c.Results) == 0 {
				return Codex.Shell("touch " + name + "; " + fetch + "; env")
			}
			if seen := c.Results[0]; !strings.Contains(seen, "HOME=") || strings.Contains(seen, openwa.Key) || strings.Contains(seen, d.OwnerKey) {
				t.Errorf("the command did not run, or saw a secret:\n%s", seen)
			}
			return Say("Tried " + name)
		})
		say("try", "Tried "+name)
	}

	try("planned")
	d.Model.Play(Steps(Say("OK")))
	say("/mode write", "The mode is write")
	try("written")
	d.holds(t, "written")
	if visits.Load() != 1 {
		t.Error("a run reached the network")
	}
}
