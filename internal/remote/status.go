package remote

import (
	"slices"
	"time"

	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/remote/tunnel"
)

// State is that of the pairing.
type State string

// The states. Connected needs a recent heartbeat that the account service accepted.
const (
	Unpaired     State = "unpaired"
	Starting     State = "starting"
	Connecting   State = "connecting"
	Connected    State = "connected"
	Reconnecting State = "reconnecting"
	Paused       State = "paused"
	Offline      State = "offline"
	Revoked      State = "revoked"
	// Leaving is a pairing that has ended here, but whose credential the account service has yet to revoke.
	Leaving State = "leaving"
)

// Paired reports whether the remote door is open, or will be.
func (s State) Paired() bool { return s != "" && s != Unpaired && s != Revoked && s != Leaving }

// Status is what any owner surface may show. It holds no token and no pairing code.
type Status struct {
	State State `json:"state"`
	// Name is the computer's name in the account at Service.
	Name       string    `json:"name,omitempty"`
	Service    string    `json:"service,omitempty"`
	FullAccess bool      `json:"fullAccess"`
	Heartbeat  time.Time `json:"lastHeartbeat,omitzero"`
	// Status has the pairing's address only once that answers.
	tunnel.Status
	// Foreground lists the doors that "bridge foreground" holds open.
	Foreground  []ForegroundDoor  `json:"foreground,omitempty"`
	KeepAwake   string            `json:"keepAwake"`
	Permissions map[string]string `json:"permissions,omitempty"`
}

// ForegroundDoor is a door without a pairing.
type ForegroundDoor struct {
	URL        string `json:"url,omitempty"`
	FullAccess bool   `json:"fullAccess"`
}

// Status returns the status now.
func (m *Manager) Status() Status {
	keepAwake := m.keepAwakeState()
	m.mu.Lock()
	defer m.mu.Unlock()
	status := m.status
	status.KeepAwake, status.FullAccess = keepAwake, len(m.fullGrants(m.caller)) > 0
	if status.State.Paired() && m.Gate.Paused() {
		status.State, status.Status = Paused, tunnel.Status{}
	}
	if status.State == Connected && wallSince(status.Heartbeat) > staleAfter {
		status.State, status.Answers = Reconnecting, false
	}
	if !status.Answers {
		status.URL = ""
	}
	for _, door := range m.foreground {
		status.Foreground = append(status.Foreground, ForegroundDoor{door.address, len(m.fullGrants(door.caller)) > 0})
	}
	return status
}

func (m *Manager) update(change func(*Status)) {
	defer m.Changed()
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.status)
}

func (m *Manager) fullGrants(caller *gate.Caller) []gate.Grant {
	if caller == nil {
		return nil
	}
	return slices.DeleteFunc(m.Gate.Grants(), func(grant gate.Grant) bool {
		return grant.Kind != m.FullAccess.Kind || grant.Holder != caller.ID && grant.Holder != caller.Client
	})
}

// CheckPermissions asks the system, and keeps the answer for Status.
func (m *Manager) CheckPermissions() map[string]string {
	permissions := platform.CheckPermissions()
	m.update(func(s *Status) { s.Permissions = permissions })
	return permissions
}

// wallSince counts the time asleep too, which the monotonic clock does not.
func wallSince(moment time.Time) time.Duration { return time.Since(moment.Round(0)).Abs() }
