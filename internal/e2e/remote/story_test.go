package remote

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/remote"
)

const unitFile = ".config/systemd/user/bridge.service"

// story is one installed computer's life. beat is the heartbeat by which the account reaches it now.
type story struct {
	*computer
	beat message
}

func TestLifeOfAPairedComputer(t *testing.T) {
	t.Parallel()
	s := &story{computer: newComputer(t)}
	for _, chapter := range []struct {
		name string
		play func(*testing.T)
	}{
		{"pair and connect", s.install}, {"act", s.act}, {"tunnel death", s.loseTunnel}, {"full access", s.trust},
		{"pause, restart, resume", s.pause}, {"revoke", s.revoke}, {"uninstall while offline", s.uninstall},
	} {
		if !t.Run(chapter.name, chapter.play) {
			return
		}
	}
}

func (s *story) install(t *testing.T) {
	s.edge.down.Store(true)
	output := s.BridgeAsOwner(t, "install", "--api-url", s.account.URL, "--name", "Studio", "--no-open")
	rig.Contains(t, output.OK(t), userCode, s.account.URL+"/confirm", "asks before it acts", "Connected")
	rig.Contains(t, output.Stderr, "bridge approve")
	if strings.Contains(output.Stdout+output.Stderr, credential) || s.account.received("/pairings")[0].Name != "Studio" {
		t.Fatalf("the credential was shown, or the name was lost: %+v", output)
	}
	s.beat = s.account.received("/devices/heartbeat")[0]
	if got := s.beat.Permissions; len(s.beat.Token) != 43 || got["keep_awake"] != "enabled" || got["background_service"] != "enabled" || got["accessibility"] != "unsupported" {
		t.Fatalf("the first heartbeat was %+v", s.beat)
	}
	tunnel := s.edge.tunnel(s.beat.URL)
	if want := []string{"--no-autoupdate", "--config", s.Home.Path("tunnel", "empty.yml"), "name="}; !slices.Equal(tunnel.arguments[3:], want) {
		t.Fatalf("cloudflared got %q", tunnel.arguments)
	}
	if status := s.status(t); status.State != remote.Connected || status.URL != "" {
		t.Fatalf("before its address answers, the status is %+v", status)
	}
	s.edge.down.Store(false)
	s.awaitStatus(t, "the address", func(status remote.Status) bool { return status.URL == s.beat.URL })
	rig.Eventually(t, "keep-awake", s.awake)

	rig.Contains(t, s.Bridge(t).OK(t), "connected", s.beat.URL, "starts at sign-in", "private file")
	holders := s.holdersOfCredential(t)
	if info, err := os.Stat(holders[0]); err != nil || len(holders) != 1 || info.Mode().Perm() != 0o600 {
		t.Fatalf("the credential is in %q, the first with mode %v", holders, info.Mode())
	}
	s.Bridge(t, "install", "--local", "--state-dir", s.path("other")).Refused(t, "another state folder")
}

func (s *story) act(t *testing.T) {
	rig.Contains(t, rig.Run(t, s.touch(message{URL: s.beat.URL, Token: "wrong"}, "never")).OK(t), "401")
	call, id := s.asks(t, s.beat, "first")
	rig.Contains(t, s.Bridge(t, "approvals").OK(t), "echo done > first", "Every chat")
	s.Bridge(t, "approve", id).Refused(t, "owner key")
	s.BridgeAsOwner(t, "approve", id).OK(t)
	call.Wait(t)
	rig.Contains(t, call.Log.String(), `"exit_code":0`)
	rig.Contains(t, s.read("first"), "done")
}

func (s *story) loseTunnel(t *testing.T) {
	before := s.beat
	cloudflared, err := os.FindProcess(s.edge.tunnel(before.URL).pid)
	must(t, err)
	must(t, cloudflared.Kill())
	s.beat = s.account.awaitMove(t, before)
	s.awaitStatus(t, "the new address", func(status remote.Status) bool { return status.URL == s.beat.URL })
	if s.beat.Token != before.Token || len(s.account.received("/pairings")) != 1 {
		t.Fatal("a new address took a new token or a new pairing")
	}
}

func (s *story) trust(t *testing.T) {
	s.Bridge(t, "install", "--full-access", "--api-url", s.account.URL).Refused(t, "owner key")
	before := s.beat
	rig.Contains(t, s.BridgeAsOwner(t, "install", "--full-access", "--api-url", s.account.URL).OK(t), "Connected")
	s.beat = s.account.awaitMove(t, before)
	if goodbye := s.account.received("/devices/offline")[0]; goodbye.URL != before.URL || goodbye.Token != before.Token || s.beat.Token == before.Token {
		t.Fatalf("the update went from %+v to %+v, with the goodbye %+v", before, s.beat, goodbye)
	}
	s.actsUnasked(t, s.beat, "second")
	rig.Contains(t, s.Bridge(t, "status").OK(t), "Full access")
}

func (s *story) pause(t *testing.T) {
	s.Bridge(t, "pause").OK(t)
	s.account.await(t, "/devices/offline", "word of the pause", func(goodbye message) bool { return goodbye.URL+goodbye.Token == "" })
	if !s.edge.tunnel(s.beat.URL).closed() || s.awake() {
		t.Fatal("the pause left the tunnel, the listener or keep-awake on")
	}
	s.Bridge(t, "permissions").Refused(t, "paused")
	beats := len(s.account.received("/devices/heartbeat"))
	s.systemctl(t, "restart")
	rig.Eventually(t, "the service", func() bool { return s.Bridge(t, "status").Code == 0 })
	s.Bridge(t, "resume").Refused(t, "owner key")
	if state := s.status(t).State; state != remote.Paused || len(s.account.received("/devices/heartbeat")) != beats {
		t.Fatalf("after a restart the state is %s, or a heartbeat went out", state)
	}
	s.BridgeAsOwner(t, "resume").OK(t)
	s.beat = s.account.awaitMove(t, s.beat)
	s.actsUnasked(t, s.beat, "third")
	rig.Contains(t, s.Bridge(t, "permissions").OK(t), "accessibility", "unsupported")
}

// A change of keep-awake goes out at once, which saves waiting for the next heartbeat.
func (s *story) revoke(t *testing.T) {
	s.account.failWith(http.StatusBadGateway)
	s.Bridge(t, "awake", "off").OK(t)
	rig.Contains(t, s.awaitState(t, remote.Reconnecting).Problem, "502")
	rig.Eventually(t, "keep-awake to end", func() bool { return !s.awake() })
	s.account.failWith(http.StatusUnauthorized)
	s.Bridge(t, "awake", "on").OK(t)
	s.awaitState(t, remote.Revoked)
	if grants := s.DialOwner(t).State(t).Grants; !s.edge.tunnel(s.beat.URL).closed() || s.awake() || len(grants) > 0 {
		t.Fatalf("the revocation left the door, keep-awake or these grants: %+v", grants)
	}
	s.account.failWith(0)
	rig.Contains(t, s.BridgeAsOwner(t, "resume").Stderr, "Remote access stays off")
	s.systemctl(t, "stop")
	if state := s.status(t).State; state != remote.Revoked {
		t.Fatalf("with no service the state is %s", state)
	}
	rig.Contains(t, s.BridgeAsOwner(t, "install", "--api-url", s.account.URL, "--no-open").OK(t), userCode, "Connected")
	s.beat = s.account.awaitMove(t, s.beat)
	call, id := s.asks(t, s.beat, "fourth")
	s.Bridge(t, "deny", id).OK(t)
	call.Wait(t)
	rig.Contains(t, call.Log.String(), "403")
}

func (s *story) uninstall(t *testing.T) {
	const othersEntry = `"other": {"command": "other-server"}`
	must(t, os.MkdirAll(s.path(".cursor"), 0o700))
	must(t, os.WriteFile(s.path(".cursor", "mcp.json"), []byte(`{"mcpServers": {`+othersEntry+`}}`), 0o600))
	s.Bridge(t, "mcp", "setup", "cursor").OK(t)
	s.Bridge(t, "browser", "register", "--browser", "chromium").OK(t)

	s.account.failWith(http.StatusServiceUnavailable)
	s.Bridge(t, "uninstall").Refused(t, "do this again")
	manifests, _ := os.ReadDir(s.path(".config", "chromium", "NativeMessagingHosts"))
	if clients := s.read(".cursor", "mcp.json"); len(manifests) > 0 || strings.Contains(clients, "bridge") || !strings.Contains(clients, othersEntry) {
		t.Fatalf("uninstall left the manifests %v, and the client's settings as %s", manifests, clients)
	}
	if s.Bridge(t, "status").Code == 0 || s.read(unitFile) != "" || !s.edge.tunnel(s.beat.URL).closed() || len(s.holdersOfCredential(t)) != 1 {
		t.Fatal("uninstall left the service, its unit or its door, or lost the credential")
	}
	s.account.failWith(0)
	s.Serve(t)
	if state := s.status(t).State; state != remote.Leaving {
		t.Fatalf("a service started afterwards is %s", state)
	}
	s.Bridge(t, "uninstall").OK(t)
	if len(s.account.received("/devices/current")) != 1 || len(s.holdersOfCredential(t)) != 0 || s.status(t).State != remote.Unpaired {
		t.Fatal("the second uninstall did not revoke and remove the credential")
	}
	rig.Contains(t, s.Bridge(t, "logs", "pair").OK(t), "Pair this computer", "Remove this computer", "Unpair")
}
