package faults

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/rig"
)

func (c *computer) run(command string) *rig.Pending {
	c.t.Helper()
	call := c.client.Go(c.t, "machine_run", rig.Args{"cmd": command, "timeout": 600})
	c.person.Approve(c.t, c.person.Prompt(c.t))
	return call
}

func (c *computer) awaitRunning(command string) {
	c.t.Helper()
	rig.Eventually(c.t, command, func() bool {
		return slices.ContainsFunc(processesOf(c.Sandbox), func(p process) bool { return strings.HasPrefix(p.command, command) })
	})
}

func (c *computer) awaitEnded(command string) {
	c.t.Helper()
	awaitNone(c.t, c.Sandbox, func(p process) bool { return strings.Contains(p.command, command) })
}

func TestAKilledServiceEndsItsCommandsAndStopReachesTheRest(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	for _, restart := range []bool{true, false} {
		c.start()
		if !restart {
			c.resume()
		}
		c.run("sleep 3601 >/dev/null 2>&1 &").Wait(t).OK(t)
		call := c.run("(setsid sleep 3602 &); sleep 3603")
		c.awaitRunning("sleep 3602")
		c.service.Kill()
		call.Wait(t).Refused(t, "the outcome is unknown")
		c.awaitEnded("sleep 3602")
		c.awaitEnded("sleep 3603")
		c.awaitRunning("sleep 3601")
		if restart {
			c.start()
			c.recorded(audit.Unknown, "sleep 3603")
		}
		c.Bridge(t, "stop").OK(t)
		c.awaitEnded("sleep 3601")
		c.service.Stop(t)
	}
	c.Bridge(t, "pause").OK(t)
	c.start()
	c.recorded(audit.Done, "not running stop  Stop everything")
	c.recorded(audit.Done, "not running pause  Pause Bridge")
}

func TestAnAgentEndsWithWhatRanItWhileNoServiceRuns(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	killParent := func(folder string) {
		rig.Eventually(t, "the agent to start", func() bool { return read(filepath.Join(folder, "started")) != "" })
		pid, _ := strconv.Atoi(strings.TrimSpace(read(filepath.Join(folder, "started"))))
		if parent, ours := lookUp(c.Sandbox, pid); !ours || !parent.kill() {
			t.Fatal("the agent's parent is not running")
		}
		awaitNone(t, c.Sandbox, func(process) bool { return true })
	}
	w := c.startJob()
	killParent(w.folder)
	contains(t, c.Bridge(t, "job", "status", w.id).OK(t), "supervisor died")
	contains(t, c.Bridge(t, "logs").OK(t), "ended early", "supervisor died")

	folder := c.newPath("jobs")
	rig.WriteFile(t, filepath.Join(folder, "notes"), "")
	rig.Start(t, c.Command(c.program, "ask", "--harness", "script", "--workspace", folder, "Wait."))
	killParent(folder)
}
