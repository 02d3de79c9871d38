//go:build real || bench

package real

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"bridge/internal/e2e/rig"
)

// Installation is a sandbox in which one agent is installed, and has a scripted model.
type Installation struct {
	*rig.Sandbox
	Agent Agent
	Model *Model
	// Program is the agent's command.
	Program string
	// Folder is empty, for the agent to work in.
	Folder string
}

// Install installs an agent in a sandbox, where it is all that Bridge can find. Only programs that the sandbox
// starts afterwards know of the model. Several installations may share a sandbox.
func Install(t testing.TB, a Agent, sandbox *rig.Sandbox) *Installation {
	t.Helper()
	requireLoopbackOnly(t)
	bin := filepath.Join(sandbox.Dir, "agents")
	d := &Installation{Sandbox: sandbox, Agent: a, Model: NewModel(t), Program: filepath.Join(bin, a.command), Folder: filepath.Join(sandbox.Dir, "work-"+a.ID)}
	// Codex refuses to keep its sandbox helper under the temporary folder.
	temporary := filepath.Join(sandbox.Dir, "tmp")
	for _, folder := range []string{bin, temporary, d.Folder} {
		must(t, os.MkdirAll(folder, 0o700))
	}
	modules, err := filepath.EvalSymlinks(filepath.Join(rig.NPM(t, "agents"), "node_modules"))
	must(t, err)
	node, err := exec.LookPath("node")
	must(t, err)
	for name, target := range map[string]string{a.command: filepath.Join(modules, a.program), "node": node} {
		_ = os.Remove(filepath.Join(bin, name))
		must(t, os.Symlink(target, filepath.Join(bin, name)))
	}
	files, env := a.setUp(d.Model.URL)
	for name, content := range files {
		Put(t, filepath.Join(sandbox.Dir, name), content)
	}
	sandbox.Env = append(append(sandbox.Env, env...), "TMPDIR="+temporary, "DO_NOT_TRACK=1")
	return d
}

// Put writes a file and its folders.
func Put(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
}

// requireLoopbackOnly keeps the agents from reaching their makers, whatever their settings say.
func requireLoopbackOnly(t testing.TB) {
	t.Helper()
	interfaces, err := net.Interfaces()
	must(t, err)
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			t.Fatal("the real agents run only in a network namespace of their own; run as root, or allow unprivileged user namespaces")
		}
	}
}

var must = rig.Must
