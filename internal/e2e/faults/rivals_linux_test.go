package faults

import (
	"slices"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/rig"
)

func TestServicesStartedAtOnce(t *testing.T) {
	t.Parallel()
	taken := []string{"already running", "use that one"}
	// The state folder is not there yet, so they also race to make it.
	c := &computer{Sandbox: rig.NewSandbox(t), t: t, program: rig.Program(t, rig.Bridge)}
	rivals := []*rig.Process{c.launch(), c.launch(), c.launch(), c.launch()}
	var left []*rig.Process
	rig.Eventually(t, "all but one to give up", func() bool {
		left = slices.DeleteFunc(slices.Clone(rivals), (*rig.Process).Exited)
		return len(left) <= 1
	})
	if len(left) == 0 {
		t.Fatal("no service is left")
	}
	for _, rival := range rivals {
		if rival != left[0] {
			contains(t, rival.Log.String(), taken...)
		}
	}
	c.join(left[0])

	// A latecomer takes neither the socket nor what waits.
	path := c.newPath("files")
	call, prompt := c.askToWrite(path), c.person.Prompt(t)
	c.refusesToStart(taken...)
	c.recorded(audit.Waiting, path)
	c.BridgeAsOwner(t, "approve", prompt.ID).OK(t)
	c.wrote(call, path)
	c.Bridge(t, "stop").OK(t)
	c.refusesToWrite("files", "paused")

	c.service.Kill()
	c.start()
	c.resume()
	c.allow("files", "")
}
