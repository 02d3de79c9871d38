package e2e

import (
	"encoding/json"
	"net"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
	"bridge/internal/platform"
	"bridge/internal/wire"
)

// extensionLink is the service's end of the link to the real extension, with the test choosing each id.
type extensionLink struct{ net.Conn }

func acceptExtension(t *testing.T, listener net.Listener) extensionLink {
	t.Helper()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(rig.Patience))
	if _, err := wire.ReadHello(conn); err != nil {
		t.Fatal(err)
	}
	if err := wire.Welcome(conn, nil); err != nil {
		t.Fatal(err)
	}
	return extensionLink{conn}
}

// command returns the error that the extension answers with, or "".
func (l extensionLink) command(t *testing.T, id, method string, body rig.Args) string {
	t.Helper()
	frame, _ := json.Marshal(rig.Args{"id": id, "method": method, "body": body})
	if err := wire.WriteFrame(l, frame, wire.MaxToBrowser); err != nil {
		t.Fatal(err)
	}
	for {
		frame, err := wire.ReadFrame(l, wire.MaxFrame)
		var reply struct {
			ID    string
			Error wire.Error
		}
		if err != nil || json.Unmarshal(frame, &reply) != nil {
			t.Fatalf("the extension sent %q: %v", frame, err)
		}
		if reply.ID == id {
			return reply.Error.Message
		}
	}
}

func TestARepeatedCommandIDActsOnce(t *testing.T) {
	sandbox := rig.NewSandbox(t)
	browser := sandbox.StartBrowser(t, rig.BrowserOptions{})
	listener, err := platform.Listen(string(sandbox.Home))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	site := rig.NewSite(t, rig.Pages{"/": `<body onclick="clicks++" style="height:400px">Click me<script>clicks = 0</script>`})
	tab := browser.Open(t, site.URL("shop.test", "/"))
	tab.Await(t, "performance.getEntriesByName('first-contentful-paint').length")
	id := tab.ChromeID(t)
	mouse := func(kind string) rig.Args {
		return rig.Args{"method": "Input.dispatchMouseEvent", "params": rig.Args{"type": kind, "x": 30, "y": 30, "button": "left", "clickCount": 1}}
	}
	click := rig.Args{"tab": id, "lease": "one", "args": rig.Args{"events": []rig.Args{mouse("mousePressed"), mouse("mouseReleased")}}}
	want := func(link extensionLink, commandID, refusal string, clicks int) {
		t.Helper()
		got := link.command(t, commandID, "input", click)
		if rig.Contains(t, got, refusal); refusal == "" && got != "" {
			t.Fatalf("command %s failed: %s", commandID, got)
		}
		wantValue(t, tab, "clicks", clicks)
	}
	connect := func() extensionLink {
		link := acceptExtension(t, listener)
		rig.Contains(t, link.command(t, "early", "page", click), "no such lease")
		rig.Contains(t, link.command(t, "odd", "constructor", nil), "has no")
		terms := rig.Args{"origins": []string{site.Origin("shop.test")}, "label": "test"}
		if refusal := link.command(t, "lease", "lease", rig.Args{"tab": id, "lease": "one", "args": terms}); refusal != "" {
			t.Fatal(refusal)
		}
		return link
	}

	link := connect()
	want(link, "first", "", 1)
	want(link, "first", "", 1)
	_ = link.Close()
	link = connect()
	want(link, "first", "", 1)

	// This is what a worker leaves behind when it dies between recording a command and finishing it.
	rig.Eval[any](t, browser.Worker(), `chrome.storage.session.set({"command:halfway": {at: Date.now()}})`)
	browser.StopWorker(t)
	_ = link.Close()
	link = connect()
	want(link, "first", "", 1)
	want(link, "halfway", "unknown", 1)
	want(link, "second", "", 2)
}
