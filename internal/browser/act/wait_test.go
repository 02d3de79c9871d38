package act_test

import (
	"errors"
	"testing"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/snapshot"
	"bridge/internal/wire"
)

// load has a new page arrive after a delay.
func (f *fixture) load(delay time.Duration, phase, failure string) {
	f.loading("started", "")
	f.after(delay, func() {
		f.status = "Thank you"
		f.loading(phase, failure)
	})
}

func TestAnActionWaitsForWhatItStarted(t *testing.T) {
	download := func(f *fixture, delay time.Duration, end object) {
		f.Emit("download", object{"state": "started"})
		f.after(delay, func() { f.Emit("download", end) })
	}
	saved := object{"state": "complete", "path": "/downloads/bill.pdf"}
	request := func(f *fixture, delay time.Duration) {
		f.Emit("requests", object{"open": 1})
		f.after(delay, func() {
			f.status = "Saved"
			f.Emit("requests", object{"open": 0})
		})
	}
	for _, c := range []struct {
		title string
		start func(*fixture)
		takes time.Duration
		says  string
	}{
		{"a load", func(f *fixture) { f.load(3*time.Second, "complete", "") }, 3 * time.Second, "Thank you"},
		{"a load that is only parsed", func(f *fixture) { f.load(3*time.Second, "parsed", "") }, 4 * time.Second, "Thank you"},
		{"an endless load", func(f *fixture) { f.load(time.Hour, "complete", "") }, 17 * time.Second, "still loading"},
		{"an aborted load", func(f *fixture) { f.load(time.Second, "failed", "net::ERR_ABORTED") }, time.Second, "Clicked"},
		{"a load that never starts", func(f *fixture) { f.outcome["leaving"] = true }, time.Second, "Clicked"},
		{"a request", func(f *fixture) { request(f, time.Second) }, time.Second, "Saved"},
		{"a slow request", func(f *fixture) { request(f, time.Hour) }, 2 * time.Second, "still waiting for its server"},
		{"a download", func(f *fixture) { download(f, time.Second, saved) }, time.Second, "/downloads/bill.pdf"},
		{"a failed download", func(f *fixture) { download(f, time.Second, object{"state": "failed", "error": "no space"}) }, time.Second, "failed (no space)"},
		{"a slow download", func(f *fixture) { download(f, time.Hour, saved) }, 3 * time.Second, "a later reply will say"},
	} {
		scenario(t, c.title, func(f *fixture) {
			f.reacts(func() { c.start(f) })
			start := time.Now()
			f.says(f.done(f.approve(f.plan(click(save)))), c.says)
			f.took(start, c.takes)
		})
	}
	scenario(t, "a failed load leaves the outcome unknown", func(f *fixture) {
		f.reacts(func() { f.load(time.Second, "failed", "net::ERR_CONNECTION_RESET") })
		_, err := f.approve(f.plan(click(pay)))
		f.unknown(err, "ERR_CONNECTION_RESET")
	})
	scenario(t, "a late download is told of once", func(f *fixture) {
		f.Emit("download", saved)
		f.says(f.done(f.page.Snapshot(f.t.Context(), snapshot.Options{})), "bill.pdf")
		f.lacks(f.done(f.page.Snapshot(f.t.Context(), snapshot.Options{})), "bill.pdf")
	})
}

func TestWait(t *testing.T) {
	for _, c := range []struct {
		title       string
		condition   act.Condition
		takes       time.Duration
		says, fails string
	}{
		{"text that is there", act.Condition{Text: "ready"}, 0, "The wait is over.", ""},
		{"text that comes", act.Condition{Text: "paid"}, 3 * time.Second, "Paid", ""},
		{"text that goes", act.Condition{Gone: "Ready"}, 3 * time.Second, "Paid", ""},
		{"any change", act.Condition{}, 3 * time.Second, "The page changed.", ""},
		{"no change in time", act.Condition{Timeout: 2}, 2 * time.Second, "Nothing changed in 2s.", ""},
		{"the default limit", act.Condition{Text: "Shipped"}, 10 * time.Second, "", "timed out after 10s"},
		{"the longest limit", act.Condition{Text: "Paid", Gone: "Save", Timeout: 1e12}, 45 * time.Second, "", "timed out after 45s"},
	} {
		scenario(t, c.title, func(f *fixture) {
			f.after(2900*time.Millisecond, func() { f.status = "Paid" })
			start := time.Now()
			if report, err := f.page.Wait(f.t.Context(), c.condition); c.fails != "" {
				f.failed(err, c.fails)
			} else {
				f.says(f.done(report, err), c.says)
			}
			f.took(start, c.takes)
		})
	}
}

func TestNavigation(t *testing.T) {
	const address = "https://help.test/orders?key=hunter2"
	plan := func(f *fixture) *act.Plan {
		plan, err := f.page.PlanNavigation(f.t.Context(), address, "https://help.test")
		f.ok(err)
		return plan
	}
	failing := func(f *fixture, with error) error {
		f.reply("navigate", func(object) (any, error) { return nil, with })
		_, err := f.approve(plan(f))
		return err
	}
	scenario(t, "the owner sees a redacted address", func(f *fixture) {
		visit := plan(f)
		f.equal(visit.Summary(visit.Origin(shop)), `Go to "/orders" on help.test`)
		f.lists(f.prompt(visit), "Address: https://help.test/orders?key=[secret]")
		f.equal(len(f.Calls("navigate")), 0)
	})
	scenario(t, "the browser gets the real one", func(f *fixture) {
		f.reply("navigate", func(object) (any, error) { f.load(2*time.Second, "complete", ""); return nil, nil })
		f.says(f.done(f.approve(plan(f))), "Navigated.", "Thank you")
		f.equal(f.last("navigate")["url"], address)
	})
	scenario(t, "refused", func(f *fixture) {
		f.failed(failing(f, &wire.Error{Code: "refused", Message: "not granted"}), "not granted")
	})
	scenario(t, "unanswered", func(f *fixture) { f.unknown(failing(f, errors.New("no answer")), "no answer") })
	scenario(t, "a read follows a page that is replaced under it", func(f *fixture) {
		f.reply("read", func(object) (any, error) {
			if f.status == "Ready" {
				f.load(time.Second, "complete", "")
				return nil, driver.ErrUnloaded
			}
			return f.read(), nil
		})
		f.says(f.done(f.page.Snapshot(f.t.Context(), snapshot.Options{})), "Thank you")
	})
}
