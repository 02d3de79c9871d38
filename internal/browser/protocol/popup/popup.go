// Package popup is the toolbar popup's part of the protocol. It is apart because leases use the rest.
package popup

import (
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

// Method is what the popup asks for.
type Method string

// The methods. On the link, each has the prefix "popup.".
const (
	GetState Method = "state"
	Attach   Method = "attach"
	Steer    Method = "steer"
)

// Request is about the tab that the popup is open on. Level and To belong to Attach, and Step to Steer.
type Request struct {
	Method Method `json:"popup"`
	Tab    int
	Level  lease.Level   `json:",omitempty"`
	To     string        `json:",omitempty"`
	Step   lease.Command `json:",omitempty"`
}

// State is what the popup shows.
type State struct {
	// Link is set by the worker to "no-host" if the native host is not registered, or "no-service" if Bridge is not running.
	Link   string `json:"link" enum:"up,outdated,no-host,no-service"`
	Paused bool   `json:"paused"`
	// Blocked is true if the tab is on a blocked site.
	Blocked bool              `json:"blocked,omitempty"`
	Callers []gate.CallerInfo `json:"callers"`
	Lease   *lease.Info       `json:"lease,omitempty"`
}
