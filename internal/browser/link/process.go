package link

import (
	"strings"

	"bridge/internal/platform"
)

// browserProcess returns the process of the browser that started a native host, or 0 if it cannot be told.
func browserProcess(host int) int {
	parent, err := platform.ParentPID(host)
	// On Windows, Chrome starts hosts through the command interpreter.
	if err == nil && strings.EqualFold(platform.ProgramName(parent), "cmd") {
		parent, err = platform.ParentPID(parent)
	}
	if err != nil {
		return 0
	}
	return parent
}

// RunsAs reports whether a window of that process may be the browser's. When in doubt, it is.
func (b *Browser) RunsAs(pid int) bool {
	// A system service starts Safari's host.
	if b.Name == "Safari" {
		return strings.HasPrefix(platform.ProgramName(pid), "Safari")
	}
	return b.pid == pid || b.pid == 0
}
