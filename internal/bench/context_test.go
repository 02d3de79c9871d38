//go:build bench && linux

package bench

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bridge/internal/e2e/rig"
)

// TestContextImport imports a made-up export of 500 MB of each kind.
func TestContextImport(t *testing.T) {
	const (
		size, mostMegabytes = 500_000_000, 200
		talk                = "Could you look at the build before Friday? The access token in the client code expires after 3600 seconds, so the sign-in page fails. "
		secret              = "password: otter99"
	)
	text := strings.Repeat(talk, 6) + secret
	var nodes, turns []string
	for i := range 40 {
		nodes = append(nodes, fmt.Sprintf(`"%d": {"parent": "%d", "message": {"author": {"role": "user"}, "create_time": 1710011100.5, "content": {"parts": [%q]}}}`, i, i-1, text))
		turns = append(turns, fmt.Sprintf(`{"sender": "human", "text": %q, "content": [{"type": "text", "text": %[1]q}]}`, text))
	}
	rows := [][]string{{"500 MB export", "CPU seconds", "Peak memory, MB"}}
	for _, export := range []struct{ name, first, record, last string }{
		{"ChatGPT", "[", `{"title": "Chat %d", "current_node": "39", "mapping": {` + strings.Join(nodes, ",") + "}},", "{}]"},
		{"Claude", "[", `{"name": "Chat %d", "chat_messages": [` + strings.Join(turns, ",") + "]},", "{}]"},
		{"Claude, one conversation", `[{"name": "Chat", "chat_messages": [`, `{"sender": "human", "text": "%d ` + strings.Repeat(talk, 30) + secret + `"},`, "{}]}]"},
		{"Claude Code", "", `{"uuid": "%d", "message": {"role": "user", "content": "` + text + "\"}}\n", ""},
		{"WhatsApp", "", "13/03/2024, 19:05 - Ana: %d " + talk + secret + "\n", ""},
	} {
		t.Run(export.name, func(t *testing.T) {
			box := rig.NewSandbox(t)
			file, err := os.Create(filepath.Join(box.Dir, "export"))
			if err != nil {
				t.Fatal(err)
			}
			out, records := bufio.NewWriter(file), size/len(export.record)+1
			_, _ = out.WriteString(export.first)
			for i := range records {
				_, _ = fmt.Fprintf(out, export.record, i)
			}
			_, _ = out.WriteString(export.last)
			if err := errors.Join(out.Flush(), file.Close()); err != nil {
				t.Fatal(err)
			}
			command := box.Command(rig.Program(t, rig.Bridge), "context", "import", "export", "--json")
			// On a busy computer this takes longer than rig.Run waits.
			said, err := command.CombinedOutput()
			took := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			messages := records * strings.Count(strings.ReplaceAll(export.record, `"text": "`+text+`", `, ""), secret)
			if want := fmt.Sprintf(`"messages":%d,"masked":%[1]d`, messages); err != nil || !strings.Contains(string(said), want) || !strings.Contains(string(said), "Importing: ") {
				t.Fatalf("got %s, %v; want %s and progress", said, err, want)
			}
			peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1000
			if peak >= mostMegabytes {
				t.Errorf("it took %.0f MB of memory", peak)
			}
			rows = append(rows, []string{export.name, figure(took.Seconds()), figure(peak)})
		})
	}
	printTable(rows...)
}
