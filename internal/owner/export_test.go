package owner

import (
	"context"

	"bridge/internal/gate"
)

func (b *Backend) Popup() API { return b.popup() }

// WideningMethods names the methods that are declared to widen access.
func WideningMethods() (names []string) {
	for name, m := range methods {
		if m.has(widens) {
			names = append(names, name)
		}
	}
	return names
}

// Undeclared tries to widen access without the trait.
var Undeclared = action("undeclared", 0, func(ctx context.Context, s Surface) error {
	return s.Widen(ctx, gate.Widening{Action: "undeclared", Run: func(context.Context) error { return nil }})
})
