package ui

import (
	"cmp"
	"context"
	"strings"

	"github.com/dustin/go-humanize/english"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"bridge/internal/agent"
	"bridge/internal/agent/jobs"
	"bridge/internal/clip"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

const agentsPage = "Agents"

// agentsScreen lists the jobs. Each has a card that lasts, so that progress cannot take a button from under a click.
type agentsScreen struct {
	app   *app
	body  *kit.Slot
	cards map[string]*jobCard
}

func openAgents(ctx context.Context, a *app) screen {
	v := &agentsScreen{app: a, body: kit.NewSlot()}
	reload := latest(ctx, owner.Jobs.On(a.service.Window()), v.show)
	purpose := kit.Hint("Coding agents at work in the background. They go on while Bridge is paused or closed.")
	return screen{headed(agentsPage, purpose, v.body.Container), func(owner.State) { reload() }}
}

func (v *agentsScreen) show(list []jobs.Job, err error) {
	var ids []string
	cards := map[string]*jobCard{}
	for _, job := range list {
		if cards[job.ID] = v.cards[job.ID]; cards[job.ID] == nil {
			cards[job.ID] = v.newCard(job)
		}
		cards[job.ID].update(job)
		ids = append(ids, job.ID)
	}
	v.cards = cards
	v.body.Follow([]any{ids, err}, func() fyne.CanvasObject {
		switch {
		case err != nil:
			return kit.Empty(theme.WarningIcon(), "The jobs could not be read", sentence(err.Error()))
		case len(list) == 0:
			return kit.Empty(theme.MediaPlayIcon(), "No job has run yet", `A job appears here when an agent hands a task to Codex, Claude Code or another, or you run "bridge job start".`)
		}
		var objects []fyne.CanvasObject
		for _, id := range ids {
			objects = append(objects, cards[id].content)
		}
		return scrolling(objects...)
	})
}

type jobCard struct {
	content         fyne.CanvasObject
	state, progress *kit.Slot
	cancel          *kit.Button
}

func (v *agentsScreen) newCard(job jobs.Job) *jobCard {
	c := &jobCard{state: kit.NewSlot(), progress: kit.NewSlot()}
	c.cancel = kit.NewButton(kit.Danger, "Cancel", func() {
		v.app.perform(owner.CancelJob.With(job.ID))
	})
	mode := cmp.Or(map[agent.Mode]string{agent.Write: "edits files", agent.AskFirst: "asks first"}[job.Mode], "read-only")
	facts := strings.Join([]string{job.AgentName, mode, "started " + when(job.Created) + " by " + job.Starter.Name}, "  ·  ")
	heading := kit.Column(2, kit.Body(gate.Legible(job.Title)).Bold().Clipped(), kit.Hint(gate.Legible(facts)).Clipped(), kit.Caption(gate.Legible(job.Folder)).Clipped())
	c.content = kit.Card(kit.Row(12, kit.Grow(heading), c.state.Container, c.cancel), c.progress.Container)
	return c
}

func (c *jobCard) update(job jobs.Job) {
	tone, state := jobLabel(job)
	c.state.Follow(state, func() fyne.CanvasObject { return kit.Pill(tone, state) })
	kit.Shown(c.cancel, !job.State.Ended() && !job.CancelRequested)
	c.progress.Follow(job, func() fyne.CanvasObject { return progressOf(job) })
	c.content.Refresh()
}

func jobLabel(job jobs.Job) (fyne.ThemeColorName, string) {
	switch {
	case job.State == jobs.Completed:
		return kit.Good, "Completed"
	case job.State == jobs.Failed:
		return kit.Bad, "Failed"
	case job.State == jobs.TimedOut:
		return kit.Bad, "Timed out"
	case job.State == jobs.Cancelled:
		return kit.Muted, "Cancelled"
	case job.CancelRequested:
		return kit.Muted, "Cancelling"
	case job.State == jobs.WaitingOnUser:
		return kit.Caution, "Waiting for you"
	}
	return kit.Accent, "Running"
}

// progressOf shows the latest steps of a job under way, and how any other ended.
func progressOf(job jobs.Job) fyne.CanvasObject {
	const longestAnswer = 400
	switch {
	case job.State == jobs.Completed:
		return kit.Well(kit.Body(gate.Legible(clip.Ellipsis(strings.Join(strings.Fields(job.Final), " "), longestAnswer))))
	case job.State.Ended() && job.State != jobs.Cancelled:
		return kit.Body(sentence(job.Error)).In(kit.Bad)
	case job.State.Ended() || len(job.ToolCalls) == 0:
		return nil
	}
	steps := kit.Column(4)
	if earlier := job.ToolCallCount - len(job.ToolCalls); earlier > 0 {
		steps.Add(kit.Caption(english.Plural(earlier, "earlier step", "")))
	}
	for _, step := range job.ToolCalls {
		mark := kit.Icon(theme.MoreHorizontalIcon(), kit.Accent, 16)
		if step.Failed {
			mark = kit.Icon(theme.CancelIcon(), kit.Bad, 16)
		} else if step.Ended {
			mark = kit.Icon(theme.ConfirmIcon(), kit.Good, 16)
		}
		steps.Add(kit.Row(8, mark, kit.Grow(kit.Code(gate.Legible(step.Name+"  "+step.Detail)).Clipped())))
	}
	return kit.Well(steps)
}
