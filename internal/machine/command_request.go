package machine

import (
	"context"
	"errors"
	"sync"

	"bridge/internal/clip"
	"bridge/internal/gate"
	"bridge/internal/mask"
)

// commandQuestion asks about something that starts a program. identify digests it together with
// whatever on the disk decides what it does, so that a change there voids an approval or a remembered command.
func commandQuestion(caller *gate.Caller, label string, details []gate.Detail, identify func() string) *gate.Question {
	shown := sync.OnceValue(identify)
	question := &gate.Question{
		Details: details,
		CoveredBy: func(grant gate.Grant) bool {
			return IsFullAccess(grant) || grant.Kind == gate.KindAnyCommand || grant.Kind == kindCommand && grant.Scope == shown()
		},
		Recheck: func(context.Context) error {
			if identify() != shown() {
				return errors.New("its folder, or a script or file that it names, changed while the request waited; call again")
			}
			return nil
		},
	}
	question.Describe = func(context.Context) ([]gate.Detail, error) {
		question.Offers = commandOffers(caller, &gate.GrantSpec{Kind: kindCommand, Scope: shown(), Label: label})
		return nil, nil
	}
	return question
}

// forRecord returns text with its secrets hidden: whole, and short enough for a heading.
func forRecord(text string) (whole, short string) {
	const longestHeading = 100
	whole = mask.Text(text)
	return whole, clip.EllipsisBytes(whole, longestHeading)
}
