package ui

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

// waiting shows a state in which these requests wait, and returns the dialog.
func (b *bench) waiting(ids ...string) fyne.Window {
	var state owner.State
	for _, id := range ids {
		state.Approvals = append(state.Approvals, gate.Prompt{
			ID: id, Summary: "Request " + id, Expires: time.Now().Add(5 * time.Minute), Offers: []gate.Offer{{ID: "routine", Label: "Allow more"}},
		})
	}
	b.show(state)
	return b.dialog.window
}

func TestAllowIgnoresInputForHalfASecond(t *testing.T) {
	for label, want := range map[string]string{"Allow": "approve a", "Allow more": "approve a routine"} {
		onBench(t, func(b *bench) {
			button := b.button(b.waiting("a"), label)
			for range 5 {
				b.wait(499 * time.Millisecond)
				click(button)
			}
			b.expect()
			b.wait(500 * time.Millisecond)
			click(button)
			b.expect(want)
			if b.dialog.window != nil {
				b.t.Error("the dialog is still open")
			}
		})
	}
}

func TestAPressThatBeganTooEarlyDoesNotAllow(t *testing.T) {
	onBench(t, func(b *bench) {
		allow := b.button(b.waiting("a"), "Allow")
		allow.MouseDown(&desktop.MouseEvent{})
		b.wait(time.Second)
		allow.Tapped(&fyne.PointEvent{})
		b.expect()
		click(allow)
		b.expect("approve a")
	})
}

func TestDenyIsTheDefault(t *testing.T) {
	for _, key := range []fyne.KeyName{fyne.KeyEscape, fyne.KeyReturn, fyne.KeyEnter, fyne.KeySpace} {
		onBench(t, func(b *bench) {
			window := b.waiting("a")
			b.wait(time.Second)
			press(window, key)
			b.expect("deny a")
		})
	}
}

func TestEnterAllowsOnceTheFocusIsMovedToAllow(t *testing.T) {
	onBench(t, func(b *bench) {
		window := b.waiting("a")
		b.wait(time.Second)
		window.Canvas().FocusNext()
		press(window, fyne.KeyReturn)
		b.expect("approve a")
	})
}

func TestTypingMeantForAnotherWindowDoesNotAllow(t *testing.T) {
	onBench(t, func(b *bench) {
		window := b.waiting("a")
		b.wait(time.Second)
		press(window, fyne.KeyL)
		window.Canvas().FocusNext()
		press(window, fyne.KeyReturn)
		b.expect()
		press(window, fyne.KeyEscape)
		b.expect("deny a")
	})
}

func TestADoubleClickAnswersOneRequest(t *testing.T) {
	for label, verb := range map[string]string{"Allow": "approve", "Deny": "deny"} {
		onBench(t, func(b *bench) {
			window := b.waiting("a", "b")
			b.wait(guard)
			first := b.button(window, label)
			click(first)
			b.wait(200 * time.Millisecond)
			click(first)
			click(b.button(window, label))
			b.expect(verb + " a")
			b.waiting("b")
			b.wait(guard)
			click(b.button(window, label))
			b.expect(verb + " b")
		})
	}
}

func TestARequestThatReplacesAWithdrawnOneIsGuardedLonger(t *testing.T) {
	onBench(t, func(b *bench) {
		b.waiting("a")
		b.wait(10 * time.Second)
		if b.waiting() != nil {
			b.t.Fatal("the dialog outlived its request")
		}
		window := b.waiting("b")
		b.wait(1500 * time.Millisecond)
		click(b.button(window, "Allow"))
		b.expect()
		if text := textOf(window); !strings.Contains(text, "a different request") {
			b.t.Errorf("the dialog does not point out the swap:\n%s", text)
		}
		b.wait(swapGuard)
		click(b.button(window, "Allow"))
		b.expect("approve b")
	})
}

func TestANewRequestWaitsItsTurnWhileTheCountdownRuns(t *testing.T) {
	onBench(t, func(b *bench) {
		b.waiting("a")
		b.wait(61 * time.Second)
		text := textOf(b.waiting("a", "b"))
		for _, want := range []string{"Request a", "1 more waiting", "3:59"} {
			if !strings.Contains(text, want) {
				b.t.Errorf("the dialog does not say %q:\n%s", want, text)
			}
		}
	})
}

func TestTheDialogShowsAllOfALongRequest(t *testing.T) {
	onBench(t, func(b *bench) {
		script := strings.Repeat("echo ¤\n", 2000) + "rm -r work"
		b.show(owner.State{Approvals: []gate.Prompt{{
			ID: "a", Summary: "Run a **script**", Warning: "This deletes something.", Expires: time.Now().Add(time.Minute),
			Details: []gate.Detail{{Label: "Reason", Value: "harmless", FromCaller: true}, {Label: "Script", Value: script, Block: true}},
		}}})
		window, seen := b.dialog.window, ""
		for range 3 {
			seen += textOf(window)
			click(b.button(window, "Next"))
		}
		for _, want := range []string{"Run a **script**", "This deletes something.", "harmless\nThe agent's own words", "rm -r work", "There is more", "Part 3 of 3"} {
			if !strings.Contains(seen, want) {
				b.t.Errorf("the dialog never says %q", want)
			}
		}
		if lines := strings.Count(seen, "echo ¤"); lines != 2000 {
			b.t.Errorf("the dialog showed %d of the script's 2000 lines", lines)
		}
		for _, text := range findAll[*kit.Text](window.Content()) {
			if text.Size().Width > dialogWidth {
				b.t.Errorf("%.30q is wider than the dialog", text)
			}
		}
	})
}

func TestKeysAfterAReasonCanOnlyDeny(t *testing.T) {
	for tabs := range 4 {
		onBench(t, func(b *bench) {
			window := b.waiting("a")
			field := findAll[*reasonField](window.Content())[0]
			window.Canvas().Focus(field)
			test.Type(field, "use staging")
			b.wait(time.Minute)
			for range tabs {
				window.Canvas().FocusNext()
			}
			click(b.button(window, "Allow"))
			press(window, fyne.KeyReturn)
			b.expect("deny a use staging")
		})
	}
}

func TestClearingTheReasonBringsAllowBack(t *testing.T) {
	onBench(t, func(b *bench) {
		window := b.waiting("a")
		field := findAll[*reasonField](window.Content())[0]
		field.SetText("no")
		field.SetText("")
		b.wait(swapGuard)
		click(b.button(window, "Allow"))
		b.expect("approve a")
	})
}

func TestAccessTakesADenialBack(t *testing.T) {
	onBench(t, func(b *bench) {
		access := openAccess(b.t.Context(), b.app)
		window := test.NewTempWindow(b.t, access.content)
		access.update(owner.State{Denials: []gate.Denial{{ID: "a", Summary: "Run make"}}})
		click(b.button(window, "Take back"))
		b.expect("revoke a")
	})
}
