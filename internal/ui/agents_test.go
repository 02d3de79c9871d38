package ui

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2/widget"

	"bridge/internal/agent/jobs"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

func TestAQuestionIsSentOnlyOnceItsAnswersFit(t *testing.T) {
	onBench(t, func(b *bench) {
		b.show(owner.State{Approvals: []gate.Prompt{{ID: "q", Expires: time.Now().Add(time.Minute), Fields: []form.Field{
			form.Question("colour", "Which colour?", []form.Option{{Value: "r", Label: "Red"}, {Value: "b", Label: "Blue"}}, true),
			{ID: "count", Label: "How many?", Type: form.NumberField, Integer: true},
			{ID: "sides", Label: "Which sides?", Type: form.MultiselectField, Options: []form.Option{{Value: "f", Label: "Front"}, {Value: "k", Label: "Back"}}},
			{ID: "gloss", Label: "Gloss?", Type: form.BooleanField},
		}}}})
		b.wait(guard)
		dialog := b.dialog.window
		entries := findAll[*widget.Entry](dialog.Content())
		entries[1].SetText("1.5")
		click(b.button(dialog, "Answer"))
		b.expect()
		if text := textOf(dialog); !strings.Contains(text, "An answer is needed.") || !strings.Contains(text, "Give a whole number.") {
			b.t.Fatalf("the faults are not shown:\n%s", text)
		}
		entries[0].SetText("mauve")
		entries[1].SetText("2")
		for _, label := range []string{"Red", "Blue", "Front", "Back", "No", "Answer"} {
			click(b.button(dialog, label))
		}
		b.expect("answer q map[colour:b count:2 gloss:false sides:[f k]]")
	})
}

func TestCancelSurvivesAJobsProgress(t *testing.T) {
	onBench(t, func(b *bench) {
		b.service.jobs = []jobs.Job{{ID: "j1", State: jobs.Running}}
		b.open(agentsPage)
		b.wait(0)
		cancel := b.button(b.window, "Cancel")
		b.service.jobs = []jobs.Job{{ID: "j1", State: jobs.Running, ToolCalls: []jobs.ToolCall{{Name: "shell", Detail: "make test"}}}}
		b.redraw()
		b.wait(0)
		if text := textOf(b.window); !strings.Contains(text, "make test") || b.button(b.window, "Cancel") != cancel {
			b.t.Fatalf("the step is not shown, or Cancel was replaced:\n%s", text)
		}
		click(cancel)
		b.expect("cancel j1")
	})
}
