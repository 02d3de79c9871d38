package owner

import (
	"context"
	"fmt"

	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/remote/account"
	"bridge/internal/timing"
)

// Foreground holds a door open until ctx ends, and shows each change of its address.
// Its token goes only to the surface that asked, never into State.
var Foreground = stream("open-door", widens, func(ctx context.Context, s Surface, request remote.ForegroundRequest, show func(remote.Opening)) error {
	reach := "the internet"
	if request.NoTunnel {
		reach = "this computer"
	}
	summary := fmt.Sprintf("Open the remote door to a caller on %s, %s", reach, accessMode(request.FullAccess))
	return s.Widen(ctx, gate.Widening{Action: "foreground", Summary: summary, Run: func(ctx context.Context) error {
		return s.Remote.Foreground(ctx, request, show)
	}})
})

// Pair shows a code to the surface that asked, and returns once the owner has confirmed it in their account.
var Pair = stream("pair-account", widens|startsService, func(ctx context.Context, s Surface, request remote.PairRequest, show func(account.Code)) error {
	request, err := request.Complete()
	if err != nil {
		return err
	}
	ctx, stop := timing.Within(ctx, s.Lifetime)
	defer stop()
	summary := fmt.Sprintf("Pair this computer, as %q, with an account at %s, %s", request.Name, request.Service, accessMode(request.FullAccess))
	return s.Widen(ctx, gate.Widening{Action: "pair", Target: request.Service, Summary: summary, Run: func(ctx context.Context) error {
		return s.Remote.Pair(ctx, request, show)
	}})
})

// Unpair ends remote access.
var Unpair = action("unpair", startsService|needsHistory, func(ctx context.Context, s Surface) error {
	if s.Remote.Status().State != remote.Unpaired {
		s.record("unpair", "", "Unpair this computer, and end its account's grants and jobs")
	}
	return s.Remote.Unpair(ctx)
})

// SetFullAccess lets the paired account act without asking, or makes it ask again.
var SetFullAccess = command("full-access", widens, func(ctx context.Context, s Surface, full bool) error {
	set := func(context.Context) error { return s.Remote.SetFullAccess(full) }
	if full {
		return s.Widen(ctx, gate.Widening{Action: "access", Summary: "Trust the paired account " + accessMode(true), Run: set})
	}
	err := set(ctx)
	if err == nil {
		s.record("access", "", "Take full access away from the paired account")
	}
	return err
})

// Permissions returns those of the service's own process.
var Permissions = query("permissions", quick, func(_ context.Context, s Surface) (map[string]string, error) {
	return s.Remote.CheckPermissions(), nil
})

// RequestPermission opens the named permission's panel, or with no name has the system ask for them.
// It widens nothing, since the system itself asks the owner.
var RequestPermission = command("request-permission", quick, func(ctx context.Context, s Surface, name string) error {
	if s.Gate.Paused() {
		return gate.ErrPaused
	}
	return platform.RequestPermission(ctx, name)
})

func accessMode(full bool) string {
	if full {
		return "with FULL ACCESS: it runs commands and changes files without asking"
	}
	return "which must ask you before it acts"
}
