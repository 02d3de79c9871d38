package ui

import (
	"context"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2/widget"

	"bridge/internal/audit"
	"bridge/internal/settings"
)

// logs never finishes a search for "slow", and finds one entry for any other.
func (*recorder) logs(ctx context.Context, query audit.Query) ([]audit.Entry, error) {
	if query.Text == "slow" {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return []audit.Entry{{ID: 1, Summary: "Found " + query.Text, Outcome: audit.Done}}, nil
}

func TestASlowSearchSaysSoAndGivesWayToTheNext(t *testing.T) {
	onBench(t, func(b *bench) {
		b.open("Activity")
		search := findAll[*widget.Entry](b.window.Content())[0]
		for _, step := range [][2]string{{"slow", "Searching…"}, {"quick", "Found quick"}} {
			search.SetText(step[0])
			b.wait(time.Second)
			if text := textOf(b.window); !strings.Contains(text, step[1]) || strings.Contains(text, "could not be read") {
				b.t.Errorf("a search for %q shows:\n%s", step[0], text)
			}
		}
	})
}

func TestKeepingLessActivityHasToBeConfirmed(t *testing.T) {
	onBench(t, func(b *bench) {
		b.open("Settings")
		selects := findAll[*widget.Select](b.window.Content())
		for _, step := range []struct {
			choice, button string
			want           settings.Days
		}{
			{"For 30 days", "", settings.Forever}, {"For 30 days", "Cancel", settings.Forever}, {"For 30 days", "Delete", 30},
			{"For 7 days", "", 30}, {"For 90 days", "", 90}, {"Forever", "", settings.Forever},
		} {
			selects[len(selects)-1].SetSelected(step.choice)
			if step.button != "" {
				click(b.button(b.window, step.button))
			}
			if saved, err := settings.NewFile(b.home).Load(); err != nil || saved.ActivityDays != step.want {
				b.t.Fatalf("after %+v the file keeps %d days (%v)", step, saved.ActivityDays, err)
			}
		}
	})
}
