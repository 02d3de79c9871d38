//go:build soak

package soak

import (
	"cmp"
	"fmt"
	"os"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
)

const (
	// pace is how often a round starts. It keeps the load well under one core.
	pace = 5 * time.Second
	// cycle is the number of rounds in which everything happens at least once.
	cycle = 12
	// A run must outlast Fyne's caches, which fill for a minute and a half, several times.
	shortest = 5 * time.Minute
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestSoak(t *testing.T) {
	duration, err := time.ParseDuration(cmp.Or(os.Getenv("BRIDGE_SOAK_DURATION"), "30m"))
	if err != nil || duration < shortest {
		t.Fatalf("the duration must be a time of %s or more, such as 30m", shortest)
	}
	o := openOffice(t)
	gauges := o.gauges(t)
	start, tick := time.Now(), time.Tick(pace)
	for round := 0; time.Since(start) < duration; round++ {
		o.play(t, round)
		<-tick
		for _, g := range gauges {
			g.readings = append(g.readings, g.read())
		}
		if round%cycle == cycle-1 {
			fmt.Printf("%s of %s:%s\n", time.Since(start).Round(time.Second), duration, latest(gauges))
		}
	}
	o.checkRecord(t)
	fmt.Printf("\n%d rounds, %d calls, %d prompts answered, %d keyless clients, %d jobs. The app took %.0f%% of a core.\n",
		len(gauges[0].readings), o.calls, o.prompts, o.visitors, o.jobs, processorShare(t, o.app))
	judge(t, gauges)
}

var must = rig.Must
