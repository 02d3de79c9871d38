//go:build bench

package bench

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

// TestOtherTools times the browser tools that are not compared with a peer's, on a small page and a large one.
func TestOtherTools(t *testing.T) {
	s := newStage(t)
	s.Owner.ApproveAll(t)
	tool := bridge(t, s)
	c := tool.start()
	defer tool.stop(c)
	s.attach(t, lease.Rights{Level: lease.Browse, Logs: true})
	upload := filepath.Join(t.TempDir(), "photo.png")
	if err := os.WriteFile(upload, make([]byte, 1<<20), 0o600); err != nil {
		t.Fatal(err)
	}

	table := [][]string{{"Tool, ms", "Form", "2,000-row table"}}
	for column, page := range []string{"form", "table"} {
		s.load(t, page)
		snapshot := tool.snapshot(c)
		ref := func(name string) string {
			return regexp.MustCompile(`"` + name + `" \[(e\d+)\]`).FindStringSubmatch(snapshot)[1]
		}
		greet, photo := ref("Greet"), ref("Photo")
		for row, call := range []struct {
			label, tool string
			args        func() rig.Args
		}{
			{"snapshot, default", "snapshot", nil},
			{"snapshot, search", "snapshot", func() rig.Args { return rig.Args{"query": "Greet"} }},
			{"logs", "logs", nil},
			{"focus", "focus", nil},
			{"upload 1 MiB, with its prompt", "upload", func() rig.Args { return rig.Args{"ref": photo, "paths": []string{upload}} }},
			{"dialog", "dialog", func() rig.Args { tool.click(c, greet); return rig.Args{"accept": false} }},
		} {
			if column == 0 {
				table = append(table, []string{call.label})
			}
			table[row+1] = append(table[row+1], figure(medianOf(loads, func(int) float64 {
				args := rig.Args{}
				if call.args != nil {
					args = call.args()
				}
				return timed(func() { c.call("browser_"+call.tool, args) })
			})))
		}
	}
	printTable(table...)
}
