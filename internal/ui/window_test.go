package ui

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2/widget"

	"bridge/internal/browser/lease"
	"bridge/internal/owner"
	"bridge/internal/settings"
)

func TestTheMirrorIsWatchedOnlyWhileItShows(t *testing.T) {
	onBench(t, func(b *bench) {
		b.show(leased(lease.Active))
		b.expect()
		b.open(browserPage)
		b.show(leased(lease.Active))
		b.expect("watch l1")
		b.show(leased(lease.TakenOver))
		b.expect("unwatch l1")
		b.show(leased(lease.Active))
		b.expect("watch l1")
		b.open("Access")
		b.expect("unwatch l1")
		b.open(browserPage)
		b.expect("watch l1")
		b.window.Close()
		b.expect("unwatch l1")
	})
}

func TestContinueIsGuardedWheneverItsMeaningChanges(t *testing.T) {
	onBench(t, func(b *bench) {
		b.open("Access")
		offer := func(label string) {
			state := leased(lease.Outside)
			state.Leases[0].Continue = label
			b.show(state)
		}
		offer("Add login.example and resume")
		b.open(browserPage)
		b.wait(guard)
		offer("Add other.example and resume")
		resume := b.button(b.window, "Add other.example and resume")
		click(resume)
		b.expect()
		b.wait(guard)
		click(resume)
		b.expect("continue l1")
	})
}

func TestSettingsSaveAndShowAFaultyFile(t *testing.T) {
	onBench(t, func(b *bench) {
		b.open("Settings")
		appearance := findAll[*widget.Select](b.window.Content())[0]
		appearance.SetSelected("Dark")
		if saved, err := settings.NewFile(b.home).Load(); err != nil || saved.Theme != "dark" || b.theme != "dark" {
			b.t.Fatalf("the file holds %+v (%v), and the app's theme is %q", saved, err, b.theme)
		}
		if err := os.WriteFile(b.service.Settings().Path(), []byte("theme = \"mauve\"\n"), 0o600); err != nil {
			b.t.Fatal(err)
		}
		b.show(owner.State{})
		if text := textOf(b.window); !strings.Contains(text, `theme is "mauve"`) || !appearance.Disabled() {
			b.t.Errorf("the fault is not shown, or the form still takes changes:\n%s", text)
		}
	})
}
