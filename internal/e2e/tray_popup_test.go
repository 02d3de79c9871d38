package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/extension/identity"
	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

func (s *story) attachFromThePopup(t *testing.T) {
	popup := s.openPopup(t)
	popup.Do(t, chromedp.Click(chromedp.ID("attach")))
	s.watcher.Prompt(t)
	s.agent.Call(t, "browser_snapshot", nil).Refused(t)
	s.desktop.Allow(t)
	if attached := s.awaitLease(t, lease.Active); attached.Interact {
		t.Fatal("the popup gave Interact, which was not ticked")
	}
	if page := s.agent.Snapshot(t); !strings.Contains(page, "Claims received: 1") {
		t.Fatalf("the agent does not see the one claim:\n%s", page)
	}

	popup = s.openPopup(t)
	popup.Await(t, `document.body.innerText.includes("Read only")`)
	popup.Do(t, chromedp.Click(chromedp.ID("take-over")))
	s.awaitLease(t, lease.TakenOver)
	popup.Await(t, `document.body.innerText.includes("in your hands")`)
	popup.Do(t, chromedp.Click(chromedp.ID("detach")))
	s.watcher.Await(t, "the lease to end", func(now owner.State) bool { return len(now.Leases) == 0 })

	popup.Await(t, `document.body.innerText.includes("Attach this tab")`)
	popup.Do(t, chromedp.Click(chromedp.ID("level-edit")))
	popup.Do(t, chromedp.Click(chromedp.ID("attach")))
	s.watcher.Prompt(t)
	s.desktop.Allow(t)
	if attached := s.awaitLease(t, lease.Active); attached.Level != lease.Edit {
		t.Fatalf("the popup gave %v, want Edit", attached.Level)
	}
	s.Bridge(t, "block", "expenses.test").OK(t)
	s.openPopup(t).Await(t, `document.body.innerText.includes("This site is blocked")`)
}

func (s *story) openPopup(t *testing.T) *rig.Tab {
	t.Helper()
	s.desktop.Window(t, browserWindow)
	rig.Eval[any](t, s.browser.Worker(), "chrome.action.openPopup()")
	popup := &rig.Tab{}
	rig.Eventually(t, "the popup", func() bool {
		targets, _ := chromedp.Targets(s.browser.Context)
		for _, target := range targets {
			if target.URL == "chrome-extension://"+identity.ID+"/popup.html" && !target.Attached {
				popup.Context, popup.Close = chromedp.NewContext(s.browser.Context, chromedp.WithTargetID(target.TargetID))
				t.Cleanup(popup.Close)
			}
		}
		return popup.Context != nil
	})
	if err := chromedp.Do(popup.Context); err != nil {
		t.Fatal(err)
	}
	return popup
}
