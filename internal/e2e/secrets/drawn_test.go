package secrets_test

import (
	_ "embed"
	"image"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
)

//go:embed testdata/drawn.html
var drawnPage string

func TestSecretsThatAreNoPlainText(t *testing.T) {
	studio := newStudio(t, rig.BrowserOptions{}, nil)
	t.Run("generated text and drawings", func(t *testing.T) { testDrawn(t, studio) })
	t.Run("each way to generate text", func(t *testing.T) { testGeneratingRules(t, studio) })
	t.Run("guesses at a weak password", func(t *testing.T) { testGuesses(t, studio) })
}

func testDrawn(t *testing.T, studio studio) {
	s := studio.show(t, serveEverywhere(t, drawnPage).URL("stage.test", "/"))
	check := func(picture *image.RGBA) {
		t.Helper()
		if leak := find(picture, magenta); !leak.Empty() {
			t.Errorf("a secret shows in %v", leak)
		}
		if ordinary := find(picture, green); ordinary.Dx() < 190 || ordinary.Dy() < 160 {
			t.Errorf("of the ordinary text and the chart only %v shows", ordinary)
		}
	}
	s.tab.Do(t, chromedp.MouseEvent("mouseMoved", 50, 147))
	s.tab.Await(t, `tip.matches(":hover")`)
	check(s.screenshot(t))

	// The chart shrinks in the frame that reveals another secret.
	revealed := false
	must(t, s.watch(func(frame *image.RGBA) bool {
		if find(frame, green).Dx() < 190 && revealed {
			if leak := find(frame, magenta); !leak.Empty() {
				t.Errorf("the mirror shows a secret in %v", leak)
			}
			return false
		}
		check(frame)
		rig.Eval[any](t, s.tab, `later.className = "open"; chart.style.width = "150px"`)
		revealed = true
		return true
	}))
}
