// Package files tests on the real programs that no file is lost, garbled or handed out unasked.
package files
