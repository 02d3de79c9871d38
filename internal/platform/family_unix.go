//go:build !windows

package platform

import (
	"bytes"
	"slices"
)

// Lives reports whether any member still runs.
func (f *Family) Lives() bool {
	marked := func(info processInfo) bool { return bytes.Contains(environmentOf(info.pid), []byte(f.mark)) }
	// A member that forks and exits during one look is found by the next.
	for range 2 {
		if slices.ContainsFunc(listProcesses(), marked) {
			return true
		}
	}
	return false
}
