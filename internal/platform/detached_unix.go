//go:build !windows

package platform

import (
	"os/exec"
	"syscall"
)

// StartDetached starts a command that outlives this process and its terminal. name must be unique to it.
func StartDetached(cmd *exec.Cmd, name string) error {
	cmd.Env, cmd.SysProcAttr = append(cmd.Env, Mark(name)), &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// KillDetached ends what a detached command has left running. It goes by an inherited mark, never by a stored id.
func KillDetached(name string) { group{Mark(name)}.sweep(0, false, syscall.SIGKILL) }

// SuspendDetached freezes what KillDetached would end, or with false lets it go on.
func SuspendDetached(name string, frozen bool) { group{Mark(name)}.sweep(0, false, suspension(frozen)) }
