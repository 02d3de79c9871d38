package cli

import (
	"fmt"
	"os"
	"strings"

	"bridge/internal/agent"
)

// progress shows a run. A terminal gets the text as it comes; a pipe gets only the answer, at the end.
type progress struct {
	app  *app
	live bool
	// streamed says that text has been shown, and midLine that it did not end its line.
	streamed, midLine bool
}

func (p *progress) show(event agent.Event) {
	if p.app.json {
		_ = p.app.show(event, nil)
		return
	}
	if event.Type == agent.Text {
		if p.live {
			p.write(event.Text)
		}
		return
	}
	if event.Type == agent.Done && !p.streamed && event.Text != "" {
		p.write(event.Text)
	}
	if event.Type != agent.Session && p.midLine {
		p.write("\n")
	}
	for line := range strings.Lines(progressText(event)) {
		tell("%s", strings.TrimSuffix(line, "\n"))
	}
}

func (p *progress) write(text string) {
	p.streamed, p.midLine = true, !strings.HasSuffix(text, "\n")
	_, _ = os.Stdout.WriteString(text)
}

func progressText(event agent.Event) string {
	switch event.Type {
	case agent.Usage:
		text := fmt.Sprintf("tokens: %d in, %d out", event.InputTokens, event.OutputTokens)
		if event.CostUSD > 0 {
			text += fmt.Sprintf(", $%.4f", event.CostUSD)
		}
		return text
	case agent.Done:
		text := ""
		if event.Truncated {
			text = fmt.Sprintf("The answer was cut at %d MiB; --json gives all of it.\n", agent.MaxAnswer>>20)
		}
		if event.SessionID != "" {
			text += "session: " + event.SessionID
		}
		return text
	}
	return event.Progress()
}
