// Package firefox starts a real Firefox with Bridge's extension in a sandbox.
package firefox

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
)

// Every name leads to loopback, and Marionette picks a free port.
const preferences = `user_pref("network.dns.forceResolve", "127.0.0.1");
user_pref("network.proxy.type", 0);
user_pref("marionette.port", 0);
`

// marionette is a connection in Firefox's own protocol, which can install an add-on.
type marionette struct {
	conn    net.Conn
	replies *bufio.Reader
}

// Start sets Firefox up as a person would, with "bridge browser", and loads the extension as a temporary add-on.
func Start(t testing.TB, sandbox *rig.Sandbox) {
	t.Helper()
	program, err := exec.LookPath("firefox-esr")
	if err != nil {
		t.Fatalf(`%v; run ".ci/install browsers"`, err)
	}
	sandbox.Bridge(t, "browser", "register", "--browser", "firefox").OK(t)
	extension := strings.TrimSpace(sandbox.Bridge(t, "browser", "extension", "--browser", "firefox").OK(t))
	profile := filepath.Join(sandbox.Dir, "firefox")
	must(t, os.Mkdir(profile, 0o700))
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600))
	rig.Start(t, sandbox.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile))

	b := &marionette{}
	rig.Eventually(t, "Firefox to listen", func() bool {
		port, _ := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if len(port) == 0 {
			return false
		}
		b.conn, err = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		return err == nil
	})
	t.Cleanup(func() { _ = b.conn.Close() })
	b.replies = bufio.NewReader(b.conn)
	must(t, b.read(new(any)))
	must(t, b.call("WebDriver:NewSession", rig.Args{}))
	must(t, b.call("Addon:Install", rig.Args{"path": extension, "temporary": true}))
}

// call sends [0, id, command, arguments], and gets [1, id, error, result].
func (b *marionette) call(command string, args rig.Args) error {
	message, err := json.Marshal([]any{0, 1, command, args})
	if err != nil {
		return err
	}
	_ = b.conn.SetDeadline(time.Now().Add(rig.Patience))
	if _, err := fmt.Fprintf(b.conn, "%d:%s", len(message), message); err != nil {
		return err
	}
	var reply [4]json.RawMessage
	if err := b.read(&reply); err != nil {
		return err
	}
	if string(reply[2]) != "null" {
		return fmt.Errorf("%s: %.400s", command, reply[2])
	}
	return nil
}

func (b *marionette) read(message any) error {
	var length int64
	if _, err := fmt.Fscanf(b.replies, "%d:", &length); err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(b.replies, length))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

var must = rig.Must
