//go:build !windows

package jobs

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

func TestRemovingAClientEndsItsGrantsAndJobs(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	service := c.Serve(t)
	start := func(client, settings string) (work folder, id string) {
		c.Bridge(t, "mcp", "setup", client).OK(t)
		entry, err := os.ReadFile(filepath.Join(c.Dir, settings))
		must(t, err)
		agent := c.StartAgent(t, store.ClientKeyVariable+"="+regexp.MustCompile(`bridge_\w{26}`).FindString(string(entry)))
		defer agent.Close()
		owner, work := c.DialOwner(t), c.folder(t, linger)
		call := agent.Go(t, "agent_start", rig.Args{"prompt": "Hello", "agent": "script", "cwd": work})
		must(t, owner.API.Approve(t.Context(), owner.Prompt(t).ID, "always"))
		id = rig.Decode[jobs.Status](t, call.Wait(t).OK(t)).ID
		work.awaitLingering(t)
		return work, id
	}
	cursorWork, cursorJob := start("cursor", ".cursor/mcp.json")
	codexWork, codexJob := start("codex", ".codex/config.toml")

	c.Bridge(t, "mcp", "setup", "cursor", "--remove").OK(t)
	c.ended(t, cursorJob, jobs.Cancelled)
	cursorWork.awaitEmpty(t)
	if grants := c.DialOwner(t).State(t).Grants; len(grants) != 1 || grants[0].HolderName != "Codex" || !codexWork.lingers() {
		t.Fatalf("the other client lost its job, or the grants are wrong: %+v", grants)
	}

	service.Stop(t)
	c.Bridge(t, "uninstall").OK(t)
	c.ended(t, codexJob, jobs.Cancelled)
	codexWork.awaitEmpty(t)
	c.Serve(t)
	if grants := c.DialOwner(t).State(t).Grants; len(grants) > 0 {
		t.Fatalf("these grants outlived their clients: %+v", grants)
	}
}
