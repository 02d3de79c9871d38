package ui

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"fyne.io/fyne/v2"

	"bridge/assets"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

// status sums up the state. Its line holds no text from a page or an agent.
type status struct {
	line string
	tone fyne.ThemeColorName
	icon fyne.Resource
}

var (
	idleIcon    = fyne.NewStaticResource("idle.png", assets.Idle)
	activeIcon  = fyne.NewStaticResource("active.png", assets.Active)
	waitingIcon = fyne.NewStaticResource("waiting.png", assets.Waiting)
	pausedIcon  = fyne.NewStaticResource("paused.png", assets.Paused)
)

// statusOf always tells of full control, whatever else goes on.
func statusOf(state owner.State) status {
	now := activityOf(state)
	switch {
	case !slices.ContainsFunc(state.Grants, gate.Grant.FullControl):
	case now.icon == idleIcon || now.icon == activeIcon:
		now = status{"Full control is on", kit.Caution, activeIcon}
	default:
		now.line += " · full control is on"
	}
	return now
}

func activityOf(state owner.State) status {
	halted := func(l lease.Info) bool { return l.State == lease.Flagged || l.State == lease.Outside }
	switch {
	case len(state.Approvals) > 0:
		return status{english.Plural(len(state.Approvals), "request", "") + " waiting", kit.Caution, waitingIcon}
	case state.Paused && state.RunningJobs > 0:
		return status{"Paused · " + english.Plural(state.RunningJobs, "job", "") + " running", kit.Caution, pausedIcon}
	case state.Paused:
		return status{"Paused", kit.Muted, pausedIcon}
	case state.Fault != "":
		return status{"Refusing all actions", kit.Bad, waitingIcon}
	case slices.ContainsFunc(state.Leases, halted):
		return status{"A tab needs you", kit.Caution, waitingIcon}
	case len(state.Leases) > 0:
		return status{english.Plural(len(state.Leases), "tab", "") + " attached", kit.Good, activeIcon}
	case state.Remote.State.Paired():
		tone, label := remoteLabel(state.Remote.State)
		return status{"Remote: " + label, tone, idleIcon}
	case len(state.Callers) > 0:
		return status{english.Plural(len(state.Callers), "agent", "") + " connected", kit.Accent, idleIcon}
	}
	return status{"Ready", kit.Accent, idleIcon}
}

func holder(l lease.Info) string { return cmp.Or(l.CallerName, "The next agent to ask") }

// until goes by the wall clock, as deadlines do: the other clock stops while the computer sleeps.
func until(deadline time.Time) time.Duration { return max(time.Until(deadline.Round(0)), 0) }

func timeLeft(l lease.Info) string {
	return fmt.Sprintf("%.0f min left", math.Ceil(until(l.Expires).Minutes()))
}

// nextMinute is how long timeLeft stays the same for all the leases.
func nextMinute(leases []lease.Info) time.Duration {
	soonest := time.Minute
	for _, l := range leases {
		soonest = min(soonest, until(l.Expires)%time.Minute)
	}
	return soonest + time.Second
}

// when is a moment as short as it can be said.
func when(moment time.Time) string {
	if moment.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return moment.Format(time.TimeOnly)
	}
	if moment.Year() != time.Now().Year() {
		return moment.Format("2 Jan 2006")
	}
	return moment.Format("2 Jan 15:04")
}

// site drops the scheme of an address if it is the usual one.
func site(address string) string { return strings.TrimPrefix(address, "https://") }

// sentence makes an error, or a piece of advice, read as a sentence.
func sentence(text string) string {
	runes := []rune(gate.Legible(strings.ReplaceAll(text, "\n", " ")))
	if len(runes) == 0 {
		return ""
	}
	runes[0] = unicode.ToUpper(runes[0])
	return strings.TrimSuffix(string(runes), ".") + "."
}
