package e2e

import (
	_ "embed"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

//go:embed testdata/desk.html
var deskPage string

// testHelpdesk does a whole job in a single-page application, with routine clicks allowed.
func testHelpdesk(t *testing.T, r *rig.Rig) {
	site := newShop(t, rig.Pages{"/tickets": deskPage})
	_, agent := r.Lease(t, site.at("/tickets"), mayClick)
	await := func(text string) { agent.Call(t, "browser_wait", rig.Args{"text": text}).OK(t) }
	await("Printer 15")
	agent.Call(t, "browser_scroll", rig.Args{"direction": "bottom"}).OK(t)
	await("Printer 30")
	rig.Contains(t, agent.Call(t, "browser_click", refAfter(t, agent.Snapshot(t), "Printer 17 ", "clickable")).OK(t), "Opened #17")
	agent.Call(t, "browser_press", rig.Args{"key": "F5"}).Refused(t, "browser_navigate")

	agent.Call(t, "browser_click", on(t, agent, "button", "New ticket")).OK(t)
	agent.Call(t, "browser_click", on(t, agent, "link", "Reports")).Refused(t, `covered by: dialog "New ticket"`)
	_, reply := allowed(t, r, agent, "browser_click", on(t, agent, "button", "Create"))
	rig.Contains(t, reply.OK(t), "does not accept", `"Subject": Please fill`)

	site.received()
	allowed(t, r, agent, "browser_steps", rig.Args{"steps": []rig.Args{
		on(t, agent, "textbox", "Subject", "action", "type", "text", "Jam"),
		on(t, agent, "textbox", "Due", "action", "type", "text", "2027-02-03"),
		on(t, agent, "combobox", "Assignee", "action", "select", "values", []string{"Grace Hopper"}),
		on(t, agent, "textbox", "Describe the problem", "action", "type", "text", "Paper everywhere"),
		on(t, agent, "button", "Create", "action", "click"),
	}})
	await("Ticket created")
	rig.Contains(t, strings.Join(site.received(), "\n"), "/api/tickets Jam|2027-02-03|Grace Hopper|Paper everywhere")

	agent.Call(t, "browser_click", on(t, agent, "button", "Shortcuts")).OK(t)
	rig.Contains(t, agent.Call(t, "browser_click", on(t, agent, "button", "Close")).OK(t), "removed:")
}
