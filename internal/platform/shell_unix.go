//go:build !windows

package platform

import (
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// ShellCommand returns the command that gives a line to the system's shell. Add to its environment; do not replace it.
func ShellCommand(line string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", "--", line)
	cmd.Env = ChildEnv()
	return cmd
}

// Open hands a file, app or URL to the desktop, and does not wait. A relative target starts at dir.
func Open(target, dir string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	if strings.HasPrefix(target, "-") {
		target = "./" + target
	}
	cmd := exec.Command(opener, target)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, ChildEnv(), &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
