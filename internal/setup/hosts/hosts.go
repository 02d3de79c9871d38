// Package hosts registers the native-messaging host with the browsers that the person picks.
package hosts

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"bridge/internal/platform"
	"bridge/internal/store"
)

// ErrNotRegistered reports a target that holds no registration of this state folder.
var ErrNotRegistered = errors.New(`this Bridge is not registered there; "bridge doctor" lists where it is`)

// Register lets target start the host of home. It refuses a target that another Bridge holds.
func Register(home store.Home, target Target) error {
	wanted, err := locate(target)
	if err != nil {
		return err
	}
	for _, place := range wanted.Places {
		if host := hostAt(place); store.Exists(host) && !isHostOf(home, host) {
			other, _ := platform.HomeOfHost(host)
			return fmt.Errorf(`%s is registered with another Bridge, whose folder is %s; run "bridge browser unregister %s" with %s set to that folder, or choose another browser`,
				wanted.Target, other, wanted.Flags(), store.HomeVariable)
		}
	}
	if err := installHost(home); err != nil {
		return err
	}
	// The record comes first, so that no manifest exists that Unregister would not find.
	if err := writeJSON(wanted.path(home), wanted); err != nil {
		return fmt.Errorf("record the registration: %w; check the folder's permissions", err)
	}
	for _, place := range wanted.Places {
		if err := publish(home, wanted.Browser, place); err != nil {
			return fmt.Errorf("register with %s: %w; check the folder's permissions", wanted.Target, err)
		}
	}
	return nil
}

// Unregister takes back what Register did for target, and nothing of any other Bridge.
func Unregister(home store.Home, target Target) error {
	unwanted, err := locate(target)
	if err != nil {
		return err
	}
	all, err := loadRegistrations(home)
	if err != nil {
		return err
	}
	var gone []registration
	var shared []string
	for _, r := range all {
		if r.sameTarget(unwanted.Target) {
			gone = append(gone, r)
		} else {
			shared = append(shared, r.Places...)
		}
	}
	if len(gone) == 0 {
		return fmt.Errorf("%s: %w", unwanted.Target, ErrNotRegistered)
	}
	for _, r := range gone {
		for _, place := range r.Places {
			if slices.Contains(shared, place) || !isHostOf(home, hostAt(place)) {
				continue
			}
			if err := withdraw(place); err != nil {
				return fmt.Errorf("unregister from %s: %w; check the folder's permissions", r.Target, err)
			}
		}
		if err := os.Remove(r.path(home)); err != nil {
			return err
		}
	}
	return nil
}

// Registered returns the targets that would start the host of home now.
func Registered(home store.Home) ([]Target, error) {
	all, err := loadRegistrations(home)
	targets := []Target{}
	for _, r := range all {
		if !slices.ContainsFunc(r.Places, func(place string) bool { return !isHostOf(home, hostAt(place)) }) {
			targets = append(targets, r.Target)
		}
	}
	return targets, err
}

// Refresh brings the installed host up to this build. It does nothing while no browser is registered.
func Refresh(home store.Home) error {
	all, err := loadRegistrations(home)
	if err != nil || len(all) == 0 {
		return err
	}
	return installHost(home)
}

func locate(target Target) (registration, error) {
	target, err := target.canonical()
	if err != nil {
		return registration{}, err
	}
	places, err := target.places(runtime.GOOS)
	return registration{target, places}, err
}
