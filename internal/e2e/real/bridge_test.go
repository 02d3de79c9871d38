//go:build real

package real

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

const orderForm = `<title>Order</title><p>Plover catalogue</p>
<form onsubmit="window.sent = this.elements.who.value; return false"><label>Name <input name="who"></label><button>Send order</button></form>`

// startJob runs the installed agent as a job, and returns a function that waits for its end.
func (d *Installation) startJob(t *testing.T, flags ...string) (wait func() jobs.Status) {
	t.Helper()
	prompt := filepath.Join(d.Dir, "prompt.txt")
	Put(t, prompt, "Do it.")
	var (
		status  jobs.Status
		started rig.Output
	)
	// A probe's time is short, and a busy machine can miss it.
	rig.Eventually(t, "a probe to finish", func() bool {
		started = d.Bridge(t, append([]string{"job", "start", "--agent", d.Agent.ID, "--cwd", d.Folder, "--prompt-file", prompt}, flags...)...)
		return !strings.Contains(started.Stderr, "did not answer a check")
	})
	must(t, json.Unmarshal([]byte(started.OK(t)), &status))
	t.Cleanup(func() { d.Bridge(t, "job", "cancel", status.ID) })
	return func() jobs.Status {
		rig.Eventually(t, "the job to end", func() bool {
			must(t, json.Unmarshal([]byte(d.Bridge(t, "job", "status", status.ID).OK(t)), &status))
			return status.State.Ended()
		})
		return status
	}
}

// fillIn reads the page, types a name and sends the form.
func fillIn(a Agent) Script {
	return func(c Conversation) Reply {
		ref := func(control string) string {
			return strings.Trim(regexp.MustCompile(`\[e\d+\]`).FindString(c.Results[0][max(strings.Index(c.Results[0], control), 0):]), "[]")
		}
		switch len(c.Results) {
		case 0:
			return a.MCP("bridge", "browser_snapshot", object{})
		case 1:
			return a.MCP("bridge", "browser_type", object{"ref": ref("textbox"), "text": "Ada from " + a.ID})
		case 2:
			return a.MCP("bridge", "browser_click", object{"ref": ref("button")})
		}
		return Say("Sent.")
	}
}

func TestThroughBridge(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	site := rig.NewSite(t, rig.Pages{"/": orderForm})
	for _, a := range []Agent{Codex, Claude} {
		d := Install(t, a, r.Sandbox)

		t.Run(a.ID+" fills in a form", func(t *testing.T) {
			tab := r.Browser.Open(t, site.URL("shop.test", "/"))
			d.Model.Play(fillIn(a))
			wait := d.startJob(t, "--browser")
			r.Owner.Attach(t, tab, lease.Attachment{Rights: lease.Rights{Level: lease.AskEachStep}, To: r.Owner.Prompt(t).Caller})
			click := r.Owner.Await(t, "the click's prompt", func(state owner.State) bool {
				return len(state.Approvals) == 1 && state.Approvals[0].Action == "browser_click"
			}).Approvals[0]
			if rig.Eval[bool](t, tab, `"sent" in window`) {
				t.Fatal("the form was sent before the owner allowed it")
			}
			r.Owner.Approve(t, click)
			if status := wait(); status.State != jobs.Completed || status.Final != "Sent." {
				t.Fatalf("the job is %s", encode(status))
			}
			tab.Await(t, `window.sent === "Ada from `+a.ID+`"`)
			r.Owner.Await(t, "the lease to end with the task", func(state owner.State) bool { return len(state.Leases) == 0 })
			listed, err := r.Owner.API.Jobs(t.Context())
			must(t, err)
			if stored := encode(listed[0]); !strings.Contains(stored, `"name":"browser_type"`) || strings.Contains(stored, "Plover") {
				t.Errorf("the job's steps lack the browser's calls, or hold the page: %s", stored)
			}
			savedSettings(t, d)
		})

		t.Run(a.ID+" asks through the inbox", func(t *testing.T) {
			d.Model.Play(Steps(a.ShellAsking("touch allowed.txt"), a.ShellAsking("touch denied.txt"), Say("Done.")))
			wait := d.startJob(t, "--interactive")
			first := r.Owner.Prompt(t)
			if _, err := os.Stat(d.path("allowed.txt")); err == nil || !strings.Contains(encode(first), "touch allowed.txt") {
				t.Fatalf("the command ran unasked, or is not shown: %s", encode(first))
			}
			r.Owner.Approve(t, first)
			r.Owner.Deny(t, r.Owner.Prompt(t))
			if status := wait(); !strings.Contains(d.Bridge(t, "job", "status", status.ID).OK(t), `"needs_user_action":true`) || status.Denials != 1 {
				t.Errorf("the job is %s", encode(status))
			}
			d.holds(t, "allowed.txt")
			entries, err := r.Owner.API.Logs(t.Context(), audit.Query{Text: "agent_permission", Limit: 2})
			must(t, err)
			if len(entries) != 2 || entries[0].Outcome != audit.Denied || entries[1].Outcome != audit.Done || entries[1].CallerName != first.CallerName {
				t.Errorf("the record holds %s", encode(entries))
			}
		})
	}
}
