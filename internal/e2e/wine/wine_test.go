//go:build packages && linux

package wine

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"bridge/extension/identity"
	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/store"
	"bridge/internal/version"
	"bridge/internal/wire"
)

const chromeKey = `HKCU\Software\Google\Chrome\NativeMessagingHosts\` + identity.HostName

func TestWindowsPrograms(t *testing.T) {
	w := newWindows(t)
	rig.Contains(t, w.Bridge(t, "--version").OK(t), "bridge "+version.Number)
	serve := w.Command(rig.Program(t, rig.Bridge), "serve")
	serve.Env = append(serve.Env, owner.KeyVariable+"="+w.OwnerKey)
	w.service = w.host(t, serve)
	t.Run("one service a folder", w.oneService)
	t.Run("files", w.files)
	t.Run("commands", w.commands)
	t.Run("the native host", w.nativeHost)
	t.Run("jobs", w.jobs)
	t.Run("pairing", w.pairing)
	t.Run("a crash", w.crash)
	t.Run("the tray", w.tray)
	t.Run("uninstall", w.uninstall)
}

func (w *windows) oneService(t *testing.T) {
	rig.Contains(t, w.Bridge(t, "status").OK(t), "running", state)
	rig.Contains(t, w.Bridge(t, "serve").Stderr, "already running")
}

func (w *windows) files(t *testing.T) {
	const note = work + `\notes\é.txt`
	agent := w.StartAgent(t)
	rig.Contains(t, agent.Call(t, "machine_sysinfo", nil).OK(t), "win32", "Windows_NT")
	denied := agent.Go(t, "machine_write", rig.Args{"path": note, "content": "never"})
	id := w.prompt(t).ID
	rig.Contains(t, w.Bridge(t, "approve", id).Stderr, "owner key")
	w.Bridge(t, "deny", id).OK(t)
	if denied.Wait(t).Refused(t, "denied"); w.read(note) != "" {
		t.Fatal("a denied write happened")
	}
	for _, content := range []string{"first", "second\r\n"} {
		if w.allowed(t, agent, "machine_write", rig.Args{"path": note, "content": content}); w.read(note) != content {
			t.Fatalf("the file holds %q, want %q", w.read(note), content)
		}
	}
	rig.Contains(t, w.allowed(t, agent, "machine_read", rig.Args{"path": note}, "--offer", "hour"), "second")
	rig.Contains(t, agent.Call(t, "machine_ls", rig.Args{"path": `c:/my work/NOTES`}).OK(t), "é.txt")
	for _, spelling := range []string{state + `\bridge.db`, `c:/MY STATE/bridge.db`, state + `.\bridge.db`} {
		agent.Call(t, "machine_read", rig.Args{"path": spelling}).Refused(t, "Bridge's own state")
	}
	for _, share := range []string{`\\127.0.0.1\share`, `//127.0.0.1/share`} {
		agent.Call(t, "machine_ls", rig.Args{"path": share}).Refused(t, "network")
		agent.Call(t, "agent_start", rig.Args{"prompt": "Hello", "agent": "mock", "cwd": share}).Refused(t, "network")
	}
	rig.Contains(t, w.Bridge(t, "logs").OK(t), "é.txt")
}

// watcher tells whether a grandchild lives, by the connection that it keeps open.
type watcher struct{ *net.TCPListener }

func newWatcher(t *testing.T) watcher {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return watcher{listener}
}

func (l watcher) task() string { return "linger " + l.Addr().String() }

// endsWith waits for the grandchild, calls end, and waits until it is gone.
func (l watcher) endsWith(t *testing.T, end func()) {
	t.Helper()
	must(t, l.SetDeadline(time.Now().Add(rig.Patience)))
	conn, err := l.Accept()
	must(t, err)
	defer conn.Close()
	end()
	must(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	if _, err := io.Copy(io.Discard, conn); os.IsTimeout(err) {
		t.Fatal("the grandchild lives on")
	}
}

// startTree starts a command whose grandchild the watcher sees.
func (w *windows) startTree(t *testing.T, agent *rig.Agent) (*rig.Pending, watcher) {
	watch := newWatcher(t)
	call := agent.Go(t, "machine_run", rig.Args{"cmd": `"` + agents + `\node.exe" ` + watch.task(), "timeout": 600})
	w.BridgeAsOwner(t, "approve", w.prompt(t).ID).OK(t)
	return call, watch
}

func (w *windows) commands(t *testing.T) {
	agent := w.StartAgent(t)
	said := w.allowed(t, agent, "machine_run", rig.Args{"cmd": `echo "a & b" %OS%> "made here.txt" && cd && echo é中 && set NoDefault&& set BRIDGE`, "cwd": work})
	rig.Contains(t, said, work, "\né中", store.HomeVariable, "NoDefaultCurrentDirectoryInExePath=1", "[exit code 0]")
	rig.Contains(t, w.read(work+`\made here.txt`), `"a & b" Windows_NT`)
	if strings.Contains(said, w.OwnerKey) {
		t.Fatal("a command got the owner key")
	}
	failing := agent.Go(t, "machine_run", rig.Args{"cmd": "exit 3"})
	w.BridgeAsOwner(t, "approve", w.prompt(t).ID).OK(t)
	failing.Wait(t).Refused(t, "code 3")
	call, watch := w.startTree(t, agent)
	watch.endsWith(t, call.Cancel)
}

// nativeHost starts the host as Chrome would, by way of the registry, and answers as the extension.
func (w *windows) nativeHost(t *testing.T) {
	w.Bridge(t, "browser", "register", "--browser", "chrome").OK(t)
	_, path, _ := strings.Cut(rig.Run(t, w.Command("wine", "reg", "query", chromeKey, "/ve")).OK(t), "REG_SZ")
	manifest := rig.Decode[struct{ Path string }](t, w.read(strings.TrimSpace(path)))
	rig.Contains(t, w.read(strings.TrimSpace(w.Bridge(t, "browser", "extension").OK(t))+`\worker.js`), identity.HostName)

	cmd := w.Command("wine", manifest.Path, identity.Origin, "--parent-window=0")
	cmd.Env = append(cmd.Env, store.HomeVariable+"=")
	ours, theirs := net.Pipe()
	cmd.Stdin, cmd.Stdout = theirs, theirs
	host, port := rig.Start(t, cmd), wire.NewConn(ours, wire.MaxFrame)
	go func() {
		_ = port.Serve(func(_ context.Context, request *wire.Request) (any, error) {
			if request.Method == "hello" {
				return request.Body, nil
			}
			return json.RawMessage(`[{"id": 7, "title": "Tea shop", "url": "http://shop.test/", "origin": "http://shop.test"}]`), nil
		})
	}()
	rig.Eventually(t, "the tab", func() bool { return strings.Contains(w.BridgeAsOwner(t, "tabs").Stdout, "Tea shop") })
	port.Close()
	host.Wait(t)
}

// npmShim is the end of what npm writes for a command.
const npmShim = "@ECHO off\r\nSET dp0=%~dp0\r\n" + `"%dp0%\node.exe"  "%dp0%\node_modules\codex\codex.js" %*` + "\r\n"

func (w *windows) jobs(t *testing.T) {
	must(t, store.WriteFile(w.path(agents+`\codex.cmd`), []byte(npmShim)))
	start := func(prompt string) string {
		must(t, store.WriteFile(w.path(work+`\prompt.txt`), []byte(prompt)))
		// Wine lets the supervisor inherit this command's output, so a pipe would stay open.
		receipt, err := os.Create(w.path(work + `\receipt.json`))
		must(t, err)
		defer receipt.Close()
		cmd := w.Command(rig.Program(t, rig.Bridge), "job", "start", "--agent", "codex", "--cwd", work, "--prompt-file", work+`\prompt.txt`)
		cmd.Stdout, cmd.Stderr = receipt, receipt
		if err := cmd.Run(); err != nil {
			t.Fatal(err, w.read(work+`\receipt.json`))
		}
		return rig.Decode[jobs.Status](t, w.read(work+`\receipt.json`)).ID
	}
	ended := func(id string) (status string) {
		rig.Eventually(t, "the job to end", func() bool {
			status = w.Bridge(t, "job", "status", id).OK(t)
			return rig.Decode[jobs.Status](t, status).State.Ended()
		})
		return status
	}
	const line = "Say \"100%\" & echo %PATH% > x | 'é' ^!\n"
	prompt := strings.Repeat(line, jobs.MaxPrompt/len(line)-1)
	prompt += strings.Repeat(".", jobs.MaxPrompt-len(prompt))
	rig.Contains(t, ended(start(prompt)), `"state":"completed"`, "Finished.")
	if received := w.read(work + `\received.txt`); received != prompt {
		t.Fatalf("the agent got %d bytes of %d: %.200q", len(received), len(prompt), received)
	}

	watch := newWatcher(t)
	id := start(watch.task())
	watch.endsWith(t, func() { w.Bridge(t, "job", "cancel", id).OK(t) })
	rig.Contains(t, ended(id), `"state":"cancelled"`)
}

func (w *windows) pairing(t *testing.T) {
	account := rig.NewAccount(t, w.path(state+`\settings.toml`))
	w.BridgeAsOwner(t, "pair", "--api-url", account.URL, "--no-open").OK(t)
	connected := regexp.MustCompile(`(?s)system keyring.*Remote +connected.*Address +http.*Keep awake +enabled`)
	rig.Eventually(t, "the door to answer", func() bool { return connected.MatchString(w.Bridge(t, "status").OK(t)) })
	w.Bridge(t, "unpair").OK(t)
}

func (w *windows) crash(t *testing.T) {
	_, watch := w.startTree(t, w.StartAgent(t))
	watch.endsWith(t, w.service.Kill)
	rig.Contains(t, w.Bridge(t, "status").Stderr, "not running")
}

func (w *windows) tray(t *testing.T) {
	w.service.Kill()
	w.host(t, w.Command("wine", programs+`\bridge-tray.exe`))
	const note = work + `\from the tray.txt`
	call := w.StartAgent(t).Go(t, "machine_write", rig.Args{"path": note, "content": "allowed"})
	w.screen.Allow(t)
	call.Wait(t).OK(t)
	rig.Contains(t, w.read(note), "allowed")
}

func (w *windows) uninstall(t *testing.T) {
	added := rig.Decode[struct{ Path string }](t, w.Bridge(t, "mcp", "setup", "cursor", "--json").OK(t))
	rig.Contains(t, w.read(added.Path), `My Apps\\Bridge\\bridge.exe`)
	w.Bridge(t, "uninstall").OK(t)
	if rig.Run(t, w.Command("wine", "reg", "query", chromeKey)).Code == 0 || strings.Contains(w.read(added.Path), "bridge") {
		t.Fatalf("uninstall left the registry key, or this: %s", w.read(added.Path))
	}
}
