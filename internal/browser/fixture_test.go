package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bridge/extension"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/lease"
	"bridge/internal/chromium"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/wire"
)

const (
	shop  = "https://shop.test"
	login = "https://login.test"
)

// fixture is the browser tools on a real gate and database, with fake browsers and a fake clock.
type fixture struct {
	*testing.T
	home   store.Home
	gate   *gate.Gate
	power  *Power
	caller *gate.Caller
}

func run(t *testing.T, name string, test func(*fixture)) {
	t.Run(name, func(t *testing.T) {
		t.Setenv(chromium.Variable, "/no/such/browser")
		synctest.Test(t, func(t *testing.T) {
			f := &fixture{T: t, home: store.Home(t.TempDir())}
			db, err := store.Open(f.home)
			f.must(err)
			f.gate, err = gate.New(f.home, db, settings.NewFile(f.home), func() {})
			f.must(err)
			f.power = New(f.gate, f.home, db, settings.NewFile(f.home), func() {})
			f.gate.Register(f.power.Actions()...)
			f.caller = f.gate.Admit(gate.Identity{Name: "Agent"})
			t.Cleanup(func() {
				time.Sleep(time.Minute)
				f.must(db.Close())
			})
			test(f)
		})
	})
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) configure(text string) {
	f.must(os.WriteFile(f.home.SettingsPath(), []byte(text), 0o600))
}

// installChromium makes the headless route available. No test here allows it, so the program never runs.
func (f *fixture) installChromium() {
	program, err := os.Executable()
	f.must(err)
	f.Setenv(chromium.Variable, program)
}

// connectExtension links a browser that shows the shop in tab 1, and in which a new tab lands on newTabAt.
func (f *fixture) connectExtension(newTabAt string) {
	near, far := net.Pipe()
	conn := wire.NewConn(far, wire.MaxFrame)
	context.AfterFunc(f.Context(), conn.Close)
	origins := map[int]string{1: shop, 2: newTabAt}
	go func() { _ = f.power.Hub.Serve(wire.NewConn(near, wire.MaxFrame), os.Getpid(), nil) }()
	go func() {
		_ = conn.Serve(func(_ context.Context, request *wire.Request) (any, error) {
			var args struct {
				Tab int
				URL string
			}
			_ = json.Unmarshal(request.Body, &args)
			return map[string]any{
				"hello":     map[string]string{"build": extension.Build(), "name": "Chromium"},
				"tabs":      []driver.TabInfo{{ID: 1, Title: "Orders", URL: shop + "/", Origin: shop}},
				"open":      driver.TabInfo{ID: 2, Origin: newTabAt},
				"redactUrl": args.URL,
				"lease":     map[string]string{"origin": origins[args.Tab]},
			}[request.Method], nil
		})
	}()
	synctest.Wait()
}

// lend gives the caller, or with nil the next to ask, a fake tab on the shop.
func (f *fixture) lend(caller *gate.Caller, route driver.Route, level lease.Level) *drivertest.Tab {
	page := drivertest.NewBrowser(f.Context(), route).Open(shop)
	_, err := f.power.Leases.Grant(page.Info(), caller, lease.Rights{Level: level}, []string{shop})
	f.must(err)
	return page
}

// ask makes a call, which must raise a prompt if there is an answer and none otherwise.
// It returns the prompt, and the reply or "refused: " and the reason.
func (f *fixture) ask(answer *gate.Answer, tool, input string) (prompt gate.Prompt, reply string) {
	f.Helper()
	done := make(chan string, 1)
	go func() {
		result, err := f.gate.Call(f.Context(), f.caller, tool, json.RawMessage(input))
		if err != nil {
			result.Text = "refused: " + err.Error()
		}
		done <- result.Text
	}()
	synctest.Wait()
	switch prompts := f.gate.Prompts(); {
	case answer == nil && len(prompts) > 0:
		f.Fatalf("%s %s asked: %s", tool, input, prompts[0].Summary)
	case answer != nil && len(prompts) == 0:
		f.Fatalf("%s %s did not ask: %s", tool, input, <-done)
	case answer != nil:
		prompt = prompts[0]
		f.must(f.gate.Answer(prompt.ID, *answer))
	}
	return prompt, <-done
}

var (
	allow = &gate.Answer{Allow: true}
	deny  = &gate.Answer{Once: true}
)

func (f *fixture) call(tool, input string) string {
	f.Helper()
	_, reply := f.ask(nil, tool, input)
	return reply
}

func (f *fixture) contains(value any, phrases ...string) {
	f.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(value), phrase) {
			f.Fatalf("%q is missing from: %v", phrase, value)
		}
	}
}

func (f *fixture) wantRights(want lease.Rights) {
	f.Helper()
	held, err := f.power.Leases.Use(f.caller, "")
	if err != nil || held.Rights != want {
		f.Fatalf("the rights are %+v (%v); want %+v", held.Rights, err, want)
	}
}
