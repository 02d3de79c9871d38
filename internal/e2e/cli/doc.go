// Package cli tests the real command line, from scripts and in a terminal.
package cli
