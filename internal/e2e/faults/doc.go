// Package faults tests what the real programs do when they are killed, and when the disk, the database,
// the settings, the keyring or the clock fails them. It runs on Linux.
package faults
