package machine

import (
	"crypto/sha256"
	"fmt"
	"time"

	"bridge/internal/gate"
)

// The kinds of grant that this power writes. They are stored, so they never change.
const (
	kindRead    = "machine.read"
	kindWrite   = "machine.write"
	kindCommand = "machine.command"
)

// FullAccess is the grant that the owner gives on purpose, for unattended work.
// It covers every machine and agent action, and no sensitive browser effect.
var FullAccess = gate.GrantSpec{Kind: gate.KindFullAccess, Label: "Full access to this computer's files, commands and coding agents, without asking"}

// IsFullAccess reports whether a grant was made from FullAccess.
func IsFullAccess(grant gate.Grant) bool { return grant.Kind == gate.KindFullAccess }

// UntilRevoked words how long a grant with no expiry lasts for this caller.
func UntilRevoked(caller *gate.Caller) string {
	if caller.Client == "" {
		return "until revoked or the caller disconnects"
	}
	return "until revoked"
}

func folderOffers(caller *gate.Caller, kind, folder string) []gate.Offer {
	verb, label := "reading", "Read files in "+folder
	if kind == kindWrite {
		verb, label = "writing", "Write files in "+folder
	}
	offered := fmt.Sprintf("Allow %s in %s ", verb, folder)
	return []gate.Offer{
		{ID: "hour", Label: offered + "for an hour", Grant: &gate.GrantSpec{Kind: kind, Scope: folder, Label: label, For: time.Hour}},
		{ID: "always", Label: offered + UntilRevoked(caller), Grant: &gate.GrantSpec{Kind: kind, Scope: folder, Label: label}},
	}
}

func commandOffers(caller *gate.Caller, exact *gate.GrantSpec) []gate.Offer {
	return []gate.Offer{
		{ID: "exact", Label: "Allow this exact command " + UntilRevoked(caller), Grant: exact},
		{ID: "any", Label: "Allow any command for an hour. This is full control of your computer", Grant: &gate.GrantSpec{
			Kind: gate.KindAnyCommand, Label: "Run any command: full control of this computer", For: time.Hour,
		}},
	}
}

// digest names a command in a grant without keeping the secrets that it may hold.
func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
