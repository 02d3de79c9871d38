// Package driver is the interface between Bridge's browser rules and whatever reaches a real tab.
package driver

import (
	"context"
	"encoding/json"
)

// TopFrame is the id of a tab's own document.
const TopFrame = 0

// Tab is one leased tab. Every call fails once the tab is released, taken over or outside its origins.
// Use it through the typed operations and events of the package protocol.
type Tab interface {
	// Page runs one of the page script's operations in a frame.
	Page(ctx context.Context, frame int, op string, args, reply any) error
	// Call runs one of the driver's own commands, such as input or capture.
	Call(ctx context.Context, command string, args, reply any) error
	// On calls handle for each of the tab's events of that name, in order, until ctx ends.
	// handle must not block or call the tab.
	On(ctx context.Context, event string, handle func(json.RawMessage))
}

// Policy is what a driver must hold a tab to.
type Policy struct {
	// LeaseID is the same for the tabs of one lease, which share the secret values that any of them has seen.
	LeaseID string   `json:"leaseId"`
	Origins []string `json:"origins"`
	// Held stops all reading and acting.
	Held bool `json:"held"`
	// Interact has the tab's writes wait for a "write.answer" after each action.
	Interact bool `json:"interact"`
	// Guarded goes on holding writes while Held.
	Guarded bool `json:"guarded"`
	Logs    bool `json:"logs"`
	// Label tells the person at the browser who holds the tab.
	Label string `json:"label"`
}

// Handle is a Tab with the controls that only its lease uses.
type Handle interface {
	Tab
	// Apply sets the policy, and returns the origin that the tab is at. Nothing works before it.
	Apply(ctx context.Context, policy Policy) (string, error)
	// Show brings the tab to the front.
	Show(ctx context.Context) error
	// Release lets go of the tab.
	Release()
}

// Route is a way to reach a site.
type Route string

// The routes that have a driver.
const (
	Attached Route = "attached"
	Headless Route = "headless"
	Remote   Route = "remote"
)

// Browser is a running browser.
type Browser interface {
	// Context ends when the browser can no longer be reached.
	Context() context.Context
	Route() Route
	Hold(tab int) Handle
}

// TabInfo describes a tab. Title and URL are redacted.
type TabInfo struct {
	Browser Browser `json:"-"`
	ID      int     `json:"id"`
	Title   string  `json:"title"`
	URL     string  `json:"url"`
	Origin  string  `json:"origin"`
}
