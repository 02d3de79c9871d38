package ui

import (
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

func leased(state lease.State) owner.State {
	return owner.State{Browsers: []lease.Browser{{Name: "Chromium"}}, Leases: []lease.Info{{
		ID: "l1", Origin: "https://shop.example", CallerName: "Codex", State: state, Expires: time.Now().Add(30 * time.Minute),
	}}}
}

func TestMenuAndIconFollowTheState(t *testing.T) {
	asking := leased(lease.Active)
	asking.Approvals = []gate.Prompt{{ID: "a", Summary: "Click Pay"}}
	anyCommand := []gate.Grant{{Kind: gate.KindAnyCommand, HolderName: "Codex", Expires: time.Date(2030, 1, 1, 9, 30, 0, 0, time.Local)}}
	for _, c := range []struct {
		state  owner.State
		icon   fyne.Resource
		labels []string
	}{
		{owner.State{}, idleIcon, []string{"Bridge: Ready", "Pause", "Stop everything", "Open Bridge", "Quit"}},
		{owner.State{Paused: true}, pausedIcon, []string{"Bridge: Paused", "Resume", "Stop everything", "Open Bridge", "Quit"}},
		{owner.State{Grants: []gate.Grant{{Kind: "machine.read"}}}, idleIcon, []string{"Bridge: Ready", "Pause", "Stop everything", "Open Bridge", "Quit"}},
		{owner.State{Grants: anyCommand}, activeIcon, []string{"Bridge: Full control is on", "Pause", "Stop everything", "Full control: Codex · until 09:30", "Open Bridge", "Quit"}},
		{
			owner.State{Paused: true, RunningJobs: 2, Grants: anyCommand}, pausedIcon,
			[]string{"Bridge: Paused · 2 jobs running · full control is on", "Resume", "Stop everything", "Full control: Codex · until 09:30", "Open Bridge", "Quit"},
		},
		{owner.State{Fault: "disk full"}, waitingIcon, []string{"Bridge: Refusing all actions", "Pause", "Stop everything", "Open Bridge", "Quit"}},
		{leased(lease.Active), activeIcon, []string{"Bridge: 1 tab attached", "Pause", "Stop everything", "shop.example · Codex · 30 min left", "Open Bridge", "Quit"}},
		{leased(lease.Flagged), waitingIcon, []string{"Bridge: A tab needs you", "Pause", "Stop everything", "shop.example · Codex · 30 min left · Held for review", "Open Bridge", "Quit"}},
		{asking, waitingIcon, []string{"Bridge: 1 request waiting", "Pause", "Stop everything", "Review: Click Pay", "shop.example · Codex · 30 min left", "Open Bridge", "Quit"}},
	} {
		var labels []string
		for _, e := range menuOf(c.state) {
			if e.label != "" {
				labels = append(labels, e.label)
			}
		}
		if icon := statusOf(c.state).icon; !slices.Equal(labels, c.labels) || icon != c.icon {
			t.Errorf("got %q with %s, want %q with %s", labels, icon.Name(), c.labels, c.icon.Name())
		}
	}
}

func TestMenuLabelsHoldNoMnemonics(t *testing.T) {
	for system, want := range map[string]string{"linux": "a__b & c", "windows": "a_b && c", "darwin": "a_b & c"} {
		if got := escapeMnemonics("a_b & c", system); got != want {
			t.Errorf("on %s got %q, want %q", system, got, want)
		}
	}
}

// keptMenus keeps each menu that it is given.
type keptMenus struct {
	panel
	menus []*fyne.Menu
}

func (p *keptMenus) SetSystemTrayMenu(menu *fyne.Menu) { p.menus = append(p.menus, menu) }

func TestTheMenuIsRebuiltOnlyWhenALabelChanges(t *testing.T) {
	onBench(t, func(b *bench) {
		state, shown := leased(lease.Active), &keptMenus{}
		b.tray = &tray{app: b.app, host: shown, shown: &fyne.Menu{}, status: statusOf(state)}
		for range 50 {
			b.show(state)
			b.wait(time.Second)
		}
		if len(shown.menus) != 1 {
			b.t.Fatalf("the menu was built %d times for one state", len(shown.menus))
		}
		b.wait(15 * time.Second)
		item := shown.menus[len(shown.menus)-1].Items[5]
		if len(shown.menus) != 2 || item.Label != "shop.example · Codex · 29 min left" {
			b.t.Fatalf("after a minute there are %d menus, the last with %q", len(shown.menus), item.Label)
		}
		item.ChildMenu.Items[1].Action()
		b.expect("take-over l1")
	})
}

func TestAMenuThatReadsTheSameIsRebuiltForAnotherLease(t *testing.T) {
	first, second := leased(lease.Active), leased(lease.Active)
	if !sameMenu(menuOf(first), menuOf(second)) {
		t.Fatal("one state gave two menus")
	}
	if second.Leases[0].ID = "l2"; sameMenu(menuOf(first), menuOf(second)) {
		t.Fatal("the menu would go on steering the lease that has ended")
	}
}
