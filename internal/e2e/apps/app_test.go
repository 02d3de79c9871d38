//go:build apps && linux

package apps

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
)

// app is a real web app with a made-up account and some content.
type app interface {
	// start returns once the app answers on the server's port.
	start(t *testing.T, s *server)
	// signIn signs the tab in as the owner, unless it already is.
	signIn(t *testing.T, tab *rig.Tab)
	// pages are the paths from which walks set out.
	pages() []string
	// data reads the user's data from the app's own database or files.
	data(t *testing.T) data
}

var apps = map[string]func() app{
	"adminer":   func() app { return &adminer{} },
	"gitea":     func() app { return &gitea{} },
	"jupyter":   func() app { return &jupyter{} },
	"wordpress": func() app { return &wordpress{} },
}

const (
	password = "made-up-4711"
	nobody   = 65534
)

// installed returns a path in the folder that ".ci/install apps" fills.
func installed(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join(cmp.Or(os.Getenv("BRIDGE_TEST_APPS"), filepath.Join(rig.Root(), ".cache", "apps")), path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf(`%v; run ".ci/install apps"`, err)
	}
	return path
}

// server is an app's own home folder and port. Under root, its programs run as the user nobody.
type server struct {
	*rig.Sandbox
	port, origin string
}

func newServer(t *testing.T) *server {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	rig.Must(t, free.Close())
	s := &server{Sandbox: rig.NewSandbox(t), port: strconv.Itoa(free.Addr().(*net.TCPAddr).Port), origin: "http://" + free.Addr().String()}
	s.Env = append(s.Env, "PATH="+installed(t, "conda/bin")+":/usr/sbin:/usr/bin:/bin", "LANG=C.UTF-8")
	if os.Geteuid() == 0 {
		parent, err := os.Stat(filepath.Dir(s.Dir))
		rig.Must(t, err)
		rig.Must(t, os.Chmod(filepath.Dir(s.Dir), parent.Mode()|0o001))
		rig.Must(t, os.Chown(s.Dir, nobody, nobody))
	}
	return s
}

func (s *server) path(name string) string { return filepath.Join(s.Dir, name) }

func (s *server) command(program string, args ...string) *exec.Cmd {
	cmd := s.Command(program, args...)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (s *server) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return rig.Run(t, s.command(program, args...)).OK(t)
}

// write makes a file that belongs to the app's user.
func (s *server) write(t *testing.T, name, text string) {
	t.Helper()
	s.run(t, "install", "-D", "-m", "644", os.DevNull, name)
	rig.Must(t, os.WriteFile(s.path(name), []byte(text), 0o644))
}

// serve starts the app, and waits until it answers at path.
func (s *server) serve(t *testing.T, cmd *exec.Cmd, path string) {
	t.Helper()
	process := rig.Start(t, cmd)
	rig.Eventually(t, cmd.Path+" to answer", func() bool {
		if process.Exited() {
			t.Fatalf("%s exited", cmd)
		}
		response, err := http.Get(s.origin + path)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// signInByForm fills the form at url, if the app shows one there, and waits for the page behind it.
func signInByForm(t *testing.T, tab *rig.Tab, url, userField, user string) {
	t.Helper()
	const secret = `document.querySelector("input[type=password]")`
	tab.Do(t, chromedp.Navigate(url))
	rig.Eval[any](t, tab, fmt.Sprintf(`{
		const secret = %s
		if (secret) {
			secret.form.elements[%q].value = %q
			secret.value = %q
			HTMLFormElement.prototype.submit.call(secret.form)
		}
	}`, secret, userField, user, password))
	tab.Await(t, `document.readyState == "complete" && !`+secret)
}

// servePHP uses one process, since PHP leaves its workers running when it is stopped.
func (s *server) servePHP(t *testing.T, root, path string) {
	t.Helper()
	s.serve(t, s.command("php", "-q", "-d", "opcache.enable_cli=1", "-d", "session.save_path="+s.Dir, "-S", "127.0.0.1:"+s.port, "-t", root), path)
}
