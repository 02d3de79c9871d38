// Package lazy puts work off until its first use, so that a program that never needs it starts no slower.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the pattern, compiled once.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
