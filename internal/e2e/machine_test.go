package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

// machineRig is a service with an open HTTP door, and no browser.
type machineRig struct {
	*rig.Sandbox
	owner *rig.Owner
	door  *rig.Door
}

func TestMachine(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(machineRig, *testing.T){
		"an agent works in a folder over stdio": machineRig.stdio,
		"curl works as the manual shows":        machineRig.curl,
		"refusals change nothing":               machineRig.refusals,
		"stop ends a command and pause holds":   machineRig.stop,
		"the TypeScript SDK works over HTTP":    machineRig.typeScriptSDK,
		"the Go SDK works over HTTP":            machineRig.goSDK,
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachineRig(t)
			m.door = m.OpenDoor(t)
			test(m, t)
		})
	}
}

func (m machineRig) awaitPrompts(t *testing.T, count int) {
	t.Helper()
	m.owner.Await(t, fmt.Sprint(count, " prompts"), func(state owner.State) bool { return len(state.Approvals) == count })
}

func (m machineRig) wantNoFile(t *testing.T, name string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(m.Dir, name)); err == nil {
		t.Fatalf("%s exists", name)
	}
}

func (m machineRig) stdio(t *testing.T) {
	agent := m.StartAgent(t)
	write := agent.Go(t, "machine_write", rig.Args{"path": "work/a.txt", "content": "private words\n"})
	prompt := m.owner.Prompt(t)
	if shown := m.Bridge(t, "approvals").OK(t); !strings.Contains(shown, "+private words") {
		t.Fatalf("the prompt has no diff:\n%s", shown)
	}
	m.BridgeAsOwner(t, "approve", prompt.ID, "--offer", "hour").OK(t)
	write.Wait(t).OK(t)
	agent.Call(t, "machine_write", rig.Args{"path": "work/b.txt", "content": "more\n"}).OK(t)
	agent.Call(t, "machine_write", rig.Args{"path": "state/settings.toml", "content": ""}).Refused(t, "Bridge's own state")

	hook := agent.Go(t, "machine_write", rig.Args{"path": "work/.git/hooks/pre-commit", "content": ""})
	m.owner.Deny(t, m.owner.Prompt(t))
	hook.Wait(t).Refused(t, "denied")
	m.wantNoFile(t, "work/.git")

	run := agent.Go(t, "machine_run", rig.Args{"cmd": "GH_TOKEN=made-up-1 cat a.txt b.txt; env", "cwd": "work"})
	m.owner.Approve(t, m.owner.Prompt(t))
	if output := run.Wait(t).OK(t); !strings.HasPrefix(output, "private words\nmore\n") || strings.Contains(output, m.OwnerKey) || strings.Contains(output, m.door.Token) {
		t.Fatalf("the command printed:\n%s", output)
	}
	record := m.BridgeAsOwner(t, "logs", "--json").OK(t)
	if !strings.Contains(record, "GH_TOKEN=[hidden] cat a.txt") || strings.Contains(record, "made-up-1") || strings.Contains(record, "private words") {
		t.Fatalf("the record is:\n%s", record)
	}
}

func (m machineRig) curl(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(rig.Root(), "docs", "machine.md"))
	if err != nil {
		t.Fatal(err)
	}
	script := m.Command("sh", "-ec", regexp.MustCompile("(?s)```sh\n(curl.*?)```").FindStringSubmatch(string(manual))[1])
	script.Env = append(script.Env, "URL="+m.door.URL, "TOKEN="+m.door.Token)
	approved := m.owner.ApproveAll(t)
	want := `{"ok":true}
{"wrote":"~/notes/hello.txt","bytes":6}
{"path":"~/notes/hello.txt","content":"hello\n","truncated":false}
{"path":"~/notes","entries":[{"name":"hello.txt","dir":false,"size":6}],"truncated":false}
{"exit_code":0,"stdout":"hello\n","stderr":""}
`
	if got := strings.ReplaceAll(rig.Run(t, script).OK(t), m.Dir, "~"); got != want || len(approved()) != 4 {
		t.Fatalf("after %d prompts, got:\n%s", len(approved()), got)
	}
	ctx := t.Context()
	m.door.Do(ctx, "/run", rig.Args{"cmd": "echo no >&2; exit 2"}).Want(t, 200, `{"exit_code":2,"stdout":"","stderr":"no\n"}`)
	m.door.Do(ctx, "/run", rig.Args{"cmd": 5}).Want(t, 400, "cmd")
	m.door.Do(ctx, "/read?path=missing", nil).Want(t, 500, "no such file")
	m.door.Do(ctx, "/read?path=notes", nil).Want(t, 400, `{"error":"path is not a file"}`)
	m.door.Do(ctx, "/capabilities", nil).Want(t, 200, `{"bridge":"shapes-bridge","actions":{"`)
	var info struct {
		OS, Platform, Home string
		Memory             float64                 `json:"mem_gb"`
		Disk               struct{ Total float64 } `json:"disk_gb"`
	}
	err = json.Unmarshal([]byte(m.door.Do(ctx, "/sysinfo", nil).Body), &info)
	if err != nil || !strings.HasPrefix(info.OS, "Linux ") || info.Platform != "linux" || info.Home != m.Dir || info.Memory*info.Disk.Total == 0 {
		t.Fatalf("sysinfo is %+v, %v", info, err)
	}
}

func (m machineRig) refusals(t *testing.T) {
	write := rig.Args{"path": "note", "content": "x"}
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	for range 8 {
		m.door.Go(ctx, "/write", write)
	}
	m.awaitPrompts(t, 8)
	m.door.Do(ctx, "/write", write).Want(t, 403, "already wait")
	m.door.Do(ctx, "/approve", rig.Args{"id": m.owner.Prompt(t).ID}).Want(t, 404, "no route")
	hangUp()
	m.awaitPrompts(t, 0)

	denied := m.door.Go(t.Context(), "/write", write)
	m.owner.Deny(t, m.owner.Prompt(t))
	(<-denied).Want(t, 403, `{"error":"the owner denied`)
	stranger := *m.door
	stranger.Token = m.OwnerKey
	stranger.Do(t.Context(), "/write", write).Want(t, 401, "bad or missing token")
	m.wantNoFile(t, "note")

	allowed := m.door.Go(t.Context(), "/write", write)
	m.owner.Approve(t, m.owner.Prompt(t))
	(<-allowed).Want(t, 200, `"bytes":1`)
}

func (m machineRig) stop(t *testing.T) {
	rig.Run(t, m.Command("mkfifo", "pipe")).OK(t)
	run := m.door.Go(t.Context(), "/run", rig.Args{"cmd": "(setsid sleep 700 >pipe 2>&1 &); sleep 700", "timeout": 600})
	m.owner.Approve(t, m.owner.Prompt(t))
	daemon, err := os.Open(filepath.Join(m.Dir, "pipe"))
	if err != nil {
		t.Fatal(err)
	}
	defer daemon.Close()
	m.Bridge(t, "stop").OK(t)
	(<-run).Want(t, 403, "stopped everything")
	// The pipe reaches its end only when the daemon has.
	_, _ = io.Copy(io.Discard, daemon)
	m.door.Do(t.Context(), "/sysinfo", nil).Want(t, 403, "paused")
	m.BridgeAsOwner(t, "resume").OK(t)
	m.door.Do(t.Context(), "/sysinfo", nil).Want(t, 200, "linux")
}

func (m machineRig) typeScriptSDK(t *testing.T) {
	cmd := m.Command("node", filepath.Join(rig.NPM(t, "typescript-sdk"), "http-client.js"), m.door.URL+"/mcp", m.door.Token)
	cancel, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	client := rig.Start(t, cmd)
	m.owner.Approve(t, m.owner.Prompt(t))
	m.owner.Await(t, "the second prompt", func(state owner.State) bool {
		return len(state.Approvals) == 1 && strings.Contains(state.Approvals[0].Summary, "touch")
	})
	fmt.Fprintln(cancel)
	m.awaitPrompts(t, 0)
	want := strings.Join(mcpToolNames(), " ") + "\n42\n[exit code 0]\ncancelled\n"
	rig.Eventually(t, "the client's output", func() bool { return client.Log.String() == want })
	m.wantNoFile(t, "cancelled")
}

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(request)
}

// The Go SDK speaks the newest protocol, which has no sessions.
func (m machineRig) connectOverHTTP(t *testing.T) *rig.Agent {
	transport := &sdk.StreamableClientTransport{Endpoint: m.door.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(m.door.Token)}}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &rig.Agent{Session: session}
}

func (m machineRig) goSDK(t *testing.T) {
	agent := m.connectOverHTTP(t)
	listing := agent.Go(t, "machine_ls", nil)
	m.owner.Approve(t, m.owner.Prompt(t))
	if text := listing.Wait(t).OK(t); !strings.Contains(text, "state/") {
		t.Fatalf("the listing is %q", text)
	}
	cancelled := agent.Go(t, "machine_ls", nil)
	m.awaitPrompts(t, 1)
	cancelled.Cancel()
	m.awaitPrompts(t, 0)
}
