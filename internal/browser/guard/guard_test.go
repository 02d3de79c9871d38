package guard_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"bridge/internal/audit"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
	"bridge/internal/gate"
)

func TestAHeldWrite(t *testing.T) {
	run(t, "is shown, sent once, and recorded without its content", func(f *fixture) {
		f.gate.ShowPictures(f.Context())
		id := f.write(f.click("Star"), "PUT", "/items/7", "title", "Blue kettle")
		f.want(id, held)
		f.contains(f.guard.TakeNews(), "is pending")
		prompt := f.answer(allow)
		f.contains(prompt, "browser_write", "Let the page on shop.test change /items/7, as a result of the step: click Star", "title", "Blue kettle")
		if prompt.Picture == nil {
			f.Fatal("the prompt has no picture")
		}
		f.want(id, heldThenSent)
		news := f.guard.TakeNews()
		f.contains(news, "PUT request) was sent")
		f.lacks(news, "/items")
		f.lacks(f.guard.TakeNews(), "write")
		entries, err := audit.Search(f.Context(), f.db, audit.Query{})
		f.must(err)
		f.contains(entries, "browser_write", "allowed by the owner")
		f.lacks(entries, "kettle")
	})
	run(t, "shares a prompt with its action's others, but not with one that comes later", func(f *fixture) {
		action := f.click("Sort")
		first, second := f.write(action, "PUT", "/items/1"), f.write(action, "DELETE", "/items/2")
		f.prompts(1)
		late := f.write(action, "PUT", "/items/3")
		prompt := f.answer(allow)
		f.contains(prompt, "/items/1", "delete /items/2", "may delete")
		f.lacks(prompt, "/items/3")
		f.want(first, heldThenSent)
		f.want(second, heldThenSent)
		f.want(late, held)
		f.contains(f.answer(allow), "/items/3")
		f.want(late, heldThenSent)
	})
	run(t, "beyond what one prompt shows gets another", func(f *fixture) {
		action, last := f.click("Sort"), ""
		for i := range 11 {
			last = f.write(action, "PUT", fmt.Sprint("/items/", i))
		}
		f.answer(allow)
		f.want(last, held)
		f.answer(allow)
		f.want(last, heldThenSent)
	})
	run(t, "that the page gives up takes its prompt along", func(f *fixture) {
		id := f.write(f.click("Star"), "PUT", "/items/7")
		f.prompts(1)
		f.tab.Emit("write.gone", map[string]string{"id": id})
		f.prompts(0)
		f.want(id, held)
		f.contains(f.guard.TakeNews(), "was not sent")
	})
	run(t, "is not said to be sent unless the browser confirms it", func(f *fixture) {
		f.write(f.click("Star"), "PUT", "/items/7")
		f.tab.Handle("write.answer", func(context.Context, drivertest.Call) (any, error) { return nil, errors.New("the link is down") })
		f.answer(allow)
		f.contains(f.guard.TakeNews(), "did not confirm")
	})
	for says, happen := range map[string]func(*fixture){
		"did not answer in time": func(*fixture) { time.Sleep(6 * time.Minute) },
		"is paused":              func(f *fixture) { f.must(f.gate.Pause()) },
		"stopped everything":     func(f *fixture) { f.must(f.gate.Stop()) },
	} {
		run(t, "fails with: "+says, func(f *fixture) {
			id := f.write(f.click("Star"), "PUT", "/items/7")
			f.prompts(1)
			happen(f)
			f.want(id, heldThenFailed)
			f.contains(f.guard.TakeNews(), "was not sent", says)
			f.must(f.gate.Resume())
			f.want(f.write(f.click("Star"), "PUT", "/items/7"), held)
		})
	}
}

func TestWhatGoesUnasked(t *testing.T) {
	run(t, "reading and bookkeeping", func(f *fixture) {
		action := f.click("Inbox")
		f.want(f.write(action, "POST", "/graphql", "query", "query Rows { id }"), sent)
		f.want(f.write(action, "POST", "/telemetry"), sent)
		f.lacks(f.guard.TakeNews(), "write")
		f.want(f.write(action, "POST", "/items"), held)
	})
	run(t, "what the page repeats by itself, but not what it only retries", func(f *fixture) {
		for range 2 {
			beat := request(protocol.NoAction, "POST", "/tick")
			beat.Waits = false
			f.emit(beat)
			time.Sleep(time.Second)
		}
		f.click("Inbox")
		f.want(f.write(protocol.NoAction, "POST", "/tick"), sent)
		for range 3 {
			f.want(f.write(protocol.NoAction, "POST", "/items"), held)
			time.Sleep(time.Second)
		}
	})
	run(t, "an ordinary change at Edit", func(f *fixture) {
		f.mayEdit = true
		action := f.click("Star")
		f.want(f.write(action, "PUT", "/items/7"), sent)
		f.contains(f.guard.TakeNews(), "was sent")
		f.want(f.write(action, "DELETE", "/items/7"), held)
		other := request(action, "PUT", "")
		other.URL = "https://bank.test/items/7"
		f.want(f.emit(other), held)
	})
}

func TestWhatAnApprovalCovers(t *testing.T) {
	run(t, "its own writes, if they are no graver", func(f *fixture) {
		action := f.approved(effect.Submit)
		f.want(f.write(action, "PUT", "/items/7"), sent)
		f.want(f.write(action, "DELETE", "/items/7"), held)
	})
	run(t, "a late write, for a time", func(f *fixture) {
		action := f.approved(effect.Delete)
		f.click("Help")
		time.Sleep(13 * time.Second)
		f.want(f.write(action, "DELETE", "/items/7"), sent)
		time.Sleep(guard.Lasts)
		f.want(f.write(action, "DELETE", "/items/8"), held)
	})
	run(t, "an untraced write, only closely after", func(f *fixture) {
		f.approved(effect.Submit)
		f.want(f.write(protocol.UnknownAction, "PUT", "/items/7"), sent)
		time.Sleep(3 * time.Second)
		f.want(f.write(protocol.UnknownAction, "PUT", "/items/7"), held)
		f.contains(f.prompts(1), "after the step")
	})
	run(t, "never an earlier action's write", func(f *fixture) {
		tidy := f.click("Tidy")
		own := f.approved(effect.Delete)
		f.want(f.write(tidy, "DELETE", "/items/7"), held)
		f.contains(f.prompts(1), "click Tidy")
		f.want(f.write(protocol.UnknownAction, "DELETE", "/items/7"), held)
		f.want(f.write(protocol.NoAction, "DELETE", "/items/7"), held)
		f.want(f.write(own, "DELETE", "/items/8"), sent)
		form := request(protocol.UnknownAction, "POST", "/items")
		form.Via = protocol.ViaPage
		f.want(f.emit(form), sent)
	})
	run(t, "not an autosave of what was typed since", func(f *fixture) {
		action := f.approved(effect.Routine)
		f.want(f.write(action, "PUT", "/notes/1"), sent)
		f.act(guard.Cause{Summary: "Type in Note", Edits: true})
		f.want(f.write(action, "PUT", "/notes/1"), held)
	})
}

func TestADenial(t *testing.T) {
	denied := func(f *fixture) gate.Prompt {
		id := f.write(f.click("Star"), "PUT", "/items/7", "title", "a")
		prompt := f.answer(gate.Answer{Reason: "not that one"})
		f.want(id, heldThenFailed)
		f.contains(f.guard.TakeNews(), "denied by the owner", "stays blocked", "reload", "not that one")
		return prompt
	}
	run(t, "blocks its kind for the whole lease, and no other", func(f *fixture) {
		denied(f)
		time.Sleep(2 * gate.DenialLasts)
		f.mayEdit = true
		f.want(f.write(f.click("Other"), "PUT", "/items/8", "title", "b"), failed)
		f.contains(f.guard.TakeNews(), "denied that kind")
		f.want(f.write(f.click("Other"), "PUT", "/notes/8"), sent)
		f.prompts(0)
	})
	run(t, "ends with its lease", func(f *fixture) {
		denied(f)
		f.endLease()
		f.newLease()
		id := f.write(f.click("Star"), "PUT", "/items/7", "title", "a")
		f.answer(allow)
		f.want(id, heldThenSent)
	})
	run(t, "can be taken back", func(f *fixture) {
		if _, found := f.gate.TakeBack(denied(f).ID); !found {
			f.Fatal("the denial is not listed")
		}
		f.write(f.click("Star"), "PUT", "/items/7", "title", "a")
		f.prompts(1)
	})
	run(t, "for once blocks nothing", func(f *fixture) {
		f.write(f.click("Star"), "PUT", "/items/7")
		f.answer(gate.Answer{Once: true})
		f.lacks(f.guard.TakeNews(), "blocked")
		f.write(f.click("Star"), "PUT", "/items/7")
		f.prompts(1)
	})
	run(t, "also decides the writes of its kind that queue behind it", func(f *fixture) {
		action := f.click("Star")
		f.write(action, "PUT", "/items/7")
		f.prompts(1)
		queued := f.write(action, "PUT", "/items/8")
		f.answer(deny)
		f.prompts(0)
		f.want(queued, heldThenFailed)
	})
	run(t, "gives way to a later approval only for that action's own write", func(f *fixture) {
		denied(f)
		time.Sleep(2 * guard.Lasts)
		action := f.approved(effect.Submit)
		f.want(f.write(protocol.NoAction, "PUT", "/items/7"), failed)
		f.want(f.write(action, "PUT", "/items/7"), sent)
	})
}

func TestRules(t *testing.T) {
	for offer, afterLease := range map[string]int{"rule": 1, "rule-always": 0} {
		run(t, offer, func(f *fixture) {
			action := f.click("Star")
			f.write(action, "PUT", "/items/7")
			f.write(action, "PUT", "/notes/7")
			f.answer(gate.Answer{Allow: true, Offer: offer})
			f.contains(f.gate.Grants(), guard.RuleKind, "/items/*", "/notes/*", "on shop.test")
			f.want(f.write(f.click("Star"), "PUT", "/notes/8"), sent)
			f.write(f.click("Star"), "PUT", "/items/8", "status", "deleted")
			if prompt := f.answer(allow); len(prompt.Offers) > 0 {
				f.Fatalf("a sensitive write offers %v", prompt.Offers)
			}
			f.endLease()
			f.newLease()
			f.write(f.click("Star"), "PUT", "/items/9")
			f.prompts(afterLease)
		})
	}
	run(t, "is one caller's", func(f *fixture) {
		f.write(f.click("Star"), "PUT", "/items/7")
		f.answer(gate.Answer{Allow: true, Offer: "rule-always"})
		f.caller = f.gate.Admit(gate.Identity{Name: "Another"})
		f.newLease()
		f.want(f.write(f.click("Star"), "PUT", "/items/7"), held)
	})
}

func TestHowLongTheGuardStays(t *testing.T) {
	run(t, "for a time after the last action", func(f *fixture) {
		f.wantRecent(false)
		f.click("Tidy")
		start := time.Now()
		f.guard.Linger(f.Context())
		if took := time.Since(start); took != guard.Lasts {
			f.Fatalf("it stayed for %v", took)
		}
	})
	run(t, "until the person uses the tab", func(f *fixture) {
		f.click("Tidy")
		f.wantRecent(true)
		f.tab.Emit("person", nil)
		f.wantRecent(false)
	})
	run(t, "while a write is held, which asks although its caller has gone", func(f *fixture) {
		action := f.click("Tidy")
		f.gate.Dismiss(f.caller)
		f.endLease()
		id := f.write(action, "PUT", "/items/7")
		time.Sleep(2 * guard.Lasts)
		f.wantRecent(true)
		if prompt := f.answer(allow); len(prompt.Offers) > 0 {
			f.Fatalf("a lease that is over offers %v", prompt.Offers)
		}
		f.want(id, heldThenSent)
		f.wantRecent(false)
	})
}
