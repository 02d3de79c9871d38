//go:build packages && linux

package packages

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/extensions"
	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/store"
	"bridge/internal/version"
)

func (s shelf) deb(t *testing.T) string {
	return rig.OnlyMatch(t, filepath.Join(s.at(dist), "bridge_"+version.Number+"_*.deb"))
}

func (s shelf) wellFormed(t *testing.T) {
	run(t, s.at(dist), "env", "HOME="+t.TempDir(), "lintian", "--fail-on", "error,warning", s.deb(t))
	rig.Contains(t, run(t, s.at(dist), "dpkg-deb", "--field", s.deb(t), "Depends"), "libc6 (>=", "libgl1", "libx11-6")
}

// debian is a person whose system has the package. Its dpkg knows what this system has, so Depends is checked.
type debian struct {
	shelf
	*rig.Rig
	root    string
	account *rig.Account
	// client is the entry that set-up gave an MCP client.
	client struct {
		Command string
		Env     map[string]string
	}
}

func (d *debian) dpkg(t *testing.T, args ...string) {
	run(t, d.root, append([]string{"dpkg", "--root", d.root, "--log", os.DevNull, "--force-not-root"}, args...)...)
}

func (d *debian) systemctl(t *testing.T, verb string) {
	rig.Run(t, d.Command(filepath.Join(d.at(standIns), "systemctl"), "--user", verb, "bridge.service")).OK(t)
}

func (s shelf) debAndUpdate(t *testing.T) {
	d := &debian{shelf: s, Rig: &rig.Rig{Sandbox: rig.NewSandbox(t)}, root: t.TempDir()}
	d.Env = append(d.Env, "PATH="+s.at(standIns)+":/usr/bin:/bin", "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(d.Dir, "no-bus"))
	for _, folder := range []string{"info", "updates"} {
		must(t, os.MkdirAll(filepath.Join(d.root, "var/lib/dpkg", folder), 0o755))
	}
	run(t, d.root, "cp", "/var/lib/dpkg/status", "var/lib/dpkg/")
	run(t, d.root, "cp", "/var/lib/dpkg/info/format", "var/lib/dpkg/info/")
	prefix := filepath.Join(d.root, "usr")
	usePrograms(t, prefix)
	t.Cleanup(func() { d.systemctl(t, "stop") })

	d.dpkg(t, "--install", s.deb(t))
	run(t, prefix, "desktop-file-validate", desktopEntry)
	rig.Contains(t, read(t, prefix, desktopEntry), "\nExec=/usr/bin/bridge-tray\n")
	d.setUp(t)
	submitsAForm(t, d.Rig)

	d.dpkg(t, "--install", rig.OnlyMatch(t, s.at(nextDist+"/*.deb")))
	submitsAForm(t, d.Rig)
	rig.Contains(t, d.Bridge(t, "doctor").Stderr, "Service", version.Number, nextVersion, "start it again")
	d.systemctl(t, "restart")
	d.keptEverything(t)
	submitsAForm(t, d.Rig)
	d.noticesAnOldExtension(t)

	d.Bridge(t, "uninstall").OK(t)
	if d.Bridge(t, "status").Code == 0 {
		t.Fatal("the service outlived its uninstall")
	}
	d.dpkg(t, "--purge", "bridge")
	if _, err := os.Stat(prefix); err == nil {
		t.Fatalf("the removal left %q", filesIn(t, prefix))
	}
}

// setUp pairs, starts Bridge at sign-in, connects a browser and a client, and gives the client a grant.
func (d *debian) setUp(t *testing.T) {
	d.account = rig.NewAccount(t, d.Home.SettingsPath())
	rig.Contains(t, d.BridgeAsOwner(t, "install", "--api-url", d.account.URL, "--no-open", "--no-awake").OK(t), "Connected")
	d.Owner, d.Browser = d.DialOwner(t), d.StartBrowser(t, browserOptions)
	developerMode(t, d.Browser)
	d.Owner.AwaitBrowser(t)

	d.Bridge(t, "mcp", "setup", "cursor").OK(t)
	var settings struct {
		MCPServers struct{ Bridge json.RawMessage }
	}
	must(t, json.Unmarshal([]byte(read(t, d.Dir, ".cursor/mcp.json")), &settings))
	must(t, json.Unmarshal(settings.MCPServers.Bridge, &d.client))
	must(t, store.WriteFile(filepath.Join(d.Dir, "notes/tea.txt"), []byte("Assam")))
	reading := d.readNote(t)
	d.BridgeAsOwner(t, "approve", d.Owner.Prompt(t).ID, "--offer", "always").OK(t)
	rig.Contains(t, reading.Wait(t).OK(t), "Assam")
}

// readNote calls as the client that was set up.
func (d *debian) readNote(t *testing.T) *rig.Pending {
	if d.client.Command != rig.Program(t, rig.Bridge) {
		t.Fatalf("the client would start %s", d.client.Command)
	}
	agent := d.StartAgent(t, store.ClientKeyVariable+"="+d.client.Env[store.ClientKeyVariable])
	return agent.Go(t, "machine_read", rig.Args{"path": filepath.Join(d.Dir, "notes/tea.txt")})
}

func (d *debian) keptEverything(t *testing.T) {
	rig.Eventually(t, "the new service", func() bool { return d.Bridge(t, "status").Code == 0 })
	d.Owner = d.DialOwner(t)
	state := d.Owner.Await(t, "the account, and the extension to reload itself", func(state owner.State) bool {
		return state.Remote.State == remote.Connected && len(state.Browsers) == 1 && !state.Browsers[0].Outdated
	})
	loaded := rig.Eval[string](t, d.Browser.Worker(), "chrome.runtime.getManifest().version")
	if state.Version != nextVersion || loaded != nextVersion || d.account.Pairings.Load() != 1 {
		t.Fatalf("the service is %s and the extension %s, after %d pairings", state.Version, loaded, d.account.Pairings.Load())
	}
	if read(t, platform.InstalledHost(string(d.Home))) != read(t, rig.Program(t, rig.Host)) {
		t.Fatal("the browser's copy of the host is the old one")
	}
	rig.Contains(t, d.readNote(t).Wait(t).OK(t), "Assam")
	d.Bridge(t, "doctor").OK(t)
}

// An extension that was loaded from a zip stays as it is, however often it reloads.
func (d *debian) noticesAnOldExtension(t *testing.T) {
	d.Browser.Close()
	d.Owner.Await(t, "the browser to go", func(state owner.State) bool { return len(state.Browsers) == 0 })
	options, folder := browserOptions, filepath.Join(d.Dir, "old-extension")
	options.Profile, options.NoExtension = filepath.Join(d.Dir, "second-profile"), true
	run(t, d.Dir, "unzip", d.extensionZip("chromium"), "-d", folder)
	browser := d.StartBrowser(t, options)
	developerMode(t, browser)
	_, err := chromedp.CallBrowser(browser.Context, extensions.LoadUnpacked, extensions.LoadUnpackedParams{Path: folder})
	must(t, err)
	rig.Eventually(t, "doctor and tabs to name the outdated extension", func() bool {
		return strings.Contains(d.Bridge(t, "doctor").Stderr, "is outdated; ") && strings.Contains(d.BridgeAsOwner(t, "tabs").Stderr, "outdated copy")
	})
}
