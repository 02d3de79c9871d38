package harnesses

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/agent/plugin"
)

// Whatever an agent prints, its run ends in one honest "done", and no event holds a terminal escape.
func FuzzStreams(f *testing.F) {
	ids := []string{"codex", "claude-code", "cmd", "pi", "opencode", "mine"}
	for i, id := range ids[:5] {
		f.Add(uint8(i), strings.TrimPrefix(turns[id].start, acpStart)+"\n"+turns[id].success)
	}
	f.Add(uint8(1), `{"type":"control_request","request_id":"1","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{}}}`)
	f.Add(uint8(3), `{"type":"extension_ui_request","id":"1","method":"select","options":["a"]}`)
	f.Add(uint8(5), `{"type":"choice_request","id":"1","options":[{"id":"a"}]}`+"\n"+`{"type":"done","exitCode":0,"text":"\u009b2J"}`)
	control := regexp.MustCompile(`(^|[^\\])(\\\\)*\\(u00[01]|[rbf])|[\x7f-\x{9f}]`)
	f.Fuzz(func(t *testing.T, which uint8, stream string) {
		id, folder := ids[int(which)%len(ids)], t.TempDir()
		transcript := "exec cat '" + put(t, filepath.Join(folder, "stream"), stream) + "'"
		var done outcome
		switch id {
		case "mine":
			harness, err := plugin.Load(put(t, filepath.Join(folder, plugin.FileName), `{"id":"mine","name":"Mine","version":"1","kind":"native","entry":"`+
				fake(t, transcript)+`","capabilities":{"streaming":true,"resume":true,"approvals":true,"nativeMcp":false,"reportsCost":true}}`))
			if err != nil {
				t.Fatal(err)
			}
			done = run(t.Context(), t, harness, agent.Request{})
		case "opencode":
			done = play(t, id, acpStart+transcript, agent.Request{})
		default:
			done = play(t, id, transcript, agent.Request{})
		}
		succeeded := *done.ExitCode == 0
		if succeeded != (done.ErrorType == "") || succeeded && (strings.TrimSpace(done.Text) == "" || done.Denials > 0) || control.MatchString(done.events) {
			t.Fatalf("%s gave %s", id, done.events)
		}
	})
}
