package remote

import (
	"testing"

	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/remote"
)

func TestKeyringHoldsTheCredentialAndALockedOneLosesNothing(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	keyring := desktop.StartKeyring(t, c.Sandbox)
	c.Bridge(t, "pair", "--api-url", c.account.URL).OK(t)
	if holders := c.holdersOfCredential(t); len(holders) > 0 || keyring.Items(t) != 1 {
		t.Fatalf("the credential is in the files %q, or not in the keyring", holders)
	}
	rig.Contains(t, c.Bridge(t, "status").Stdout, "in the system keyring", "offline")

	keyring.Lock(t)
	other := rig.Start(t, c.Command(rig.Program(t, rig.Bridge), "pair", "--api-url", c.account.URL, "--state-dir", c.path("other")))
	c.Serve(t)
	rig.Contains(t, c.Bridge(t, "status").OK(t), "running")
	rig.Contains(t, c.awaitState(t, remote.Offline).Problem, "locked")
	other.Wait(t)
	rig.Contains(t, other.Log.String(), "locked")
	if len(c.account.received("/pairings")) != 1 || len(c.holdersOfCredential(t)) > 0 {
		t.Fatal("a locked keyring was taken for none")
	}

	keyring.Unlock(t)
	c.awaitState(t, remote.Connected)
	c.Bridge(t, "unpair").OK(t)
	if keyring.Items(t) != 0 {
		t.Fatal("unpairing left the credential in the keyring")
	}
}
