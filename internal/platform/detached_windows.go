package platform

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// StartDetached starts a command that outlives this process and its console.
func StartDetached(cmd *exec.Cmd, _ string) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
	return cmd.Start()
}

// KillDetached has nothing to do: a tree ends with the process that holds its Job object.
func KillDetached(string) {}

// SuspendDetached has nothing to do: only the process that holds a tree's Job object can reach it.
func SuspendDetached(string, bool) {}
