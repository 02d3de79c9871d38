package e2e

import (
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

const workbench = `<form role=search><input name=q aria-label=Words><button>Go</button></form>
	<div contenteditable role=textbox aria-label=Chapter>Once</div>
	<div class=nb-CodeCell><div><textarea aria-label=Source></textarea></div></div>
	<textarea aria-label="Terminal input"></textarea><button>Sent</button><button>Send now</button>
	<script>document.write('Results for ' + location.search)</script>`

func TestOnlyASensitiveActionAsksBeforehand(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	_, agent := r.Lease(t, newShop(t, rig.Pages{"/": workbench}).at("/"), lease.Rights{Level: lease.Browse})
	prompts := r.Owner.ApproveAll(t)

	rig.Contains(t, agent.Call(t, "browser_click", on(t, agent, "button", "Go")).OK(t), "Results for ?q=")
	agent.Call(t, "browser_type", on(t, agent, "textbox", "Words", "text", "kettle", "submit", true)).OK(t)
	rig.Contains(t, agent.Snapshot(t), "Results for ?q=kettle")
	agent.Call(t, "browser_press", on(t, agent, "textbox", "Chapter", "key", "Enter")).OK(t)
	agent.Call(t, "browser_click", on(t, agent, "button", "Sent")).OK(t)

	agent.Call(t, "browser_press", on(t, agent, "textbox", "Source", "key", "Shift+Enter")).OK(t)
	agent.Call(t, "browser_press", on(t, agent, "textbox", "Terminal input", "key", "Shift+Enter")).OK(t)
	agent.Call(t, "browser_click", on(t, agent, "button", "Send now")).OK(t)
	asked := prompts()
	if len(asked) != 3 {
		t.Fatalf("want a prompt for each of the last three actions alone; got %+v", asked)
	}
	rig.Contains(t, asked[0].Summary+asked[0].Warning, "Source", "run code")
	rig.Contains(t, asked[1].Summary+asked[1].Warning, "Terminal", "run code")
	rig.Contains(t, asked[2].Summary+asked[2].Warning, "Send now", "send a message")
}
