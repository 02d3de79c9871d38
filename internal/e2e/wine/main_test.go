//go:build packages && linux

package wine

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/store"
	"bridge/internal/version"
)

// Every path has a space in it.
const (
	programs = `C:\My Apps\Bridge`
	state    = `C:\My State`
	agents   = `C:\My Agents`
	work     = `C:\My Work`
)

func TestMain(m *testing.M) { rig.Main(m) }

// windows is a Wine prefix that holds the unpacked zip. The rig's commands reach bridge.exe through a script.
type windows struct {
	*rig.Sandbox
	screen  *desktop.Desktop
	service *rig.Process
}

func newWindows(t *testing.T) *windows {
	w := &windows{Sandbox: rig.NewSandbox(t)}
	w.screen = desktop.Start(t, w.Sandbox)
	w.Env = append(w.Env, "WINEPREFIX="+filepath.Join(w.Dir, "wine"), "WINEDEBUG=-all", "LANG=C.UTF-8",
		store.HomeVariable+"="+state, "BRIDGE_AGENT_PATH="+agents,
		// Wine would offer to download .NET and a browser engine, and would add to the desktop's menus.
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=")
	must(t, os.Mkdir(filepath.Join(w.Dir, "wine"), 0o700))
	answers := func() bool { return rig.Run(t, w.Command("wineserver", "--kill=0")).Code == 0 }
	// Debian's first wineserver command picks the socket's folder. Two that start together each pick their own.
	if answers() {
		t.Fatal("a new prefix already has a server")
	}
	rig.Start(t, w.Command("wineserver", "--foreground", "--persistent"))
	t.Cleanup(func() { rig.Run(t, w.Command("wineserver", "--kill")) })
	rig.Eventually(t, "Wine's server", answers)
	// Wine's own services would hold a pipe open.
	must(t, w.Command("wine", "wineboot", "--init").Run())

	tool(t, nil, "unzip", filepath.Join(rig.Dist(t), "bridge-"+version.Number+"-windows-amd64.zip"), "-d", w.path(`C:\My Apps`))
	if random := w.path(`C:\windows\system32\bcryptprimitives.dll`); !exists(random) {
		tool(t, nil, "x86_64-w64-mingw32-gcc", "-shared", "-o", random, "testdata/random.c")
	}
	tool(t, []string{"GOOS=windows", "GOARCH=amd64"}, "go", "build", "-trimpath", "-o", w.path(agents+`\node.exe`), "./testdata/node")
	must(t, os.Mkdir(w.path(work), 0o700))

	script := filepath.Join(w.Dir, "bin", rig.Bridge)
	must(t, store.WriteFile(script, []byte("#!/bin/sh\nexec wine '"+programs+`\bridge.exe' "$@"`+"\n")))
	must(t, os.Chmod(script, 0o700))
	t.Setenv(rig.BinVariable, filepath.Dir(script))
	return w
}

// path is where a path on drive C lies outside Wine.
func (w *windows) path(onC string) string {
	return filepath.Join(w.Dir, "wine", "drive_c", strings.ReplaceAll(strings.TrimPrefix(onC, `C:\`), `\`, "/"))
}

// read returns "" for a file that is missing.
func (w *windows) read(onC string) string {
	content, _ := os.ReadFile(w.path(onC))
	return string(content)
}

// host starts a program that hosts the service, and waits until that answers.
func (w *windows) host(t *testing.T, cmd *exec.Cmd) *rig.Process {
	host := rig.Start(t, cmd)
	rig.Eventually(t, "the service to answer", func() bool { return host.Exited() || w.Bridge(t, "status").Code == 0 })
	if host.Exited() {
		t.Fatal("the service exited")
	}
	return host
}

func (w *windows) prompt(t *testing.T) gate.Prompt {
	t.Helper()
	var waiting []gate.Prompt
	rig.Eventually(t, "a prompt", func() bool {
		waiting = rig.Decode[[]gate.Prompt](t, w.Bridge(t, "approvals", "--json").OK(t))
		return len(waiting) > 0
	})
	return waiting[0]
}

// allowed calls a tool, and allows its request.
func (w *windows) allowed(t *testing.T, agent *rig.Agent, name string, args rig.Args, flags ...string) string {
	t.Helper()
	call := agent.Go(t, name, args)
	w.BridgeAsOwner(t, append([]string{"approve", w.prompt(t).ID}, flags...)...).OK(t)
	return call.Wait(t).OK(t)
}

func tool(t *testing.T, env []string, words ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var must = rig.Must
