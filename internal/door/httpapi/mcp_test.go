package httpapi

import (
	"net"
	"regexp"
	"testing"
	"time"
)

const runTool = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"machine_run","_meta":{"progressToken":1}}}`

func (d *door) sendMCP(session, message string) net.Conn {
	return d.send("POST /mcp", "Host: tunnel.test\r\nAuthorization: Bearer right\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\nMcp-Session-Id: "+session+"\r\n", message)
}

func TestMCPNeedsNoStream(t *testing.T) {
	withDoor(t, func(d *door) {
		d.waitForOwner(80 * time.Second)
		d.want(d.send("GET /mcp", authorised, ""), 405, "")
		pending := d.want(d.sendMCP("a", runTool), 200, "Pending")
		id := regexp.MustCompile(`\\"id\\":\\"(\w+)`).FindStringSubmatch(pending)[1]
		d.want(d.sendMCP("a", `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"bridge_wait","arguments":{"id":"`+id+`"}}}`), 200, "ran machine_run")
		if d.calls != 1 {
			d.Errorf("the action was called %d times", d.calls)
		}
	})
}

func TestOnlyItsOwnSessionCanRetryACall(t *testing.T) {
	withDoor(t, func(d *door) {
		waiting := d.waitForOwner(time.Hour)
		for i, c := range []struct {
			session string
			calls   int
		}{{"a", 1}, {"a", 1}, {"b", 2}, {"", 3}, {"", 4}} {
			d.want(d.sendMCP(c.session, runTool), 200, "Pending")
			if got := waiting(); got != c.calls {
				d.Errorf("after request %d, of session %q, %d calls wait; want %d", i, c.session, got, c.calls)
			}
		}
	})
}

func TestAnMCPCallCanBeWithdrawn(t *testing.T) {
	withDoor(t, func(d *door) {
		const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
		waiting := d.waitForOwner(time.Hour)
		wantWaiting := func(when string, want int) {
			if got := waiting(); got != want {
				d.Errorf("%s, %d calls wait", when, got)
			}
		}
		call := d.sendMCP("a", runTool)
		wantWaiting("after the call", 1)
		d.want(d.sendMCP("b", cancel), 202, "")
		wantWaiting("after another client's cancellation", 1)
		d.want(d.sendMCP("a", cancel), 202, "")
		wantWaiting("after its own", 0)
		d.want(call, 200, "withdrew")

		call = d.sendMCP("a", runTool)
		wantWaiting("after a second call", 1)
		_ = call.Close()
		wantWaiting("after its connection closed", 0)

		d.want(d.sendMCP("a", runTool), 200, "Pending")
		_ = d.server.Close()
		wantWaiting("after the door closed", 0)
	})
}
