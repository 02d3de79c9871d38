//go:build !windows

package files

import (
	"os"
	"path/filepath"
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
)

func TestMain(m *testing.M) { rig.Main(m) }

var must, contains = rig.Must, rig.Contains

// desk is a running service, its owner and one agent.
type desk struct {
	*rig.Sandbox
	owner *rig.Owner
	agent *rig.Agent
}

// newDesk gives the agent reading and writing in ~/shop.
func newDesk(t *testing.T) desk {
	t.Helper()
	box := rig.NewSandbox(t)
	box.Serve(t)
	d := desk{box, box.DialOwner(t), box.StartAgent(t)}
	d.answer(t, "machine_write", rig.Args{"path": "shop/new", "content": ""}, "hour").reply.OK(t)
	d.answer(t, "machine_read", rig.Args{"path": "shop/new"}, "hour").reply.OK(t)
	return d
}

type exchange struct {
	gate.Prompt
	reply rig.Reply
}

const (
	once = ""
	deny = "deny"
)

// answer makes a call that must raise a prompt, and denies it or takes an offer.
func (d desk) answer(t *testing.T, tool string, args rig.Args, choice string) exchange {
	t.Helper()
	call := d.agent.Go(t, tool, args)
	prompt := d.owner.Prompt(t)
	if choice == deny {
		d.owner.Deny(t, prompt)
	} else {
		must(t, d.owner.API.Approve(t.Context(), prompt.ID, choice))
	}
	return exchange{prompt, call.Wait(t)}
}

func (d desk) read(t *testing.T, name string) rig.Reply {
	t.Helper()
	return d.agent.Call(t, "machine_read", rig.Args{"path": name})
}

func (d desk) write(t *testing.T, name, content string) rig.Reply {
	t.Helper()
	return d.agent.Call(t, "machine_write", rig.Args{"path": name, "content": content})
}

func (d desk) put(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(d.Dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (d desk) holds(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(d.Dir, name)); string(got) != want {
		t.Fatalf("%s holds %d bytes, %.60q (%v); want %d, %.60q", name, len(got), got, err, len(want), want)
	}
}
