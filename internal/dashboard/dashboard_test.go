package dashboard

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// idleListener is a listener that nothing connects to, so that time can be faked.
type idleListener struct{ closed chan struct{} }

func (q idleListener) Accept() (net.Conn, error) { <-q.closed; return nil, net.ErrClosed }
func (q idleListener) Addr() net.Addr            { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

func (q idleListener) Close() error {
	if q.open() {
		close(q.closed)
	}
	return nil
}

func (q idleListener) open() bool {
	select {
	case <-q.closed:
		return false
	default:
		return true
	}
}

func TestItListensOnlyWhileALinkOrASessionLives(t *testing.T) {
	for name, c := range map[string]struct {
		signInAfter time.Duration
		status      int
	}{"in time": {linkLifetime - time.Second, http.StatusSeeOther}, "too late": {linkLifetime + time.Second, http.StatusUnauthorized}} {
		synctest.Test(t, func(t *testing.T) {
			d, listener := New(Host{Reserve: func(string) {}}), idleListener{make(chan struct{})}
			d.mu.Lock()
			d.link.expires = time.Now().Add(linkLifetime)
			d.serve(listener)
			d.mu.Unlock()
			link, _ := d.Open()
			time.Sleep(c.signInAfter)
			reply := httptest.NewRecorder()
			d.routes().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, link.URL, nil))
			if reply.Code != c.status {
				t.Fatalf("%s: got %d", name, reply.Code)
			}
			time.Sleep(idleTimeout - time.Second)
			if listener.open() != (c.status == http.StatusSeeOther) {
				t.Errorf("%s: listening is %t", name, listener.open())
			}
			time.Sleep(2 * time.Second)
			if listener.open() {
				t.Errorf("%s: it outlived the session", name)
			}
		})
	}
}

func TestOnlyLoopback(t *testing.T) {
	t.Setenv(portVariable, "0")
	for host, allowed := range map[string]bool{"": true, "LocalHost": true, "0.0.0.0": false, "shop.test": false} {
		t.Setenv(hostVariable, host)
		d := New(Host{Reserve: func(string) {}})
		link, err := d.Open()
		if d.Close(); strings.HasPrefix(link.URL, "http://127.0.0.1:") != allowed || (err == nil) != allowed {
			t.Errorf("%q gave %v, %v", host, link, err)
		}
	}
}
