package mcp

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/gate"
	"bridge/internal/wire"
)

var errUnknownKey = &wire.Error{Code: "key", Message: "unknown key"}

// playedService admits callers with the key "good". It answers "look", and drops the link on "crash".
type playedService struct {
	mu            sync.Mutex
	stopped       bool
	hellos, calls int
	page          string
}

func (s *playedService) dial(context.Context) (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil, net.ErrClosed
	}
	s.hellos++
	near, far := net.Pipe()
	go func() {
		if hello, err := wire.ReadHello(far); err != nil || hello.Key != "good" || hello.Role != wire.RoleCaller {
			_ = wire.Welcome(far, errUnknownKey)
			return
		}
		_ = wire.Welcome(far, nil)
		conn := wire.NewConn(far, wire.MaxFrame)
		_ = conn.Serve(func(_ context.Context, request *wire.Request) (any, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.calls++
			if request.Method == "crash" {
				conn.Close()
			}
			return gate.Result{Text: s.page}, nil
		})
	}()
	return near, nil
}

func (s *playedService) expect(t *testing.T, hellos, calls int) {
	t.Helper()
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hellos != hellos || s.calls != calls {
		t.Fatalf("the service saw %d hellos and %d calls, want %d and %d", s.hellos, s.calls, hellos, calls)
	}
}

func TestCallFailsAtOnceWithoutAServiceAndWorksAtOnceWithOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, start := &playedService{stopped: true, page: "a page"}, time.Now()
		l := newServiceClient(t.Context(), service.dial, "good")
		if _, err := l.Call(t.Context(), "look", nil, nil); !errors.Is(err, errNoService) {
			t.Fatalf("got %v, want errNoService", err)
		}
		service.stopped = false
		if result, err := l.Call(t.Context(), "look", nil, nil); err != nil || result.Text != "a page" {
			t.Fatalf("got %+v, %v", result, err)
		}
		if waited := time.Since(start); waited != 0 {
			t.Fatalf("the calls waited %v", waited)
		}
	})
}

func TestCutCallIsUnknownAndNeverRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &playedService{}
		l := newServiceClient(t.Context(), service.dial, "good")
		service.expect(t, 1, 0)
		if _, err := l.Call(t.Context(), "crash", nil, nil); !errors.Is(err, gate.ErrUnknown) {
			t.Fatalf("got %v, want an unknown outcome", err)
		}
		time.Sleep(time.Second)
		service.expect(t, 2, 1)
	})
}

func TestRefusedKeyIsReportedAndNotHammered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &playedService{}
		l := newServiceClient(t.Context(), service.dial, "bad")
		time.Sleep(redialRefusedEvery / 2)
		service.expect(t, 1, 0)
		if _, err := l.Call(t.Context(), "look", nil, nil); !errors.Is(err, errUnknownKey) {
			t.Fatalf("got %v, want the service's refusal", err)
		}
	})
}
