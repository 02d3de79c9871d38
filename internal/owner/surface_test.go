package owner_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/chat"
	"bridge/internal/chat/channels"
	"bridge/internal/chat/chattest"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/remote"
	"bridge/internal/service"
)

type rule int

const (
	trusted rule = iota
	confirmed
	refused
)

type surface struct {
	name string
	host owner.Host
	rule rule
	open func(*service.Service) owner.API
}

func command(key string) func(*service.Service) owner.API {
	return func(s *service.Service) owner.API { return &owner.Client{Home: s.Home, Key: key} }
}

var surfaces = []surface{
	{"the window", owner.Tray, trusted, (*service.Service).Window},
	{"the tray menu", owner.Tray, confirmed, (*service.Service).Menu},
	{"the popup under the tray", owner.Tray, confirmed, (*service.Service).Popup},
	{"a command under the tray", owner.Tray, confirmed, command("")},
	{"a command with the key under the tray", owner.Tray, confirmed, command(key)},
	{"the hosting command", owner.Serve, trusted, (*service.Service).Terminal},
	{"the popup under serve", owner.Serve, confirmed, (*service.Service).Popup},
	{"a command with the key", owner.Serve, trusted, command(key)},
	{"a command with a wrong key", owner.Serve, refused, command("a guess")},
	{"a command with no key", owner.Serve, refused, command("")},
}

func onEachSurface(t *testing.T, test func(*testing.T, *service.Service, owner.API, rule)) {
	services := map[owner.Host]*service.Service{owner.Tray: start(t, newHome(t), owner.Tray), owner.Serve: start(t, newHome(t), owner.Serve)}
	for _, s := range surfaces {
		t.Run(s.name, func(t *testing.T) { test(t, services[s.host], s.open(services[s.host]), s.rule) })
	}
}

// widenings each call a method, and report whether it got as far as its effect.
var widenings = map[string]func(context.Context, *service.Service, owner.API) (bool, error){
	"resume": func(ctx context.Context, s *service.Service, api owner.API) (bool, error) {
		defer func() { _ = s.Gate.Resume() }()
		err := errors.Join(s.Gate.Pause(), owner.Resume(ctx, api))
		return !s.Gate.Paused(), err
	},
	"revoke-access": func(ctx context.Context, s *service.Service, api owner.API) (bool, error) {
		if err := owner.Block(ctx, api, "bank.test"); err != nil {
			return false, err
		}
		err := owner.Revoke(ctx, api, s.Gate.Grants()[0].ID)
		return s.Gate.CheckSite("https://bank.test") == nil, err
	},
	"tabs": func(ctx context.Context, _ *service.Service, api owner.API) (bool, error) {
		_, err := owner.Tabs(ctx, api)
		return says(err, "no browser is connected"), err
	},
	"dashboard": func(ctx context.Context, _ *service.Service, api owner.API) (bool, error) {
		link, err := owner.OpenDashboard(ctx, api)
		return link.URL != "", err
	},
	"open-door": func(ctx context.Context, _ *service.Service, api owner.API) (bool, error) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		var opened atomic.Bool
		err := owner.Foreground(ctx, api, remote.ForegroundRequest{NoTunnel: true, Port: new(0)}, func(opening remote.Opening) {
			opened.Store(opening.Token != "")
			stop()
		})
		return opened.Load(), err
	},
	"pair-account": func(ctx context.Context, _ *service.Service, api owner.API) (bool, error) {
		var asked atomic.Bool
		account := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Store(true) }))
		defer account.Close()
		err := owner.Pair(ctx, api, remote.PairRequest{Service: account.URL}, nil)
		return asked.Load(), err
	},
	"full-access": func(ctx context.Context, _ *service.Service, api owner.API) (bool, error) {
		err := owner.SetFullAccess(ctx, api, true)
		return says(err, "is not paired"), err
	},
	"set-up-chat": func(ctx context.Context, _ *service.Service, api owner.API) (bool, error) {
		_, err := owner.SetUpChat(ctx, api, owner.ChatSetup{Channel: channels.All[0].ID})
		// This is the channel's own reply to a set-up with no key.
		return says(err, "no bird wears that ring"), err
	},
}

func TestEachMethodThatWidensIsTested(t *testing.T) {
	// The first has a test of its own. The others ask only about a real tab, which the end-to-end tests have.
	tested := append(slices.Collect(maps.Keys(widenings)), "allow", "attach-tab", "steer", "set-level")
	if declared := slices.Sorted(slices.Values(owner.WideningMethods())); !slices.Equal(declared, slices.Sorted(slices.Values(tested))) {
		t.Errorf("these widen: %q, but these are tested: %q", declared, tested)
	}
}

func TestWhoMayWiden(t *testing.T) {
	listed := channels.All
	t.Cleanup(func() { channels.All = listed })
	_, channel := chattest.New()
	channels.All = []chat.Channel{channel}
	onEachSurface(t, func(t *testing.T, s *service.Service, api owner.API, rule rule) {
		for name, widen := range widenings {
			var ran bool
			call := func() (err error) {
				ran, err = widen(t.Context(), s, api)
				return err
			}
			switch rule {
			case trusted:
				if err := call(); !ran {
					t.Errorf("%s did not run: %v", name, err)
				}
			case refused:
				if err := call(); ran || !errors.Is(err, owner.ErrKeyNeeded) || lastEntry(t, api).Outcome != audit.Refused {
					t.Errorf("%s ran: %t, gave %v, and left %+v", name, ran, err, lastEntry(t, api))
				}
			case confirmed:
				done := inBackground(call)
				must(t, owner.Deny(t.Context(), s.Window(), owner.Denial{ID: nextPrompt(t, s.Window()).ID}))
				if err := <-done; ran || !says(err, "denied") {
					t.Errorf("once denied, %s ran: %t, and gave %v", name, ran, err)
				}
				done = inBackground(call)
				must(t, owner.Approve(t.Context(), s.Window(), owner.Approval{ID: nextPrompt(t, s.Window()).ID}))
				if err := <-done; !ran {
					t.Errorf("once confirmed, %s did not run: %v", name, err)
				}
			}
		}
	})
}

func TestOnlyATrustedSurfaceApprovesButAnyDenies(t *testing.T) {
	onEachSurface(t, func(t *testing.T, s *service.Service, api owner.API, rule rule) {
		listing := func() error {
			_, err := owner.Tabs(t.Context(), s.Menu())
			return err
		}
		done := inBackground(listing)
		id := nextPrompt(t, api).ID
		err := owner.Approve(t.Context(), api, owner.Approval{ID: id})
		switch {
		case rule == trusted:
			if must(t, err); !says(<-done, "no browser is connected") {
				t.Error("the approved request did not run")
			}
			done = inBackground(listing)
			id = nextPrompt(t, api).ID
		case rule == confirmed && !says(err, "only in Bridge's own dialog"), rule == refused && !errors.Is(err, owner.ErrKeyNeeded):
			t.Fatalf("the approval gave %v", err)
		}
		must(t, owner.Deny(t.Context(), api, owner.Denial{ID: id, Reason: "not now"}))
		if err = <-done; !errors.Is(err, gate.ErrDenied) {
			t.Errorf("the denied request gave %v", err)
		}
		if reason := gate.ReasonOf(err); !strings.HasSuffix(reason, `"not now"`) || strings.HasPrefix(reason, "The owner's reason") != (rule == trusted) {
			t.Errorf("the reason came as %q", reason)
		}
	})
}

func TestAnySurfaceTakesAccessAwayUnasked(t *testing.T) {
	onEachSurface(t, func(t *testing.T, s *service.Service, api owner.API, _ rule) {
		caller := s.Gate.Admit(gate.Identity{Name: "An agent", Door: "mcp"})
		for name, narrow := range map[string]owner.Action{
			"pause": owner.Pause, "stop": owner.Stop, "revoke": owner.Revoke.With(caller.ID), "detach": owner.Steer.With(owner.Steering{Command: lease.Detach}),
		} {
			must(t, narrow(t.Context(), api))
			if entry := lastEntry(t, api); entry.Action != name || s.Gate.Paused() != (name == "pause" || name == "stop") {
				t.Errorf("%s left %+v; paused: %t", name, entry, s.Gate.Paused())
			}
			must(t, s.Gate.Resume())
		}
	})
}

func TestAttachTellsNothingWithoutTheKey(t *testing.T) {
	s := start(t, newHome(t), owner.Serve)
	if _, err := owner.Attach(t.Context(), command("")(s), lease.Attachment{Tab: "1"}); !errors.Is(err, owner.ErrKeyNeeded) {
		t.Errorf("without the key: %v", err)
	}
	if _, err := owner.Attach(t.Context(), command(key)(s), lease.Attachment{Tab: "1"}); !says(err, "no browser is connected") {
		t.Errorf("with the key: %v", err)
	}
}

func TestOwnChatPausesAndResumesUnasked(t *testing.T) {
	s := start(t, newHome(t), owner.Tray)
	controls := s.ChatControls(gate.CallerInfo{ID: "chat", Identity: gate.Identity{Name: "The owner, in chat"}}, "chat")
	if must(t, controls.Pause(t.Context())); !s.Gate.Paused() {
		t.Error("Bridge is not paused")
	}
	if must(t, controls.Resume(t.Context())); s.Gate.Paused() || lastEntry(t, s.Window()).CallerName != "The owner, in chat" {
		t.Errorf("the resume left %+v", lastEntry(t, s.Window()))
	}
}

func TestCallsOutsideTheTableAreRefused(t *testing.T) {
	s := start(t, newHome(t), owner.Serve)
	if err := owner.Undeclared(t.Context(), s.Window()); !says(err, "may not widen") {
		t.Errorf("a method that is not declared to widen gave %v", err)
	}
	if _, err := command(key)(s).Invoke(t.Context(), "foreground", nil, nil); !says(err, "restart Bridge") {
		t.Errorf("an unknown method gave %v", err)
	}
	if _, err := command(key)(s).Invoke(t.Context(), "full-access", json.RawMessage(`{"full":1}`), nil); !says(err, "malformed") {
		t.Errorf("an input of another type gave %v", err)
	}
}
