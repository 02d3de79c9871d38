package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/audit"
	"bridge/internal/clip"
	"bridge/internal/owner"
	"bridge/internal/timing"
	"bridge/internal/ui/kit"
)

const (
	entriesPerPage = 100
	// A search that takes longer than this says that it is under way.
	slowSearch = 200 * time.Millisecond
)

var outcomeTones = map[audit.Outcome]fyne.ThemeColorName{
	audit.Waiting: kit.Caution, audit.Running: kit.Accent, audit.Done: kit.Good,
	audit.Failed: kit.Bad, audit.Denied: kit.Bad, audit.Refused: kit.Bad, audit.Unknown: kit.Caution,
}

// activity is the audit record, a page at a time.
type activity struct {
	ctx     context.Context
	app     *app
	entries []audit.Entry
	chosen  audit.Entry
	// starts holds where each page after the first begins, up to the one on show.
	starts []int64
	reload func()
	// cancelLoad ends the reading of the page that was asked for before.
	cancelLoad context.CancelFunc
	answered   bool

	search        *widget.Entry
	list          *widget.List
	table         fyne.CanvasObject
	blank, detail *kit.Slot
	page          *kit.Text
	newer, older  *kit.Button
}

func openActivity(ctx context.Context, a *app) screen {
	v := &activity{ctx: ctx, app: a, cancelLoad: func() {}, search: widget.NewEntry(), blank: kit.NewSlot(), detail: kit.NewSlot(), page: kit.Caption("")}
	v.search.PlaceHolder, v.search.OnChanged = "Search by agent, site, action or outcome", func(string) { v.loadPage(nil) }
	v.list = widget.NewList(func() int { return len(v.entries) }, newEntryRow, v.fillRow)
	v.list.HideSeparators = true
	v.list.OnSelected = func(i widget.ListItemID) { v.choose(v.entries[i]) }
	v.newer = kit.NewButton(kit.Plain, "Newer", func() { v.loadPage(v.starts[:len(v.starts)-1]) })
	v.older = kit.NewButton(kit.Plain, "Older", func() { v.loadPage(append(v.starts, v.entries[len(v.entries)-1].ID)) })
	v.table = kit.Pad(6, 6, kit.Column(2, kit.Pad(6, 10, entryHeads()), widget.NewSeparator(), kit.Grow(v.list)))
	v.loadPage(nil)
	body := kit.Column(10,
		kit.Row(8, kit.Grow(v.search), v.newer, v.older),
		kit.Grow(kit.Frame(kit.Surface, container.NewStack(v.table, v.blank.Container))),
		v.detail.Container, v.page,
	)
	return screen{headed("Activity", kit.Hint("Who asked for what, who allowed it, and how it ended."), body), func(owner.State) { v.reload() }}
}

func newEntryRow() fyne.CanvasObject {
	moment, caller := kit.Hint("").Clipped(), kit.Hint("").Clipped()
	summary, outcome := kit.Body("").Clipped(), kit.Caption("").Bold().Clipped().Aligned(fyne.TextAlignTrailing)
	return kit.NewListRow(entryColumns(moment, caller, summary, outcome), moment, caller, summary, outcome)
}

func entryHeads() fyne.CanvasObject {
	head := func(name string) *kit.Text { return kit.Caption(name).Bold().Clipped() }
	return entryColumns(head("When"), head("Who"), head("What"), head("Outcome").Aligned(fyne.TextAlignTrailing))
}

func entryColumns(moment, caller, summary, outcome *kit.Text) fyne.CanvasObject {
	return kit.Row(8, kit.AtLeast(96, 0, moment), kit.AtLeast(150, 0, caller), kit.Grow(summary), kit.AtLeast(64, 0, outcome))
}

func (v *activity) fillRow(i widget.ListItemID, item fyne.CanvasObject) {
	row, _ := item.(*kit.ListRow)
	e := v.entries[i]
	row.Texts[3].In(outcomeTones[e.Outcome])
	what := e.Headline()
	if e.Summary == "" {
		// A reason speaks to the agent, and would otherwise seem to speak to the owner.
		what = "Reply to " + e.Action + ": " + what
	}
	row.Set(when(e.Time), e.CallerName, clip.Ellipsis(what, 200), string(e.Outcome))
}

func (v *activity) loadPage(starts []int64) {
	// The one entry more than a page says whether an older page exists.
	query := audit.Query{Text: v.search.Text, Limit: entriesPerPage + 1}
	if v.starts = starts; len(starts) > 0 {
		query.Before = starts[len(starts)-1]
	}
	v.cancelLoad()
	var ctx context.Context
	ctx, v.cancelLoad = context.WithCancel(v.ctx)
	v.reload = latest(ctx, v.reader(query), v.show)
	v.answered = false
	time.AfterFunc(slowSearch, func() {
		onUI(ctx, func() {
			if !v.answered {
				v.page.Set("Searching…")
			}
		})
	})
	v.newer.Disable()
	v.older.Disable()
	v.choose(audit.Entry{})
	v.list.ScrollToOffset(0)
	v.reload()
}

// reader pauses between two searches, so that a busy agent cannot make a slow search take a whole core.
func (v *activity) reader(query audit.Query) func(context.Context) ([]audit.Entry, error) {
	var notBefore time.Time
	return func(ctx context.Context) ([]audit.Entry, error) {
		timing.Sleep(ctx, time.Until(notBefore))
		start := time.Now()
		defer func() { notBefore = time.Now().Add(max(4*time.Since(start), 100*time.Millisecond)) }()
		return owner.Logs(ctx, v.app.service.Window(), query)
	}
}

func (v *activity) show(entries []audit.Entry, err error) {
	v.answered = true
	enable(v.newer, len(v.starts) > 0)
	enable(v.older, len(entries) > entriesPerPage)
	v.entries = entries[:min(len(entries), entriesPerPage)]
	note := "Activity is kept " + keptFor(v.app.settings().ActivityDays) + "."
	if len(entries) > 0 {
		note = fmt.Sprintf("Page %d, newest first. Choose a line to see all of it. %s", len(v.starts)+1, note)
	}
	v.page.Set(note)
	kit.Shown(v.table, len(entries) > 0)
	v.list.UnselectAll()
	v.list.Refresh()
	if i := slices.IndexFunc(v.entries, func(e audit.Entry) bool { return e.ID == v.chosen.ID }); i >= 0 {
		offset := v.list.GetScrollOffset()
		v.list.Select(i)
		v.list.ScrollToOffset(offset)
	}
	v.blank.Follow([]any{len(entries) == 0, v.search.Text == "", err}, func() fyne.CanvasObject {
		switch {
		case err != nil:
			return kit.Empty(theme.WarningIcon(), "The record could not be read", sentence(err.Error()))
		case len(entries) > 0:
			return nil
		case v.search.Text != "":
			return kit.Empty(theme.SearchIcon(), "Nothing matches", "An entry has to contain every word. Try fewer.")
		}
		return kit.Empty(theme.HistoryIcon(), "Nothing has happened yet", "Every request from an agent is recorded here before it runs.")
	})
}

func (v *activity) choose(e audit.Entry) {
	v.chosen = e
	v.detail.Follow(e, func() fyne.CanvasObject {
		if e.ID == 0 {
			return nil
		}
		outcome := string(e.Outcome)
		if e.DurationMS > 0 {
			outcome += fmt.Sprint(" after ", time.Duration(e.DurationMS)*time.Millisecond)
		}
		column := kit.Column(4, kit.Whole(cmp.Or(e.Summary, "Refused before it began"), func(text string) *kit.Text { return kit.Body(text).Bold() }))
		for _, fact := range [][2]string{
			{"When", e.Time.Format("Monday 2 January 2006, 15:04:05")},
			{"Who", e.CallerName},
			{"Action", e.Action},
			{"Target", e.Target},
			{"Consent", e.Consent},
			{"Outcome", outcome},
			{"Reason", e.Reason},
		} {
			if fact[1] != "" {
				column.Add(kit.Labelled(fact[0], kit.Whole(fact[1], kit.Body)))
			}
		}
		dismiss := kit.NewButton(kit.Plain, "Close", func() {
			v.list.UnselectAll()
			v.choose(audit.Entry{})
		})
		facts := container.NewVScroll(kit.Pad(12, 16, column))
		return kit.Frame(kit.Surface, kit.AtLeast(0, 208, container.NewBorder(nil, nil, nil, kit.Pad(10, 10, kit.Column(0, dismiss)), facts)))
	})
}
