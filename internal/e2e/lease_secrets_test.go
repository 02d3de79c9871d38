package e2e

import (
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

func TestTheTabsOfALeaseShareTheSecretsThatTheySaw(t *testing.T) {
	t.Parallel()
	// Nothing but a password field tells these from ordinary words.
	const inOpener, inPopup = "marmalade otter", "walnut lantern"
	r := rig.New(t, rig.BrowserOptions{})
	site := newShop(t, rig.Pages{
		"/":        `<title>Ode to ` + inPopup + `</title><input type=password value="` + inOpener + `"><p>Opener likes ` + inPopup + `.</p><a href=/popup target=_blank>Help</a>`,
		"/popup":   `<input type=password value="` + inPopup + `"><p>Popup likes ` + inOpener + `.</p>`,
		"/neutral": `<p>Some like ` + inOpener + `.</p>`,
	})
	_, agent := r.Lease(t, site.at("/"), mayClick)
	opener := rig.Args{"lease": leaseToken.FindString(agent.Call(t, "browser_open", nil).OK(t)), "full": true}
	rig.Contains(t, agent.Snapshot(t), "Opener likes "+inPopup)
	agent.Call(t, "browser_click", on(t, agent, "link", "Help")).OK(t)
	awaitLeases(t, r, lease.Active, lease.Outside)
	allowed(t, r, agent, "browser_open", nil)

	rig.Eventually(t, "the popup's page", func() bool {
		page := agent.Snapshot(t)
		rig.Lacks(t, page, inOpener)
		return strings.Contains(page, "Popup likes")
	})
	page := agent.Call(t, "browser_snapshot", opener).OK(t)
	rig.Contains(t, page, "Opener likes")
	rig.Lacks(t, page, inPopup)
	rig.Eventually(t, "the opener's title to be redacted", func() bool { return !strings.Contains(r.Owner.State(t).Leases[0].Title, inPopup) })

	// A value outlasts the tab that showed it.
	agent.Call(t, "browser_release", rig.Args{"lease": opener["lease"]}).OK(t)
	agent.Call(t, "browser_navigate", rig.Args{"url": "/neutral"}).OK(t)
	page = agent.Snapshot(t)
	rig.Contains(t, page, "Some like")
	rig.Lacks(t, page, inOpener)

	_, stranger := r.Lease(t, site.at("/neutral"), mayRead)
	rig.Contains(t, stranger.Snapshot(t), "Some like "+inOpener)
}
