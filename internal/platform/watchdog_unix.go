//go:build !windows

package platform

import (
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// watchScript keeps the latest list of trees that it was sent, and has them swept when its input closes.
// That happens when this process ends, however it does.
const watchScript = `while read -r names; do left=$names; done; [ -z "$left" ] || exec "$0" ` + SweepCommand + ` $left`

// watchdog lists the trees that must not outlive this process. On Windows, Job objects see to that.
type watchdog struct {
	mu      sync.Mutex
	marks   []string
	watcher io.WriteCloser
}

var treeWatchdog watchdog

func (t *watchdog) add(mark string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.marks = append(t.marks, mark)
	t.sendNames()
}

func (t *watchdog) remove(mark string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.marks, mark); i >= 0 {
		t.marks = slices.Delete(t.marks, i, i+1)
		t.sendNames()
	}
}

// sendNames starts a watcher if there is none, or if someone has ended it.
func (t *watchdog) sendNames() {
	names := strings.NewReplacer(markPrefix, "", markSuffix, "").Replace(strings.Join(t.marks, " ")) + "\n"
	if t.watcher != nil {
		if _, err := io.WriteString(t.watcher, names); err == nil {
			return
		}
	}
	if t.watcher = startWatcher(); t.watcher != nil {
		_, _ = io.WriteString(t.watcher, names)
	}
}

// startWatcher returns nil if it cannot. Commands are still of use then, so that is no error.
func startWatcher() io.WriteCloser {
	program, err := Program(CommandLine)
	if err != nil {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", watchScript, program)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", ChildEnv(), &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	go func() { _ = cmd.Wait() }()
	return input
}
