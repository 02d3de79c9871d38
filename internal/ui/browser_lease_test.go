package ui

import (
	"slices"
	"testing"

	"bridge/internal/browser/lease"
)

func TestOnlyATabInReachCanBeTakenOver(t *testing.T) {
	for outOfReach, want := range map[bool][]string{false: {"Take over", "Open tab", "Extend", "Detach"}, true: {"Extend", "Detach"}} {
		var labels []string
		for _, step := range stepsOf(lease.Info{State: lease.Active, OutOfReach: outOfReach}) {
			labels = append(labels, step.label)
		}
		if !slices.Equal(labels, want) {
			t.Errorf("with OutOfReach %v the steps are %q; want %q", outOfReach, labels, want)
		}
	}
}
