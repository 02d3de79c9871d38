//go:build linux

package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
)

func TestWatchPrintsEachRequestOnceOnALineOfItsOwn(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.BrowserOptions{})
	site := rig.NewSite(t, rig.Pages{"/": "<button type=button>Next</button>"})
	_, agent := r.Lease(t, site.URL("shop.test", "/"), lease.Rights{Level: lease.AskEachStep})
	target := rig.Args{"ref": agent.Ref(t, "button", "Next")}
	click := agent.Go(t, "browser_click", target)
	waiting := r.Owner.Prompt(t)

	lines := rig.NewLog(t, "the watch")
	cmd := r.Command(rig.Program(t, rig.Bridge), "approvals", "--watch", "--json")
	cmd.Stdout = lines
	watch := rig.Start(t, cmd)
	rig.Eventually(t, "the waiting request", func() bool { return strings.Contains(lines.String(), waiting.ID) })
	r.Owner.Deny(t, waiting)
	click.Wait(t).Refused(t, "denied")
	agent.Go(t, "browser_click", target)
	later := r.Owner.Prompt(t)
	rig.Eventually(t, "the later request", func() bool { return strings.Contains(lines.String(), later.ID) })

	r.Service.Stop(t)
	if code := watch.Wait(t); code == 0 || !strings.Contains(watch.Log.String(), "the service has stopped") {
		t.Errorf("the watch exited with %d: %s", code, watch.Log)
	}
	var ids string
	for line := range strings.Lines(lines.String()) {
		var prompt gate.Prompt
		if err := json.Unmarshal([]byte(line), &prompt); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		ids += prompt.ID + " "
	}
	if want := waiting.ID + " " + later.ID + " "; ids != want {
		t.Errorf("the watch printed %q, want %q", ids, want)
	}
}
