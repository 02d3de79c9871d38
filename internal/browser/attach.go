package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

var levelVerbs = []string{lease.Read: "read", lease.AskEachStep: "read and interact with", lease.Browse: "browse in", lease.Edit: "browse and edit in"}

// PlanAttach freezes the owner's request to lease a tab. Once the change has run, attached describes the tab.
func (p *Power) PlanAttach(ctx context.Context, request lease.Attachment, attached *lease.Info) (lease.Change, error) {
	if p.gate.Paused() {
		return lease.Change{}, gate.ErrPaused
	}
	tab, err := p.Hub.Tab(ctx, request.Tab)
	if err != nil {
		return lease.Change{}, err
	}
	caller, err := p.recipient(request.To)
	if err == nil {
		err = p.Leases.CheckFree(tab, caller)
	}
	if err != nil {
		return lease.Change{}, err
	}
	origins := []string{tab.Origin}
	for _, address := range request.Origins {
		origin, err := driver.Origin(address)
		if err != nil {
			return lease.Change{}, fmt.Errorf("origin %.100q: %w", address, err)
		}
		if !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	if err := p.Leases.Leasable(origins...); err != nil {
		return lease.Change{}, err
	}
	holder := "the next caller that asks"
	if caller != nil {
		holder = caller.Name
	}
	return lease.Change{
		Summary: fmt.Sprintf("Let %s %s the tab on %s", holder, levelVerbs[request.Level], driver.Sites(origins)), Origin: tab.Origin, Widens: true,
		Details: append(tabDetails(tab.Title, origins), gate.Detail{Label: "Level", Value: request.Level.String() + ". " + request.Describe()}),
		Run: func(context.Context) error {
			granted, err := p.Leases.Grant(tab, caller, request.Rights, origins)
			if err == nil {
				*attached = granted.Info()
			}
			return err
		},
	}, nil
}

// Tabs returns the tabs that can be leased.
func (p *Power) Tabs(ctx context.Context) ([]driver.TabInfo, error) {
	tabs, err := p.Hub.Tabs(ctx)
	return slices.DeleteFunc(tabs, func(tab driver.TabInfo) bool { return p.Leases.Leasable(tab.Origin) != nil }), err
}

// recipient finds the caller that the owner means. It is nil if they named none and none is connected.
func (p *Power) recipient(name string) (*gate.Caller, error) {
	callers := p.gate.Callers()
	var connected []string
	for _, caller := range callers {
		connected = append(connected, caller.ID+" "+caller.Name)
	}
	callers = slices.DeleteFunc(callers, func(c *gate.Caller) bool {
		return name == "" && c.NoTabs || name != "" && c.ID != name && !strings.EqualFold(c.Name, name)
	})
	switch {
	case len(callers) == 1 && callers[0].NoTabs:
		return nil, fmt.Errorf("%s was started without browser tools; start it again with --browser", callers[0].Name)
	case len(callers) == 1:
		return callers[0], nil
	case len(callers) > 1:
		return nil, errors.New("several callers are connected, so choose one with --to: " + strings.Join(connected, "; "))
	case name != "":
		return nil, fmt.Errorf(`no connected caller is %.60q; "bridge status" lists them`, name)
	}
	return nil, nil
}

func tabDetails(title string, origins []string) []gate.Detail {
	details := []gate.Detail{{Label: "Tab", Value: title}}
	if len(origins) > 1 {
		details = append(details, gate.Detail{Label: "Sites", Value: driver.Sites(origins)})
	}
	return details
}
