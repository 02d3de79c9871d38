package faults

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

const mountsVariable = "BRIDGE_TEST_OWN_MOUNTS"

// withOwnMounts runs the test again in a private mount namespace. It reports whether this is that run.
func withOwnMounts(t *testing.T) bool {
	if os.Getenv(mountsVariable) != "" {
		return true
	}
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self, "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), mountsVariable+"=1", rig.BinVariable+"="+filepath.Dir(rig.Program(t, rig.Bridge)))
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if uid := os.Geteuid(); uid != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: uid, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	output, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("%s", output)
	} else if err != nil {
		t.Skip("no mount namespace can be made here:", err)
	}
	return false
}

// smallDisk mounts a file system of its own on a folder. fill takes all of its room, until free.
func smallDisk(t *testing.T, folder string) (fill, free func()) {
	must(t, os.MkdirAll(folder, 0o700))
	must(t, syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=16m,mode=0700"))
	t.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
	filler := filepath.Join(folder, "filler")
	fill = func() {
		if err := os.WriteFile(filler, make([]byte, 17<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("the disk did not fill up: %v", err)
		}
	}
	return fill, func() { must(t, os.Remove(filler)) }
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	if !withOwnMounts(t) {
		return
	}
	full := []string{"the disk is full", "free some space"}
	sandbox := rig.NewSandbox(t)
	fill, free := smallDisk(t, string(sandbox.Home))
	c := equip(t, sandbox)
	c.start()

	// Work that was under way goes on, and its results and entries are stored once there is room.
	c.grant("kept", "always")
	finishing := c.startJob()
	command := c.run("until [ -e go ]; do sleep 0.1; done")
	c.recorded(audit.Running, "until")
	path := c.newPath("asked")
	asked, prompt := c.askToWrite(path), c.person.Prompt(t)
	fill()
	c.person.Approve(t, prompt)
	if asked.Wait(t).Refused(t, full...); read(path) != "" {
		t.Fatal("an action ran that was not on record")
	}
	c.refusesToWrite("kept", full...)
	contains(t, c.Bridge(t, "status").OK(t), full...)
	rig.WriteFile(t, filepath.Join(c.Dir, "go"), "")
	command.Wait(t).OK(t)
	rig.WriteFile(t, filepath.Join(finishing.folder, "go"), "")
	c.awaitEnded("sleep 3600")
	free()
	c.person.Await(t, "the fault to clear", func(state owner.State) bool { return state.Fault == "" })
	c.recorded(audit.Done, "until")
	c.recorded(audit.Denied, path)
	c.recorded(audit.Refused, "the disk is full")
	awaitGone(t, c.Sandbox, finishing.id)
	contains(t, c.jobStatus(finishing), `"completed"`, "The answer.")
	c.writesUnasked("kept")

	// Revoking and Stop hold, even if the service dies before there is room again.
	revoked, stopped := c.grant("revoked", "always"), c.startJob()
	fill()
	c.Bridge(t, "revoke", revoked).OK(t)
	c.Bridge(t, "stop").OK(t)
	awaitGone(t, c.Sandbox, stopped.id)
	c.service.Kill()
	free()
	c.start()
	contains(t, c.jobStatus(stopped), `"cancelled"`)
	c.resume()
	c.asksAgain("revoked")

	// With no service, none starts, and Stop still reaches a job.
	stopped = c.startJob()
	c.service.Stop(t)
	fill()
	c.refusesToStart(full...)
	contains(t, c.Bridge(t, "stop").OK(t), "will start paused")
	awaitGone(t, c.Sandbox, stopped.id)
	free()
	c.start()
	c.resume()
	c.writesUnasked("kept")

	// A write to a full disk leaves the old file whole, and nothing beside it.
	fill, free = smallDisk(t, filepath.Join(c.Dir, "target"))
	path = c.allow("target", "always")
	fill()
	longer := rig.Args{"path": path, "content": strings.Repeat("x", 64<<10)}
	c.client.Call(t, "machine_write", longer).Refused(t, "no space left", "nothing was changed", "free some space")
	c.recorded(audit.Failed, "no space left")
	free()
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || read(path) != "new" {
		t.Fatalf("the failed write left %v, and the file holds %.20q", files, read(path))
	}
	if c.client.Call(t, "machine_write", longer).OK(t); read(path) != longer["content"] {
		t.Fatal("the write did not succeed once there was room")
	}
}
