package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/platform"
)

func newMachineRig(t *testing.T) machineRig {
	box := rig.NewSandbox(t)
	box.Serve(t)
	// A test that fails must leave no command behind.
	t.Cleanup(func() { box.Bridge(t, "stop") })
	return machineRig{Sandbox: box, owner: box.DialOwner(t)}
}

// allowed makes a call that the owner allows with an offer, or with "" once.
func (m machineRig) allowed(t *testing.T, agent *rig.Agent, offer, tool string, args rig.Args) *rig.Pending {
	t.Helper()
	call := agent.Go(t, tool, args)
	if err := m.owner.API.Approve(t.Context(), m.owner.Prompt(t).ID, offer); err != nil {
		t.Fatal(err)
	}
	return call
}

// writer is a command that adds to a file until "finish" exists.
func writer(file string) string {
	return "until [ -e finish ]; do echo line >>" + file + "; sleep 0.02; done"
}

func (m machineRig) size(file string) int {
	content, _ := os.ReadFile(filepath.Join(m.Dir, file))
	return len(content)
}

func (m machineRig) awaitWriting(t *testing.T, files ...string) {
	t.Helper()
	for _, file := range files {
		before := m.size(file)
		rig.Eventually(t, file+" to grow", func() bool { return m.size(file) > before })
	}
}

func (m machineRig) grows(file string) bool {
	before := m.size(file)
	time.Sleep(300 * time.Millisecond)
	return m.size(file) > before
}

func TestPauseSuspendsCommandsAndTheirTimeLimit(t *testing.T) {
	t.Parallel()
	m := newMachineRig(t)
	agent := m.StartAgent(t)
	m.allowed(t, agent, "", "machine_run", rig.Args{"cmd": "setsid sh -c '" + writer("daemon") + "' >/dev/null 2>&1 &"}).Wait(t).OK(t)
	const limit = 5
	run := m.allowed(t, agent, "", "machine_run", rig.Args{"cmd": writer("command") + "; echo finished", "timeout": limit})
	m.awaitWriting(t, "daemon", "command")

	m.Bridge(t, "pause").OK(t)
	if m.grows("daemon") || m.grows("command") {
		t.Fatal("a command wrote during the pause")
	}
	time.Sleep(limit * time.Second)
	m.BridgeAsOwner(t, "resume").OK(t)
	m.awaitWriting(t, "daemon", "command")
	rig.Run(t, m.Command("touch", "finish")).OK(t)
	rig.Contains(t, run.Wait(t).OK(t), "finished")
}

func TestAPauseWithNoServiceSuspendsWhatCommandsLeft(t *testing.T) {
	t.Parallel()
	box := rig.NewSandbox(t)
	service := box.Serve(t)
	m := machineRig{Sandbox: box, owner: box.DialOwner(t)}
	t.Cleanup(func() { m.Bridge(t, "stop") })
	m.allowed(t, m.StartAgent(t), "", "machine_run", rig.Args{"cmd": "(" + writer("daemon") + ") >/dev/null 2>&1 &"}).Wait(t).OK(t)
	service.Stop(t)
	m.awaitWriting(t, "daemon")
	m.Bridge(t, "pause").OK(t)
	if box.Serve(t); m.grows("daemon") {
		t.Fatal("it wrote during the pause")
	}
	m.BridgeAsOwner(t, "resume").OK(t)
	m.awaitWriting(t, "daemon")
}

func TestStopEndsAnyCommandForAnHour(t *testing.T) {
	t.Parallel()
	m := newMachineRig(t)
	agent := m.StartAgent(t)
	m.allowed(t, agent, "any", "machine_run", rig.Args{"cmd": "true"}).Wait(t).OK(t)
	m.allowed(t, agent, "hour", "machine_ls", nil).Wait(t).OK(t)
	agent.Call(t, "machine_run", rig.Args{"cmd": "touch before"}).OK(t)
	rig.Contains(t, m.Bridge(t, "status").OK(t), "Full control")

	m.Bridge(t, "stop").OK(t)
	m.BridgeAsOwner(t, "resume").OK(t)
	agent.Call(t, "machine_ls", nil).OK(t)
	run := agent.Go(t, "machine_run", rig.Args{"cmd": "touch after"})
	m.owner.Deny(t, m.owner.Prompt(t))
	run.Wait(t).Refused(t, "denied")
	m.wantNoFile(t, "after")
}

func TestRevokingAGrantEndsOnlyWhatRunsUnderIt(t *testing.T) {
	t.Parallel()
	m := newMachineRig(t)
	agent := m.StartAgent(t)
	serve := func(name, offer string) (pid int) {
		said := m.allowed(t, agent, offer, "machine_run", rig.Args{"cmd": "(" + writer(name) + ") >/dev/null 2>&1 & echo $!"}).Wait(t).OK(t)
		pid, _ = strconv.Atoi(strings.Fields(said)[0])
		return pid
	}
	once, remembered := serve("once", ""), serve("remembered", "exact")
	m.allowed(t, agent, "hour", "machine_ls", nil).Wait(t).OK(t)
	grants := m.owner.State(t).Grants

	m.Bridge(t, "revoke", grants[1].ID).OK(t)
	m.awaitWriting(t, "once", "remembered")
	m.Bridge(t, "revoke", grants[0].ID).OK(t)
	rig.Eventually(t, "the remembered command to end", func() bool { return platform.Ended(remembered) })
	m.awaitWriting(t, "once")
	m.Bridge(t, "revoke", m.owner.State(t).Callers[0].ID).OK(t)
	rig.Eventually(t, "the other command to end", func() bool { return platform.Ended(once) })
}

func TestANewGrantAnswersTheRequestsThatItCovers(t *testing.T) {
	t.Parallel()
	m := newMachineRig(t)
	agent := m.StartAgent(t)
	write := func(path string) *rig.Pending {
		return agent.Go(t, "machine_write", rig.Args{"path": path, "content": "x"})
	}
	first := write("work/a")
	prompt := m.owner.Prompt(t)
	second, outside := write("work/b"), write("other/c")
	m.awaitPrompts(t, 3)
	if err := m.owner.API.Approve(t.Context(), prompt.ID, "hour"); err != nil {
		t.Fatal(err)
	}
	first.Wait(t).OK(t)
	second.Wait(t).OK(t)
	rig.Contains(t, m.Bridge(t, "logs", "--json").OK(t), "covered by grant")
	m.owner.Deny(t, m.owner.Prompt(t))
	outside.Wait(t).Refused(t, "denied")
	m.wantNoFile(t, "other/c")
}

// A call is parked only after 50 seconds, which pass while the package's other tests run.
func TestAParkedResultObeysTheOwner(t *testing.T) {
	m := newMachineRig(t)
	agent := m.StartAgent(t)
	var calls []*rig.Pending
	for _, c := range [][2]string{{"pause", ""}, {"revoke", "exact"}, {"stop", ""}} {
		command := "until [ -e finish ]; do sleep 0.5; done; echo output before " + c[0]
		calls = append(calls, m.allowed(t, agent, c[1], "machine_run", rig.Args{"cmd": command, "timeout": 600}))
		m.awaitPrompts(t, 0)
	}
	ids := make(chan string, len(calls))
	go func() {
		for _, call := range calls {
			reply, _ := call.Result()
			ids <- reply.Text
		}
	}()
	t.Parallel()
	waitFor := func() rig.Args {
		reply := <-ids
		id := regexp.MustCompile(`^Pending: machine_run is still running.*"id":"(\w+)"`).FindStringSubmatch(reply)
		if id == nil {
			t.Fatalf("an approved command that still runs was reported as %q", reply)
		}
		return rig.Args{"id": id[1]}
	}
	paused, revoked, stopped := waitFor(), waitFor(), waitFor()
	rig.Run(t, m.Command("touch", "finish")).OK(t)
	rig.Eventually(t, "the commands to end", func() bool { return !strings.Contains(m.Bridge(t, "logs", "--json").OK(t), `"running"`) })

	m.Bridge(t, "pause").OK(t)
	agent.Call(t, "bridge_wait", paused).Refused(t, "paused")
	m.BridgeAsOwner(t, "resume").OK(t)
	rig.Contains(t, agent.Call(t, "bridge_wait", paused).OK(t), "output before pause")

	m.Bridge(t, "revoke", m.owner.State(t).Grants[0].ID).OK(t)
	agent.Call(t, "bridge_wait", revoked).Refused(t, "recorded as done", "withheld", "revoked")
	m.Bridge(t, "stop").OK(t)
	m.BridgeAsOwner(t, "resume").OK(t)
	agent.Call(t, "bridge_wait", stopped).Refused(t, "recorded as done", "withheld", "stopped everything")
}

func TestTwoSessionsThatShareATokenEachGetTheirOwnRun(t *testing.T) {
	t.Parallel()
	m := newMachineRig(t)
	m.door = m.OpenDoor(t)
	args := rig.Args{"cmd": "echo line >>runs"}
	first := m.connectOverHTTP(t).Go(t, "machine_run", args)
	m.awaitPrompts(t, 1)
	second := m.connectOverHTTP(t).Go(t, "machine_run", args)
	state := m.owner.Await(t, "a prompt for each", func(state owner.State) bool { return len(state.Approvals) == 2 })
	m.owner.Deny(t, state.Approvals[0])
	first.Wait(t).Refused(t, "denied")
	m.owner.Approve(t, state.Approvals[1])
	if second.Wait(t).OK(t); m.size("runs") != len("line\n") {
		t.Fatalf("the runs wrote %d bytes", m.size("runs"))
	}
}
