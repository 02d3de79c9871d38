//go:build real

package real

import (
	"strings"
	"testing"

	"bridge/internal/agent"
)

// Codex guards only the files that exist; see TestCodexKeepsFilesThatRunLater.
func TestWriteModeAsksAboutFilesThatRunLater(t *testing.T) {
	for _, a := range []Agent{Claude, CommandCode, OpenCode, Pi, Gemini} {
		t.Run(a.ID, func(t *testing.T) {
			d := useEnvironment(t, a)
			write := func(name string) Reply { return a.Write(d.path(name), "Hello") }
			d.Model.Play(Steps(write("notes.txt"), write("AGENTS.md"), write("lefthook.yml"), write("docs/CLAUDE.md"), write(".github/workflows/ci.yml"), write("CLAUDE.md"), Say("Done.")))
			owner := deciding(func(asked string) bool { return strings.Contains(asked, "AGENTS.md") })
			d.run(t, agent.Request{Mode: agent.Write, Ask: owner.ask})
			d.holds(t, "AGENTS.md", "notes.txt")
		})
	}
}
