package faults

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
)

// process is one that a sandbox started, directly or not.
type process struct {
	pid                  int
	command, environment string
}

// lookUp knows a sandbox's process by the sandbox's folder, which no other process names.
// Chromium's helpers overwrite their environment, and name it in their arguments.
func lookUp(sandbox *rig.Sandbox, pid int) (process, bool) {
	folder := "/proc/" + strconv.Itoa(pid)
	p := process{pid, strings.ReplaceAll(read(folder+"/cmdline"), "\x00", " "), read(folder + "/environ")}
	return p, strings.Contains(p.command+p.environment, sandbox.Dir+"/")
}

func processesOf(sandbox *rig.Sandbox) (found []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ours := lookUp(sandbox, pid); ours {
				found = append(found, p)
			}
		}
	}
	return found
}

func running(sandbox *rig.Sandbox, command string) []process {
	return slices.DeleteFunc(processesOf(sandbox), func(p process) bool { return !strings.Contains(p.command, command) })
}

func (p process) kill() bool { return syscall.Kill(p.pid, syscall.SIGKILL) == nil }

// awaitNone waits until no process of the sandbox is a stray, and names those that stay.
func awaitNone(t *testing.T, sandbox *rig.Sandbox, stray func(process) bool) {
	t.Helper()
	for deadline := time.Now().Add(rig.Patience); ; time.Sleep(50 * time.Millisecond) {
		left := slices.DeleteFunc(processesOf(sandbox), func(p process) bool { return !stray(p) })
		if len(left) == 0 {
			return
		}
		if time.Now().After(deadline) {
			for _, p := range left {
				t.Errorf("process %d is an orphan: %.200s", p.pid, p.command)
			}
			t.FailNow()
		}
	}
}
