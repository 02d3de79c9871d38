package remote

import (
	"fmt"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"syscall"
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/remote"
)

var bridgeLine = regexp.MustCompile(`(?m)^BRIDGE (\S+) (\S+)\n`)

func (c *computer) foreground(t *testing.T, flags ...string) *rig.Process {
	cmd := c.Command(rig.Program(t, rig.Bridge), append([]string{"foreground"}, flags...)...)
	cmd.Env = append(cmd.Env, owner.KeyVariable+"="+c.OwnerKey)
	return rig.Start(t, cmd)
}

// opening waits for the nth BRIDGE line.
func opening(t *testing.T, terminal *rig.Process, n int) message {
	t.Helper()
	var lines [][]string
	rig.Eventually(t, "a BRIDGE line", func() bool {
		lines = bridgeLine.FindAllStringSubmatch(terminal.Log.String(), -1)
		return len(lines) >= n || terminal.Exited()
	})
	if len(lines) < n {
		t.Fatal("foreground exited")
	}
	return message{URL: lines[n-1][1], Token: lines[n-1][2]}
}

func TestForegroundHostsItsOwnServiceAndLeavesNoTunnelWhenKilled(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	terminal := c.foreground(t, "--port", "0")
	first := opening(t, terminal, 1)
	call, id := c.asks(t, first, "asked")
	c.BridgeAsOwner(t, "approve", id).OK(t)
	call.Wait(t)
	rig.Contains(t, c.read("asked"), "done")
	rig.Contains(t, terminal.Log.String(), "bridge approve")

	c.Bridge(t, "pause").OK(t)
	rig.Eventually(t, "the tunnel to close", c.edge.tunnel(first.URL).ended)
	c.BridgeAsOwner(t, "resume").OK(t)
	second := opening(t, terminal, 2)
	if second.Token != first.Token || len(first.Token) != 24 {
		t.Fatalf("the door went from %+v to %+v", first, second)
	}
	rig.Eventually(t, "keep-awake", c.awake)
	terminal.Kill()
	rig.Eventually(t, "the tunnel and keep-awake to end", func() bool { return c.edge.tunnel(second.URL).closed() && !c.awake() })
}

func TestForegroundAsksARunningServiceAndEndsWithItsTerminal(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.Serve(t)
	c.Bridge(t, "foreground", "--no-tunnel", "--full-access").Refused(t, "owner key")
	terminal := c.foreground(t, "--no-tunnel", "--full-access", "--port", "0")
	door := opening(t, terminal, 1)
	c.actsUnasked(t, door, "unasked")
	address, _ := url.Parse(door.URL)
	c.BridgeAsOwner(t, "foreground", "--no-tunnel", "--port", address.Port()).Refused(t, "another port")

	must(t, terminal.Cmd.Process.Signal(syscall.SIGHUP))
	c.DialOwner(t).Await(t, "the caller and its grant to go", func(state owner.State) bool { return len(state.Callers)+len(state.Grants) == 0 })
	if after := rig.Run(t, c.touch(door, "late")); after.Code == 0 || terminal.Wait(t) != 0 {
		t.Fatalf("the door still answers, or the command failed: %+v", after)
	}
}

func TestOwnProxyServesAPairingButSettingsOpenNothing(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	door := reserved.Addr().(*net.TCPAddr)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: door.String()}))
	defer proxy.Close()
	must(t, c.Home.Create())
	must(t, os.WriteFile(c.Home.SettingsPath(), fmt.Appendf(nil, "public_url = %q\nremote_port = %d\n", proxy.URL+"/", door.Port), 0o600))
	c.Serve(t)
	if state := c.DialOwner(t).State(t); state.Remote.State != remote.Unpaired || len(state.Callers) > 0 {
		t.Fatalf("settings alone led to %+v", state)
	}
	c.Bridge(t, "pair", "--api-url", c.account.URL).Refused(t, "owner key")
	c.BridgeAsOwner(t, "pair", "--api-url", c.account.URL, "--full-access").OK(t)
	rig.Contains(t, c.awaitState(t, remote.Offline).Problem, "address already in use")
	must(t, reserved.Close())
	beat := c.account.awaitMove(t, message{})
	if beat.URL != proxy.URL {
		t.Fatalf("the heartbeat names %s", beat.URL)
	}
	c.actsUnasked(t, beat, "proxied")

	// Taking a grant back leaves the door where it is.
	c.Bridge(t, "revoke", c.DialOwner(t).State(t).Grants[0].ID).OK(t)
	call, _ := c.asks(t, beat, "cut-off")
	c.Bridge(t, "unpair").OK(t)
	call.Wait(t)
	if c.read("cut-off") != "" || len(c.account.received("/devices/current")) != 1 {
		t.Fatal("unpairing let the waiting command run, or did not reach the account")
	}
}
