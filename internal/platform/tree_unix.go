//go:build !windows

package platform

import (
	"bytes"
	"crypto/rand"
	"os"
	"slices"
	"syscall"
)

// group is known by a variable that its members inherit, which finds those that have left
// both their parent and their session, as a daemon does.
type group struct{ mark string }

func newGroup() (group, error) { return group{Mark(rand.Text()[:16])}, nil }

// processInfo is one living process. Its id and start time together are never reused.
type processInfo struct {
	pid, parent, session int
	started              int64
}

func (t *Tree) start(family *Family) error {
	t.cmd.Env = append(slices.Clip(t.cmd.Env), t.mark)
	if family != nil {
		t.cmd.Env = append(t.cmd.Env, family.mark)
	}
	if t.cmd.SysProcAttr == nil {
		t.cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	t.cmd.SysProcAttr.Setsid = true
	treeWatchdog.add(t.mark)
	err := t.cmd.Start()
	if err != nil {
		treeWatchdog.remove(t.mark)
	}
	return err
}

// Wait is the command's Wait. What the command leaves running goes on until Kill.
func (t *Tree) Wait() error {
	defer treeWatchdog.remove(t.mark)
	return t.cmd.Wait()
}

// Terminate asks the whole tree to end. On Windows, which cannot ask, it is Kill.
func (t *Tree) Terminate() { t.signal(syscall.SIGTERM, syscall.SIGCONT) }

// Kill ends the whole tree. It is safe at any time, from any goroutine, and after Wait.
func (t *Tree) Kill() { t.signal(syscall.SIGKILL) }

// Kill ends every member.
func (f *Family) Kill() { f.sweep(0, false, syscall.SIGKILL) }

// Suspend freezes the whole tree, or with false lets it go on.
func (t *Tree) Suspend(frozen bool) { t.signal(suspension(frozen)) }

// Suspend freezes every member, or with false lets them go on.
func (f *Family) Suspend(frozen bool) { f.sweep(0, false, suspension(frozen)) }

func suspension(frozen bool) syscall.Signal {
	if frozen {
		return syscall.SIGSTOP
	}
	return syscall.SIGCONT
}

func (t *Tree) signal(signals ...syscall.Signal) {
	// Dying halfway would leave the members frozen.
	treeWatchdog.add(t.mark)
	defer treeWatchdog.remove(t.mark)
	// Until the leader is reaped, its id, which is also its session's, cannot be anyone else's.
	unreaped := t.cmd.Process.Signal(syscall.SIGSTOP) == nil
	t.sweep(t.cmd.Process.Pid, unreaped, signals...)
	for _, signal := range signals {
		_ = t.cmd.Process.Signal(signal)
	}
}

// sweep freezes members until it finds no more, so that none can fork or be orphaned unseen,
// and then signals them all. The session counts only once it is known to be the group's still.
func (g group) sweep(session int, ownsSession bool, signals ...syscall.Signal) {
	frozen := map[int]*os.Process{}
	for found := true; found; {
		found = false
		for _, info := range listProcesses() {
			if frozen[info.pid] != nil || info.pid == os.Getpid() {
				continue
			}
			related := frozen[info.parent] != nil || ownsSession && info.session == session
			if !related && !bytes.Contains(environmentOf(info.pid), []byte(g.mark)) {
				continue
			}
			if member := freeze(info); member != nil {
				frozen[info.pid], found = member, true
				ownsSession = ownsSession || session != 0 && info.session == session
			}
		}
	}
	for _, member := range frozen {
		for _, signal := range signals {
			_ = member.Signal(signal)
		}
		_ = member.Release()
	}
}

// freeze stops a process, unless its id has passed to another since it was listed.
func freeze(listed processInfo) *os.Process {
	member, err := os.FindProcess(listed.pid)
	if err != nil {
		return nil
	}
	if now, alive := describeProcess(listed.pid); !alive || now.started != listed.started || member.Signal(syscall.SIGSTOP) != nil {
		_ = member.Release()
		return nil
	}
	return member
}
