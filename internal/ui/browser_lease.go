package ui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/browser/lease"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

var stateLabels = map[lease.State]struct {
	name string
	tone fyne.ThemeColorName
}{
	lease.Active:    {"Active", kit.Good},
	lease.Paused:    {"Paused", kit.Muted},
	lease.Offered:   {"Offered", kit.Accent},
	lease.TakenOver: {"In your hands", kit.Accent},
	lease.Flagged:   {"Held for review", kit.Caution},
	lease.Outside:   {"Left the site", kit.Caution},
}

type choice struct {
	label string
	step  lease.Command
}

// stepsOf lists what the owner can do to a lease, in the window and in the tray menu alike.
func stepsOf(l lease.Info) []choice {
	var steps []choice
	if !l.OutOfReach {
		if l.State == lease.Active {
			steps = append(steps, choice{"Take over", lease.TakeOver})
		}
		steps = append(steps, choice{"Open tab", lease.OpenTab})
	}
	return append(steps, choice{"Extend", lease.Extend}, choice{"Detach", lease.Detach})
}

// leaseCard shows one lease: who holds it, the owner's controls, and the mirror.
type leaseCard struct {
	app     *app
	id      string
	content fyne.CanvasObject

	title, facts                    *kit.Text
	statePill, steps, notice, sites *kit.Slot
	logs                            *widget.Check
	// levels has a switch for each of the lease's sites.
	levels []*kit.Switch
	mirror *mirror
}

func newLeaseCard(ctx context.Context, a *app, id string) *leaseCard {
	c := &leaseCard{
		app: a, id: id, title: kit.Heading("").Clipped(), facts: kit.Hint(""), sites: kit.NewSlot(),
		statePill: kit.NewSlot(), steps: kit.NewSlot(), notice: kit.NewSlot(), mirror: newMirror(ctx, a.service, id),
	}
	c.logs = c.right("Logs", lease.AllowLogs, lease.DenyLogs)
	c.content = kit.Column(12, kit.Card(
		kit.Column(2, kit.Row(10, kit.Grow(c.title), c.statePill.Container), c.facts),
		c.sites.Container,
		kit.Row(8, kit.Pad(0, -6, c.logs), kit.Grow(), c.steps.Container),
	), c.notice.Container, kit.Grow(c.mirror.content))
	return c
}

// right is a box that shows what the service says, whatever was asked of it.
func (c *leaseCard) right(label string, allow, deny lease.Command) *widget.Check {
	return widget.NewCheck(label, func(allowed bool) {
		if allowed {
			c.steer(allow)
		} else {
			c.steer(deny)
		}
		c.app.redraw()
	})
}

func (c *leaseCard) steer(step lease.Command) {
	c.app.perform(owner.Steer.With(owner.Steering{ID: c.id, Command: step}))
}

func (c *leaseCard) update(l lease.Info) {
	c.title.Set(l.Title)
	facts := []string{holder(l), site(l.Origin), timeLeft(l)}
	if l.OutOfReach {
		facts = append(facts, string(l.Route)+" browser, watch only")
	}
	c.facts.Set(strings.Join(facts, "  ·  "))
	c.sites.Follow(l.Origins, func() fyne.CanvasObject { return c.siteRows(l.Origins) })
	for i, level := range l.Levels {
		c.levels[i].Select(int(level))
	}
	setCheck(c.logs, l.Logs)
	c.statePill.Follow(l.State, func() fyne.CanvasObject { return kit.Pill(stateLabels[l.State].tone, stateLabels[l.State].name) })
	c.steps.Follow(stepsOf(l), func() fyne.CanvasObject {
		row := kit.Row(8)
		for _, choice := range stepsOf(l) {
			look := kit.Plain
			if choice.step == lease.Detach {
				look = kit.Danger
			}
			row.Add(kit.NewButton(look, choice.label, func() { c.steer(choice.step) }))
		}
		return row
	})
	c.notice.Follow([]string{l.Note, l.Passage, l.Continue}, func() fyne.CanvasObject { return c.explain(l) })
	c.mirror.update(l)
}

func (c *leaseCard) siteRows(origins []string) fyne.CanvasObject {
	rows := kit.Column(6)
	c.levels = nil
	for _, origin := range origins {
		levels := newLevelSwitch(func(level lease.Level) {
			c.app.perform(owner.SetLevel.With(owner.SiteLevel{ID: c.id, Origin: origin, Level: level}))
		})
		c.levels = append(c.levels, levels)
		rows.Add(kit.Row(12, kit.Grow(kit.Body("On "+site(origin))), levels.Content))
	}
	return rows
}

// explain says why a lease is not active, beside the one step that makes it so.
func (c *leaseCard) explain(l lease.Info) fyne.CanvasObject {
	if l.Note == "" && l.Continue == "" {
		return nil
	}
	column := kit.Column(8, kit.Body(l.Note))
	if l.Passage != "" {
		passage := container.NewVScroll(kit.Whole(l.Passage, kit.Code))
		passage.SetMinSize(fyne.NewSize(0, 54))
		column.Add(kit.Caption("The page's own words:"))
		column.Add(kit.Well(passage))
	}
	if l.Continue != "" {
		// A page decides when this button appears and which site it names.
		label := kit.Body(l.Continue).Bold().Aligned(fyne.TextAlignCenter)
		resume := kit.NewTile(kit.Primary, label, label, func() { c.steer(lease.Continue) })
		resume.Hold(guard)
		width := fyne.MeasureText(l.Continue, 14, fyne.TextStyle{Bold: true}).Width
		column.Add(kit.Row(0, kit.AtLeast(min(width+40, 520), 0, resume)))
	}
	return kit.Notice(stateLabels[l.State].tone, kit.Grow(column))
}

// setCheck shows a value without reporting it as the person's change.
func setCheck(check *widget.Check, checked bool) {
	if check.Checked != checked {
		check.Checked = checked
		check.Refresh()
	}
}
