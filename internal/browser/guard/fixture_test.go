package guard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/guard"
	"bridge/internal/browser/protocol"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

const (
	shop = "https://shop.test"
	// The verdicts that a write has had, in order.
	sent, failed, held, heldThenSent, heldThenFailed = "send", "fail", "hold", "hold send", "hold fail"
)

// fixture is a guard on a real gate, with a fake tab and a fake clock.
type fixture struct {
	*testing.T
	db       *store.DB
	gate     *gate.Gate
	caller   *gate.Caller
	tab      *drivertest.Tab
	guard    *guard.Guard
	endLease context.CancelFunc
	mayEdit  bool
	writes   int
}

func run(t *testing.T, name string, test func(*fixture)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			f, home := &fixture{T: t}, store.Home(t.TempDir())
			var err error
			f.db, err = store.Open(home)
			f.must(err)
			f.gate, err = gate.New(home, f.db, settings.NewFile(home), func() {})
			f.must(err)
			f.caller = f.gate.Admit(gate.Identity{Name: "Agent"})
			f.newLease()
			t.Cleanup(func() {
				time.Sleep(time.Minute)
				f.must(f.db.Close())
			})
			test(f)
		})
	})
}

// newLease goes on with the same caller in another tab.
func (f *fixture) newLease() {
	var lease context.Context
	lease, f.endLease = context.WithCancel(f.Context())
	f.tab = drivertest.NewBrowser(f.Context(), driver.Attached).Open(shop)
	f.tab.Answer("write.answer", nil)
	f.guard = guard.New(f.Context(), f.tab, guard.Config{
		Gate: f.gate, Caller: f.caller, Lease: lease, Blocked: &guard.Blocked{},
		Origin: func() string { return shop }, MayEdit: func(origin string) bool { return f.mayEdit && origin == shop },
	})
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
	synctest.Wait()
}

func (f *fixture) act(cause guard.Cause) int {
	cause.Picture = func(context.Context) image.Image { return image.NewRGBA(image.Rect(0, 0, 1, 1)) }
	action := f.guard.Begin(cause)
	action.End()
	return action.ID
}

func (f *fixture) click(name string) int {
	return f.act(guard.Cause{Summary: "Click " + name, Effect: effect.Routine})
}

func (f *fixture) approved(class effect.Class) int {
	return f.act(guard.Cause{Summary: "Click Go", Effect: class, Approved: true})
}

// request is a write of the page, with fields as name, value.
func request(action int, method, path string, fields ...string) protocol.Write {
	w := protocol.Write{Via: protocol.ViaFetch, Method: method, URL: shop + path, Granted: true, Body: protocol.BodyFields, Action: action, Waits: true, Shape: path}
	for i := 0; i < len(fields); i += 2 {
		w.Fields = append(w.Fields, protocol.WriteField{Name: fields[i], Value: fields[i+1]})
	}
	return w
}

func (f *fixture) emit(w protocol.Write) (id string) {
	f.writes++
	w.ID = strconv.Itoa(f.writes)
	f.tab.Emit("write", w)
	synctest.Wait()
	return w.ID
}

func (f *fixture) write(action int, method, path string, fields ...string) (id string) {
	return f.emit(request(action, method, path, fields...))
}

func (f *fixture) want(id, want string) {
	f.Helper()
	synctest.Wait()
	var got []string
	for _, call := range f.tab.Calls("write.answer") {
		var answer protocol.WriteAnswer
		if f.must(json.Unmarshal(call.Args, &answer)); answer.ID == id {
			got = append(got, string(answer.Verdict))
		}
	}
	if strings.Join(got, " ") != want {
		f.Fatalf("write %s got %q; want %q", id, got, want)
	}
}

func (f *fixture) prompts(want int) []gate.Prompt {
	f.Helper()
	time.Sleep(200 * time.Millisecond)
	synctest.Wait()
	prompts := f.gate.Prompts()
	if len(prompts) != want {
		f.Fatalf("%d prompts wait; want %d: %v", len(prompts), want, prompts)
	}
	return prompts
}

// answer decides the only prompt, and returns it.
func (f *fixture) answer(answer gate.Answer) gate.Prompt {
	f.Helper()
	prompt := f.prompts(1)[0]
	f.must(f.gate.Answer(prompt.ID, answer))
	return prompt
}

func (f *fixture) contains(value any, phrases ...string) {
	f.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(value), phrase) {
			f.Fatalf("%q is missing from: %v", phrase, value)
		}
	}
}

func (f *fixture) lacks(value any, phrase string) {
	f.Helper()
	if strings.Contains(fmt.Sprint(value), phrase) {
		f.Fatalf("%q must not be in: %v", phrase, value)
	}
}

func (f *fixture) wantRecent(want bool) {
	f.Helper()
	if got := f.guard.Recent(); got != want {
		f.Fatalf("Recent is %v; want %v", got, want)
	}
}

var allow, deny = gate.Answer{Allow: true}, gate.Answer{}
