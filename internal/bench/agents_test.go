//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/e2e/real"
	"bridge/internal/e2e/rig"
)

// alone prepares an agent's own command, with the Node that Bridge would give it.
func alone(d *real.Installation, args ...string) *exec.Cmd {
	cmd := d.Command(d.Program, args...)
	cmd.Dir, cmd.Env = d.Folder, append(cmd.Env, "PATH="+filepath.Dir(d.Program)+":/usr/bin:/bin")
	return cmd
}

// TestAgentTurn uses a model that answers at once, which is the worst case for the ratio.
func TestAgentTurn(t *testing.T) {
	const answer, rounds = "A heron.", 5
	headless := map[string]string{
		"codex":       "exec --json --skip-git-repo-check --sandbox read-only -",
		"claude-code": "--print --output-format stream-json --verbose --permission-mode dontAsk --tools Read,Grep,Glob",
		"cmd":         "-p --output-format json --skip-onboarding --no-auto-update --model fake/m",
		"opencode":    "run --format json",
		"pi":          "-p --mode json --model fake/m",
		"gemini":      "--skip-trust --output-format stream-json --model gemini-2.5-flash",
	}
	rows := [][]string{{"One turn", "The agent alone, ms", "bridge ask, ms", "Added, ms", "Ratio"}}
	for _, a := range real.All() {
		t.Run(a.ID, func(t *testing.T) {
			d := real.Install(t, a, rig.NewSandbox(t))
			d.Model.Play(real.Steps(real.Say(answer)))
			turn := func(cmd *exec.Cmd) float64 {
				cmd.Stdin = strings.NewReader("Which bird?")
				return timed(func() {
					if got := rig.Run(t, cmd).OK(t); !strings.Contains(got, answer) {
						t.Fatalf("%s gave %s", cmd, got)
					}
				})
			}
			var direct, bridged []float64
			for range 1 + rounds {
				direct = append(direct, turn(alone(d, strings.Fields(headless[a.ID])...)))
				bridged = append(bridged, turn(d.Command(rig.Program(t, rig.Bridge), "ask", "--harness", a.ID, "--workspace", d.Folder)))
			}
			theirs, ours := median(direct[1:]), median(bridged[1:])
			rows = append(rows, []string{a.ID, figure(theirs), figure(ours), figure(ours - theirs), fmt.Sprintf("%.2f", ours/theirs)})
		})
	}
	printTable(rows...)
}

func TestAgentDiscovery(t *testing.T) {
	discover := func(box *rig.Sandbox, agents int) float64 {
		return medianOf(3, func(int) float64 {
			return timed(func() {
				if got := box.Bridge(t, "harnesses", "--json").OK(t); strings.Count(got, `"status":"ready"`) != agents+1 {
					t.Fatalf("want %d agents and the mock to be ready: %s", agents, got)
				}
			})
		})
	}
	rows := [][]string{{"Installed", "bridge harnesses, ms"}}
	shared := rig.NewSandbox(t)
	for _, a := range real.All() {
		real.Install(t, a, shared)
		rows = append(rows, []string{"only " + a.ID, figure(discover(real.Install(t, a, rig.NewSandbox(t)).Sandbox, 1))})
	}
	rows = append(rows, []string{"all six", figure(discover(shared, len(real.All())))})

	idle := rig.NewSandbox(t)
	for _, name := range []string{"opencode", "gemini", "hermes"} {
		real.Put(t, filepath.Join(idle.Dir, "agents", name), "#!/bin/sh\nsleep 1; echo 9.0.0\n")
	}
	idle.Env = append(idle.Env, "GEMINI_API_KEY=made-up")
	printTable(append(rows, []string{"three stand-ins whose every probe sleeps for 1,000 ms", figure(discover(idle, 3))})...)
}

func TestAgentEvents(t *testing.T) {
	box := rig.NewSandbox(t)
	peak := filepath.Join(box.Dir, "peak")
	rows := [][]string{{"Events through bridge ask --json", "ms", "Peak memory, MB"}}
	for _, count := range []int{1_000, 100_000, 1_000_000} {
		real.Put(t, filepath.Join(box.Dir, "agents", "codex"), fmt.Sprintf(`#!/bin/sh
yes '{"type":"item.completed","item":{"type":"agent_message","text":"%s"}}' | head -n %d
awk '/VmHWM/ { printf "%%.0f", $2 / 1024 }' /proc/$PPID/status >%s
echo '{"type":"turn.completed"}'
`, strings.Repeat("word ", 20), count, peak))
		took := timed(func() {
			lines := rig.Run(t, box.Command("sh", "-c", `"$0" ask --harness codex --json go | wc -l`, rig.Program(t, rig.Bridge))).OK(t)
			if strings.TrimSpace(lines) != fmt.Sprint(count+1) {
				t.Fatalf("got %s lines for %d events and their done", lines, count)
			}
		})
		megabytes, err := os.ReadFile(peak)
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, []string{fmt.Sprint(count), figure(took), string(megabytes)})
	}
	printTable(rows...)
}
