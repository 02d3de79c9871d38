//go:build packages && linux

package packages

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/creack/pty"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

// Containers often deny a user who is not root the namespaces that Chromium's own sandbox needs.
var browserOptions = rig.BrowserOptions{Extra: []chromedp.ExecAllocatorOption{chromedp.NoSandbox}}

// usePrograms makes the rig run the programs under a prefix.
func usePrograms(t *testing.T, prefix string) {
	t.Setenv(rig.BinVariable, filepath.Join(prefix, "bin"))
}

// developerMode is on in a person's browser, since they loaded the extension by hand. Without it, a reload turns that off.
func developerMode(t *testing.T, browser *rig.Browser) {
	page := browser.Open(t, "chrome://extensions")
	defer page.Close()
	rig.Eval[any](t, page, "chrome.developerPrivate.updateProfileConfiguration({inDeveloperMode: true})")
}

// submitsAForm is Bridge's main job: an MCP agent reads an attached tab, and submits its form once the owner allows it.
func submitsAForm(t *testing.T, r *rig.Rig) {
	t.Helper()
	orders := make(chan string, 2)
	shop := http.NewServeMux()
	shop.Handle("/", rig.Pages{"/": `<p>Tea is in stock</p><form method=post action=/order><label>Name <input name=name></label><button>Order</button></form>`})
	shop.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
		orders <- r.FormValue("name")
		_, _ = io.WriteString(w, "Thank you")
	})
	tab, agent := r.Lease(t, rig.NewSite(t, shop).URL("shop.test", "/"), lease.Rights{Level: lease.AskEachStep})
	defer tab.Close()
	defer agent.Close()
	page := agent.Snapshot(t)
	rig.Contains(t, page, "Tea is in stock")
	agent.Call(t, "browser_type", rig.Args{"ref": rig.FindRef(t, page, "textbox", "Name"), "text": "Ada"}).OK(t)
	click := agent.Go(t, "browser_click", rig.Args{"ref": rig.FindRef(t, page, "button", "Order")})
	prompt := r.Owner.Prompt(t)
	if len(orders) > 0 {
		t.Fatal("the form was submitted before it was allowed")
	}
	r.BridgeAsOwner(t, "approve", prompt.ID).OK(t)
	click.Wait(t).OK(t)
	tab.Await(t, `document.body.innerText.includes("Thank you")`)
	if name := <-orders; name != "Ada" || len(orders) > 0 {
		t.Fatalf("the shop got an order from %q, and %d more", name, len(orders))
	}
}

// shellsComplete types into each real shell, which must find its completion under the prefix by itself.
func shellsComplete(t *testing.T, sandbox *rig.Sandbox, prefix string) {
	t.Helper()
	for _, shell := range []struct{ start, setUp string }{
		{"bash --norc", ". /usr/share/bash-completion/bash_completion"},
		{"zsh -f", `fpath=("$XDG_DATA_DIRS"/zsh/*(/) $fpath); autoload compinit; compinit -u`},
		{"fish --interactive", "set -g fish_autosuggestion_enabled 0"},
	} {
		words := strings.Fields(shell.start)
		cmd := sandbox.Command(words[0], words[1:]...)
		cmd.Env = append(cmd.Env, "TERM=vt100", "PATH="+prefix+"/bin:/usr/bin:/bin", "XDG_DATA_DIRS="+prefix+"/share")
		// With this folder missing, fish would first read every manual page.
		must(t, os.MkdirAll(filepath.Join(sandbox.Dir, ".local/share/fish/generated_completions"), 0o700))
		terminal, err := pty.Start(cmd)
		must(t, err)
		screen := rig.NewLog(t, shell.start)
		go func() { _, _ = io.Copy(screen, terminal) }()
		t.Cleanup(func() { _ = terminal.Close(); _ = cmd.Process.Kill(); _ = cmd.Wait() })
		_, err = io.WriteString(terminal, shell.setUp+"\nbridge brow\treg\t--browser viv\t\n")
		must(t, err)
		rig.Eventually(t, words[0]+" to complete the command", func() bool { return strings.Contains(screen.String(), "host with Vivaldi") })
	}
}
