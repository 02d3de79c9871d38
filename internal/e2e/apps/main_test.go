//go:build apps && linux

package apps

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"text/tabwriter"

	"bridge/internal/e2e/rig"
)

var (
	seed       = flag.Uint64("seed", 1, "the seed of the walk's choices")
	actions    = flag.Int("actions", 12, "how many clicks and keys to make in each app, for each owner")
	appNames   = flag.String("app", "gitea,wordpress,jupyter", "the apps to walk through")
	ownerNames = flag.String("owner", "allows,denies", "what the owner does with every prompt")
	traceSteps = flag.Bool("trace", false, "print every step")
	strict     = flag.Bool("strict", false, "fail on the faults that the walk finds, instead of only listing them")
)

// actionsPerStart limits how long one copy of an app is used, since an owner who allows everything wears it down.
const actionsPerStart = 100

func TestMain(m *testing.M) { rig.Main(m) }

func TestWalk(t *testing.T) {
	var report strings.Builder
	table := tabwriter.NewWriter(&report, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "app\towner\tactions\tprompts\tchanges\tunasked changes\tneedless prompts\tper 100\tfailed requests")
	for owner := range strings.SplitSeq(*ownerNames, ",") {
		if owner != "allows" && owner != "denies" {
			t.Fatalf(`-owner is %q; give "allows", "denies" or both`, owner)
		}
		allow := owner == "allows"
		row := func(name string, f figures) {
			needless := "-\t-\t-"
			if allow {
				needless = fmt.Sprintf("%d\t%.1f\t%d", f.needless, f.needlessRate(), f.failed)
			}
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%s\n", name, owner, f.actions, f.prompts, f.changes, f.unasked, needless)
		}
		var all figures
		for name := range strings.SplitSeq(*appNames, ",") {
			var one figures
			for _, s := range walkThrough(t, name, owner) {
				all.judge(s, allow)
				if faults := one.judge(s, allow); faults != nil {
					fmt.Fprintf(&report, "%s in %s, owner %s: %s\n\n", strings.Join(faults, ", "), name, owner, s)
				}
			}
			row(name, one)
		}
		row("all", all)
		if !*strict {
			continue
		}
		if allow && all.changes == 0 {
			t.Error("the walk changed no data, so it shows nothing; give it more -actions")
		}
		if all.unasked > 0 || all.failed > 0 || all.needlessRate() > mostNeedless {
			t.Errorf("with an owner who %s everything, want no unasked change, no failed request and at most %d needless prompts in 100 actions", owner, mostNeedless)
		}
	}
	rig.Must(t, table.Flush())
	fmt.Printf("Seed %d\n\n%s", *seed, &report)
}

func walkThrough(t *testing.T, name, owner string) (steps []step) {
	if apps[name] == nil {
		t.Fatalf("-app names %q, which is none of the apps in app_test.go", name)
	}
	choose := &chooser{Rand: rand.New(rand.NewPCG(*seed, 0)), tried: map[string]int{}}
	for left := *actions; left > 0; left -= actionsPerStart {
		t.Run(name+"/"+owner, func(t *testing.T) {
			w := newWalk(t, apps[name](), owner == "allows", choose)
			defer func() { steps = append(steps, w.steps...) }()
			w.run(min(left, actionsPerStart))
		})
	}
	return steps
}
