package httpapi

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/gate"
)

// backend echoes each call, after the test's own function has had its say.
type backend struct {
	before func(context.Context) error
	mu     sync.Mutex
	calls  int
}

func (b *backend) Call(ctx context.Context, action string, input json.RawMessage, report func(gate.Progress)) (gate.Result, error) {
	if action == gate.CollectAction {
		return gate.Result{}, nil
	}
	b.mu.Lock()
	b.calls++
	b.mu.Unlock()
	if b.before != nil {
		report(gate.Progress{Waiting: "Run it"})
		if err := b.before(ctx); err != nil {
			return gate.Result{}, err
		}
	}
	return gate.Result{Text: "ran " + action, Data: map[string]json.RawMessage{action: input}}, nil
}

// door is a server on pipes, so that its time limits can be tested at their real length on fake time.
type door struct {
	*testing.T
	backend
	server      *Server
	connections chan net.Conn
}

func (d *door) Accept() (net.Conn, error) {
	select {
	case conn := <-d.connections:
		return conn, nil
	case <-d.server.Done():
		return nil, net.ErrClosed
	}
}

func (d *door) Close() error   { return nil }
func (d *door) Addr() net.Addr { return &net.TCPAddr{} }

func withDoor(t *testing.T, test func(*door)) {
	synctest.Test(t, func(t *testing.T) {
		d := &door{T: t, connections: make(chan net.Conn)}
		run := gate.Declare[struct{}]("machine_run", "Run", gate.Destroys, nil)
		d.server = newServer(Options{Token: "right", Backend: &d.backend, Actions: []gate.Action{run}, PublicHost: func() string { return "tunnel.test" }})
		go func() { _ = d.server.http.Serve(d) }()
		test(d)
		_ = d.server.Close()
		// The HTTP server lingers for a moment on a connection that it has turned away.
		time.Sleep(time.Second)
	})
}

const (
	local      = "Host: 127.0.0.1:8078\r\n"
	authorised = local + "X-Token: right\r\n"
)

func (d *door) dial(text string) net.Conn {
	client, server := net.Pipe()
	d.connections <- server
	go func() { _, _ = io.WriteString(client, text) }()
	return client
}

func (d *door) send(route, headers, body string) net.Conn {
	return d.dial(fmt.Sprintf("%s HTTP/1.1\r\n%sContent-Length: %d\r\n\r\n%s", route, headers, len(body), body))
}

// want reads a reply, checks its status and that its body holds a text, and closes the connection.
func (d *door) want(conn net.Conn, status int, text string) string {
	d.Helper()
	defer conn.Close()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		d.Fatalf("no reply, want %d %s: %v", status, text, err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || !strings.Contains(string(body), text) || text != "" && response.Header.Get("Content-Type") != "application/json" {
		d.Errorf("got %d %s, want %d %s", response.StatusCode, body, status, text)
	}
	return string(body)
}

func TestOnlyAuthenticRequestsReachAnAction(t *testing.T) {
	withDoor(t, func(d *door) {
		for _, route := range []string{"GET /sysinfo", "POST /mcp", "GET /nothing", "POST /health"} {
			for _, token := range []string{"", "X-Token: wrong\r\n", "X-Token: righ\r\n", "Authorization: Basic right\r\n"} {
				d.want(d.send(route+"?token=right", local+token, ""), 401, `{"error":"bad or missing token"}`)
			}
		}
		for _, route := range []string{"GET /sysinfo", "GET /health", "POST /mcp"} {
			for _, host := range []string{"other.test", "127.0.0.1.other.test", "tunnel.test.other.test", ""} {
				d.want(d.send(route, "Host: "+host+"\r\nX-Token: right\r\nX-Forwarded-Host: tunnel.test\r\n", ""), 403, "unexpected Host")
			}
			for _, origin := range []string{"https://other.test", "null", "http://127.0.0.1:3000"} {
				d.want(d.send(route, authorised+"Origin: "+origin+"\r\n", ""), 403, "no Origin")
			}
		}
		for _, route := range []string{"POST /approve", "POST /resume", "POST /settings", "GET /run"} {
			d.want(d.send(route, authorised+"X-Role: owner\r\n", ""), 404, "no route "+route)
		}
		if d.calls != 0 {
			d.Errorf("%d refused requests reached an action", d.calls)
		}
		d.want(d.send("GET /health", local, ""), 200, `{"ok":true}`)
		d.want(d.send("GET /sysinfo", "Host: Tunnel.test\r\nAuthorization: bearer right\r\n", ""), 200, "machine_sysinfo")
	})
}

func TestRoutesPassOnTheirFields(t *testing.T) {
	withDoor(t, func(d *door) {
		for _, test := range []struct {
			route, body string
			status      int
			want        string
		}{
			{"POST /run", `{"cmd":"ls","cwd":null,"timeout":"5","action":"run"}`, 200, `{"cmd":"ls","timeout":5}`},
			{"POST /run", "\ufeff" + `{"cmd":"ls","timeout":"NaN"}` + "\r\n", 200, `{"cmd":"ls"}`},
			{"POST /run", ``, 400, `'cmd' is required`},
			{"POST /run", `{"cmd"`, 500, `invalid JSON body`},
			{"POST /write", `{"path":"a","content":""}`, 200, `{"content":"","path":"a"}`},
			{"POST /write", `{"path":"a"}`, 400, `'path' and 'content' are required`},
			{"POST /open", `{}`, 400, `'target' is required`},
			{"GET /read?path=a;b+%C3%A9", ``, 200, `{"path":"a;b é"}`},
			{"GET /read", ``, 400, `'path' is required`},
			{"GET /read?path=%zz", ``, 400, `bad url`},
			{"GET /ls", ``, 200, `{"machine_ls":{}}`},
		} {
			d.want(d.send(test.route, authorised, test.body), test.status, test.want)
		}
		for err, status := range map[error]int{
			gate.ErrDenied: 403, gate.Mark(gate.ErrStopped, gate.ErrFailed): 403,
			gate.Mark(errors.New("not a file"), gate.ErrInput): 400, gate.Mark(errors.New("no such file"), gate.ErrFailed): 500,
		} {
			d.before = func(context.Context) error { return err }
			d.want(d.send("GET /ls", authorised, ""), status, err.Error()[:10])
		}
	})
}

func TestSlowAndOversizedRequestsAreTurnedAway(t *testing.T) {
	withDoor(t, func(d *door) {
		const post = "POST /write HTTP/1.1\r\n"
		start := time.Now()
		d.want(d.dial(post+authorised+"Content-Length: 52428801\r\n\r\n"), 413, "50 MiB")
		d.want(d.dial(post+authorised+"Transfer-Encoding: chunked\r\n\r\n3200001\r\n"+strings.Repeat(" ", maxBody+1)), 413, "50 MiB")
		d.want(d.dial(post+local+"Content-Length: 100\r\n\r\n"), 401, "token")
		if waited := time.Since(start); waited != 0 {
			d.Errorf("the refusals took %v", waited)
		}
		_, _ = io.ReadAll(d.dial(post + "Host: 127"))
		d.want(d.dial(post+authorised+"Content-Length: 100\r\n\r\n"+`{"path":"a","content":"b"}`), 408, "too slowly")
		feed := func(piece string, pieces int) net.Conn {
			const fields = `{"path":"a","content":"b"}`
			conn := d.dial(fmt.Sprintf("%s%sContent-Length: %d\r\n\r\n%s", post, authorised, len(fields)+len(piece)*pieces, fields))
			go func() {
				for range pieces {
					time.Sleep(time.Second)
					if _, err := io.WriteString(conn, piece); err != nil {
						return
					}
				}
			}()
			return conn
		}
		d.want(feed(" ", 60), 408, "too slowly")
		if waited := time.Since(start); waited > 3*readTimeout+time.Second || d.calls != 0 {
			d.Errorf("three slow clients held on for %v, and made %d calls", waited, d.calls)
		}
		d.want(feed(strings.Repeat(" ", 2*slowestRate), 60), 200, "machine_write")
	})
}

func TestBodiesShareOneAllowanceOfMemory(t *testing.T) {
	withDoor(t, func(d *door) {
		const fits = `{"cmd":"ls"}`
		d.server.held.Store(maxHeld - int64(len(fits)))
		d.want(d.send("POST /run", authorised, fits+" "), 429, "large requests")
		for range 2 {
			synctest.Wait()
			d.want(d.send("POST /run", authorised, fits), 200, "machine_run")
		}
	})
}

// waitForOwner makes calls wait, and returns how many do now.
func (d *door) waitForOwner(answerAfter time.Duration) func() int {
	waiting := make(chan struct{}, 2*maxInFlight)
	d.before = func(ctx context.Context) error {
		waiting <- struct{}{}
		defer func() { <-waiting }()
		select {
		case <-ctx.Done():
			return gate.ErrWithdrawn
		case <-time.After(answerAfter):
			return nil
		}
	}
	return func() int {
		synctest.Wait()
		return len(waiting)
	}
}

func TestACallLastsAsLongAsItsConnection(t *testing.T) {
	withDoor(t, func(d *door) {
		waiting := d.waitForOwner(4 * time.Minute)
		var held []net.Conn
		for range maxInFlight {
			held = append(held, d.send("POST /run", authorised, `{"cmd":"ls"}`))
		}
		before := waiting()
		d.want(d.send("GET /ls", authorised, ""), 429, "under way")
		for _, conn := range held[1:] {
			_ = conn.Close()
		}
		if after := waiting(); before != maxInFlight || after != 1 {
			d.Errorf("%d calls waited, and %d once all but one had hung up", before, after)
		}
		d.want(held[0], 200, "machine_run")
	})
}
