package e2e

import (
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

func TestAgentReadsAnAttachedTab(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.BrowserOptions{})
	site := rig.NewSite(t, rig.Pages{"/": `<title>Shop</title><p>Two items in the basket</p><button>Check out</button>`})
	_, agent := r.Lease(t, site.URL("shop.test", "/"), lease.Rights{})
	snapshot := agent.Snapshot(t)
	rig.FindRef(t, snapshot, "button", "Check out")
	if !strings.Contains(snapshot, "Two items in the basket") {
		t.Fatalf("the snapshot lacks the page's text:\n%s", snapshot)
	}
}
