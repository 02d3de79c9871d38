// Package soak keeps the tray app busy for half an hour, and checks that nothing it holds grows.
// Run it with "make soak".
package soak
