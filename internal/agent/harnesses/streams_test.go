package harnesses

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"bridge/internal/agent"
)

const acpStart = `< initialize
	{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1}}
	< session/new
	{"jsonrpc":"2.0","id":2,"result":{"sessionId":"s1"}}
	< set_mode
	{"jsonrpc":"2.0","id":3,"result":{}}
	< session/prompt
`

const acpText = `{"method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"\u001b[1mHi"}}}}`

// turns holds, for each wire, a turn up to its last line, that line, and one that reports a failure instead.
var turns = map[string]struct{ start, success, failure string }{
	"codex": {
		`{"type":"thread.started","thread_id":"s1"}
		{"type":"error","message":"Reconnecting"}
		{"type":"item.started","item":{"id":"t","type":"command_execution","command":"ls","exit_code":null}}
		{"type":"item.completed","item":{"id":"t","type":"command_execution","status":"completed","exit_code":0}}
		{"type":"item.completed","item":{"type":"agent_message","text":"\u001b[1mHi"}}`,
		`{"type":"turn.completed","usage":{"input_tokens":3,"cached_input_tokens":2,"output_tokens":4}}`,
		`{"type":"turn.failed","error":{"message":"no quota"}}`,
	},
	"claude-code": {
		`{"type":"system","subtype":"init","session_id":"s1"}
		{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"ls"}}]}}
		{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"a"}]}}
		{"type":"stream_event","parent_tool_use_id":"t","event":{"delta":{"type":"text_delta","text":"aside"}}}
		{"type":"stream_event","parent_tool_use_id":null,"event":{"delta":{"type":"text_delta","text":"\u001b[1mHi"}}}`,
		`{"type":"result","subtype":"success","is_error":false,"result":"Hi","usage":{"input_tokens":1,"cache_read_input_tokens":2,"output_tokens":4}}`,
		`{"type":"result","subtype":"success","is_error":true,"result":"no quota"}`,
	},
	"cmd": {
		`{"type":"bridge_mod_loaded"}
		{"type":"event","event":{"type":"run_start","sessionId":"s1"}}
		{"type":"event","event":{"type":"tool_queued","toolCallId":"t","toolName":"grep","input":{"pattern":"ls"}}}
		{"type":"event","event":{"type":"tool_completed","toolCallId":"t","toolName":"grep"}}
		{"type":"event","event":{"type":"text_delta","delta":"\u001b[1mHi"}}`,
		`{"type":"result","subtype":"success","finalText":"Hi","usage":{"inputTokens":3,"outputTokens":4}}`,
		`{"type":"result","subtype":"error","error":"no quota"}`,
	},
	"pi": {
		`{"type":"response","success":true,"data":{"sessionId":"s1"}}
		{"type":"tool_execution_start","toolCallId":"t","toolName":"bash","args":{"command":"ls"}}
		{"type":"tool_execution_end","toolCallId":"t","toolName":"bash"}
		{"type":"message_update","assistantMessageEvent":{"type":"text_delta","delta":"\u001b[1mHi"}}`,
		`{"type":"message_end","message":{"role":"assistant","stopReason":"stop","usage":{"input":3,"output":4}}}` + "\n" + `{"type":"agent_settled"}`,
		`{"type":"message_end","message":{"role":"assistant","stopReason":"error","errorMessage":"no quota"}}` + "\n" + `{"type":"agent_settled"}`,
	},
	"opencode": {
		acpStart + `{"method":"session/update","params":{"update":{"sessionUpdate":"tool_call","toolCallId":"t","title":"bash","status":"pending","rawInput":{}}}}
		{"method":"session/update","params":{"update":{"sessionUpdate":"tool_call_update","toolCallId":"t","status":"completed","rawInput":{"command":"ls"}}}}
		` + acpText,
		`{"jsonrpc":"2.0","id":4,"result":{"stopReason":"end_turn","usage":{"inputTokens":3,"outputTokens":4}}}`,
		`{"jsonrpc":"2.0","id":4,"error":{"code":-32603,"message":"no quota"}}`,
	},
}

func TestEveryStreamEndsInOneHonestDone(t *testing.T) {
	const noise = "echo 'not JSON'\necho '[1]'\n{\"type\":\"new\",\"item\":7,\"message\":7}\n{\"type\":"
	for id, turn := range turns {
		for name, c := range map[string]struct {
			rest  string
			want  agent.ErrorType
			shows []string
		}{
			"success": {noise + "\n" + turn.success, "", []string{
				`"detail":"ls"`, `"ok":true`, `{"type":"text","text":"Hi"}`, `"inputTokens":3,"outputTokens":4`, `"done","text":"Hi","sessionId":"s1"`,
			}},
			"failure with exit 0": {turn.failure, agent.AgentError, []string{"no quota"}},
			"success with exit 3": {turn.success + "\necho disk full >&2; exit 3", agent.ProcessError, []string{"disk full", `"exitCode":3`}},
			"truncated":           {"printf '%s' '" + turn.success[:20] + "'", agent.MissingCompletion, nil},
			"crash":               {"kill -9 $$", agent.ProcessError, []string{"killed"}},
		} {
			t.Run(id+"/"+name, func(t *testing.T) { play(t, id, turn.start+"\n"+c.rest, agent.Request{}).want(t, c.want, c.shows...) })
		}
		t.Run(id+"/hang", func(t *testing.T) {
			play(t, id, turn.start+"\nwhile echo waiting; do sleep 0.01; done", agent.Request{Silence: 50 * time.Millisecond}).want(t, agent.TimedOut, "said nothing")
		})
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	play(t, "codex", "exec cat /dev/zero", agent.Request{}).want(t, agent.ProcessError, "more than 64 MiB")
}

func TestCancelEndsGrandchildrenThatIgnoreIt(t *testing.T) {
	lock := flock.New(filepath.Join(t.TempDir(), "lock"))
	defer lock.Close()
	child := fake(t, "trap '' TERM\n"+turns["codex"].start+"\nsleep 600")
	request := agent.Request{Prompt: "hello", Folder: t.TempDir(), Config: agent.Config{"binary": fake(t, "setsid flock "+lock.Path()+" "+child+" &\nwait")}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := agent.Run(ctx, get(t, "codex"), request, func(agent.Event) { cancel() })
	if err := lock.Lock(); err != nil || done.ErrorType != agent.Cancelled {
		t.Errorf("ended with %+v, and the lock gave %v", done, err)
	}
}

func TestThePromptArrivesWholeAndSecretsDoNot(t *testing.T) {
	t.Setenv("BRIDGE_OWNER_KEY", "made-up")
	t.Setenv("HTTPS_PROXY", "kept")
	prompt := strings.Repeat("\"a\" & 100% $(b) `c`\r\n", 20000)
	expected := put(t, filepath.Join(t.TempDir(), "prompt"), prompt)
	script := "cmp - " + expected + " || exit 8\n" + `[ "$BRIDGE_OWNER_KEY/$HTTPS_PROXY/$EXTRA" = /kept/given ] || exit 7` + "\n"
	play(t, "codex", script+turns["codex"].start+"\n"+turns["codex"].success, agent.Request{Prompt: prompt, Env: map[string]string{"EXTRA": "given"}}).want(t, "")
}

func TestACPKeepsEveryUpdateOfAFlood(t *testing.T) {
	const count = 5000
	done := play(t, "opencode", fmt.Sprintf("%syes '%s' | head -n %d\n%s", acpStart, acpText, count, turns["opencode"].success), agent.Request{})
	if done.want(t, ""); done.Text != strings.Repeat("Hi", count) {
		t.Errorf("got %d bytes", len(done.Text))
	}
}

func TestDenialsFailARunThatExitsWell(t *testing.T) {
	const browser = `{"type":"item.completed","item":{"type":"%s","server":"cua_repl","status":"failed","text":"%s","result":{"content":[{"text":"%[2]s"}]}}}`
	const refusal = "Browser Use rejected this action due to browser security policy."
	for _, c := range []struct {
		id, lines string
		denials   int
	}{
		{"codex", `{"type":"item.completed","item":{"type":"command_execution","status":"failed","exit_code":null}}`, 1},
		{"codex", `{"type":"item.completed","item":{"type":"command_execution","status":"failed","exit_code":1}}`, 0},
		{"codex", fmt.Sprintf(browser, "mcp_tool_call", refusal), 1},
		{"codex", fmt.Sprintf(browser, "agent_message", refusal), 0},
		{"cmd", `{"type":"event","event":{"type":"tool_hook_blocked","toolCallId":"b","toolName":"write_file"}}`, 1},
		{"claude-code", `{"type":"system","subtype":"permission_denied","tool_name":"Bash","tool_use_id":"a"}
			{"type":"result","subtype":"success","result":"Hi","permission_denials":[{"tool_use_id":"a"},{"tool_use_id":"b"}]}`, 2},
	} {
		done := play(t, c.id, "trap '' PIPE\n"+turns[c.id].start+"\n"+c.lines+"\n"+turns[c.id].success, agent.Request{})
		if done.Denials != c.denials || (done.ErrorType == agent.PermissionDenied) != (c.denials > 0) {
			t.Errorf("%s ended with %+v", c.lines, done.Event)
		}
	}
}

func TestCommandCodeIsStoppedWithoutItsMod(t *testing.T) {
	_, unguarded, _ := strings.Cut(turns["cmd"].start, "\n")
	play(t, "cmd", unguarded+"\n"+turns["cmd"].success, agent.Request{Mode: agent.Write}).want(t, agent.ProcessError, "checks did not load")
}

func TestHermesRunsOnlyWhereItMayWrite(t *testing.T) {
	const transcript = `< initialize
		{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1}}
		< session/new
		{"jsonrpc":"2.0","id":2,"result":{"sessionId":"s1"}}
		< session/prompt
		` + acpText + `
		{"jsonrpc":"2.0","id":3,"result":{"stopReason":"end_turn"}}`
	play(t, "hermes", transcript, agent.Request{Mode: agent.Write}).want(t, "")
	for _, request := range []agent.Request{{}, {Mode: agent.AskFirst}, {Mode: agent.Write, Confined: true}} {
		play(t, "hermes", transcript, request).want(t, agent.Unavailable)
	}
}

func TestOpenCodesOwnServerGetsAFreshPassword(t *testing.T) {
	said := func() string {
		return play(t, "opencode", `echo "password=$OPENCODE_SERVER_PASSWORD" >&2; exit 1`, agent.Request{}).Message
	}
	if first := said(); !regexp.MustCompile(`password=\w{26}`).MatchString(first) || said() == first {
		t.Errorf("OpenCode said %q", first)
	}
}
