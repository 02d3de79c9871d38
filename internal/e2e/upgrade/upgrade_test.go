//go:build linux

package upgrade

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

func eachSample(t *testing.T, check func(t *testing.T, state string, kept notes)) {
	samples, _ := filepath.Glob("testdata/schema-*")
	if len(samples) == 0 {
		t.Fatal("testdata holds no sample")
	}
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			var kept notes
			content, err := os.ReadFile(filepath.Join(sample, "notes.json"))
			must(t, err)
			must(t, json.Unmarshal(content, &kept))
			check(t, filepath.Join(sample, "state"), kept)
		})
	}
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	eachSample(t, func(t *testing.T, state string, kept notes) {
		now := digestMigrations(t, schemaOf(t, openDatabase(t, store.Home(state).DatabasePath())))
		if !maps.Equal(now, kept.Migrations) {
			t.Errorf("the migrations were released as\n%v\nand are now\n%v\nput the change in a new file", kept.Migrations, now)
		}
	})
}

func TestEverySampleOpensWhole(t *testing.T) {
	eachSample(t, func(t *testing.T, state string, kept notes) {
		w := newWorld(t)
		must(t, os.CopyFS(string(w.Home), os.DirFS(state)))
		w.gateway.Change(func() {
			w.gateway.WebhookURL, w.gateway.Secret = "http://127.0.0.1:"+webhookPort+"/webhook", kept.WebhookSecret
		})
		// This migrates the database, and adds nothing to it.
		w.Bridge(t, "logs").OK(t)
		compareTables(t, openDatabase(t, store.Home(state).DatabasePath()), openDatabase(t, w.Home.DatabasePath()))

		// The service gets no owner key, so only the stored one can open it.
		w.AwaitService(t, rig.Start(t, w.Command(rig.Program(t, rig.Bridge), "serve")))
		for command, before := range kept.Shown {
			if now := w.show(t, command); !includes(now, before) {
				t.Errorf("bridge %s showed\n%v\nand now shows\n%v", command, before, now)
			}
		}
		w.checkFiles(t, state)
		w.checkAccess(t, kept)
		w.checkSettings(t)
		w.checkChat(t)
	})
}

// includes reports whether a JSON value still has all that it had. It may have gained fields and elements.
func includes(now, before any) bool {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range before {
			if !includes(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		elements, _ := now.([]any)
		return !slices.ContainsFunc(before, func(old any) bool {
			return !slices.ContainsFunc(elements, func(element any) bool { return includes(element, old) })
		})
	}
	return now == before
}

func (w *world) checkFiles(t *testing.T, state string) {
	if _, err := os.Stat(w.Home.Path("native-host", rig.Host)); err != nil {
		t.Errorf("the registered browser did not get this version's host: %v", err)
	}
	sample := os.DirFS(state)
	must(t, fs.WalkDir(sample, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || w.Home.Path(name) == w.Home.DatabasePath() {
			return err
		}
		before, err := fs.ReadFile(sample, name)
		if now, missing := os.ReadFile(w.Home.Path(name)); missing != nil || !bytes.Equal(now, before) {
			t.Errorf("%s held %q, and now %q (%v)", name, before, now, missing)
		}
		return err
	}))
}

// checkAccess uses the pause, the owner key, the client's key and grant, and the pairing.
func (w *world) checkAccess(t *testing.T, kept notes) {
	agent, listing := w.StartAgent(t, store.ClientKeyVariable+"="+kept.ClientKey), rig.Args{"path": grantedFolder}
	agent.Call(t, "machine_ls", listing).Refused(t, "paused")
	w.BridgeAsOwner(t, "resume").OK(t)
	agent.Call(t, "machine_ls", listing).OK(t)
	rig.Eventually(t, "a heartbeat with the stored credential", w.heard.Load)
	if remote := w.DialOwner(t).State(t).Remote; remote.Name != "Studio" || !remote.FullAccess {
		t.Errorf("the pairing is now %+v", remote)
	}
}

func (w *world) checkSettings(t *testing.T) {
	state := w.DialOwner(t).SignIn(t).Do(t, http.MethodGet, "/api/state", "")
	for _, saved := range []string{`"activeHarness":"mock"`, `"team":"red"`, `"secrets":["apiKey"]`, `"port":` + webhookPort} {
		state.Want(t, http.StatusOK, saved)
	}
	if reply := w.StartAgent(t).Call(t, "browser_open", rig.Args{"url": "https://tracker.test/"}); !strings.Contains(reply.Text, "the tracker's MCP server") {
		t.Errorf("the site's entry in settings.toml is lost: %s", reply.Text)
	}
}

// checkChat uses the channel's link and secrets, the seen deliveries, the thread and the imported context.
func (w *world) checkChat(t *testing.T) {
	w.gateway.AwaitWebhook(t)
	w.gateway.Type(t, "@me delivered twice", openwa.Object{"id": seenMessage})
	w.say(t, "thread-again", "@me /session", "mock-session")
	w.say(t, "new", "@me hello", "Chat with Ana")
	if w.replied(0, "delivered twice") {
		t.Error("a delivery that the sample had seen was run again")
	}
}
