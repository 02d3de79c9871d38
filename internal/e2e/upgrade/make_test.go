//go:build linux && sample

package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/store"
)

const settings = `# Written by hand.
approval_timeout = "10m"
theme = "dark"
keep_awake = false
public_url = "http://127.0.0.1:` + remotePort + `"
remote_port = ` + remotePort + `

[[site]]
host = "tracker.test"
use = "the tracker's MCP server"
`

// TestMakeSample uses every feature that stores something, with the programs in BRIDGE_TEST_BIN, and keeps the result.
func TestMakeSample(t *testing.T) {
	w, kept := newWorld(t), &notes{Shown: map[string]any{}}
	w.install(t)
	kept.ClientKey = w.workAsAnAgent(t)
	job := w.runJob(t)
	w.configure(t)
	kept.WebhookSecret = w.chat(t)
	w.Bridge(t, "pause").OK(t)
	w.systemctl(t, "restart")
	rig.Eventually(t, "the service", func() bool { return w.Bridge(t, "status").Code == 0 })
	for _, command := range []string{"logs", "logs denied", "grants", "metrics", "job status " + job} {
		kept.Shown[command] = w.show(t, command)
	}
	w.systemctl(t, "stop")
	w.keep(t, kept)
}

func (w *world) write(t *testing.T, path, content string) {
	must(t, store.WriteFile(filepath.Join(w.Dir, path), []byte(content)))
}

func (w *world) systemctl(t *testing.T, verb string) {
	rig.Run(t, w.Command("/usr/bin/env", "systemctl", "--user", verb, "bridge.service")).OK(t)
}

func (w *world) install(t *testing.T) {
	must(t, os.Mkdir(personsHome, 0o700))
	t.Cleanup(func() { _ = os.RemoveAll(personsHome) })
	for i := range w.Env {
		w.Env[i] = strings.ReplaceAll(w.Env[i], w.Dir, personsHome)
	}
	w.Dir, w.Home = personsHome, personsHome+"/state"
	programs := filepath.Join(w.Dir, "bin")
	must(t, os.CopyFS(programs, os.DirFS(filepath.Dir(rig.Program(t, rig.Bridge)))))
	must(t, os.CopyFS(programs, os.DirFS("../remote/testdata")))
	t.Setenv(rig.BinVariable, programs)
	w.Env = append(w.Env, "PATH="+programs+":/usr/bin:/bin")

	must(t, os.CopyFS(w.Home.Path("harnesses"), os.DirFS("../dashboard/testdata")))
	w.write(t, "state/settings.toml", settings)
	t.Cleanup(func() { w.systemctl(t, "stop") })
	w.BridgeAsOwner(t, "install", "--api-url", "http://"+accountAddress, "--name", "Studio", "--no-open", "--full-access").OK(t)
}

// workAsAnAgent leaves a client key, a grant, a site's metrics and entries of several outcomes. It returns the key.
func (w *world) workAsAnAgent(t *testing.T) string {
	w.BridgeAsOwner(t, "mcp", "setup", "cursor").OK(t)
	config, err := os.ReadFile(filepath.Join(w.Dir, ".cursor", "mcp.json"))
	must(t, err)
	key := regexp.MustCompile(`bridge_\w+`).FindString(string(config))
	agent, person := w.StartAgent(t, store.ClientKeyVariable+"="+key), w.DialOwner(t)
	defer agent.Close()

	call := agent.Go(t, "machine_ls", rig.Args{"path": grantedFolder})
	prompt := person.Prompt(t)
	must(t, person.API.Approve(t.Context(), prompt.ID, prompt.Offers[len(prompt.Offers)-1].ID))
	call.Wait(t).OK(t)
	call = agent.Go(t, "machine_write", rig.Args{"path": "Grüße.txt", "content": "Hello"})
	person.Deny(t, person.Prompt(t))
	call.Wait(t).Refused(t, "denied")
	call = agent.Go(t, "machine_run", rig.Args{"cmd": "exit 3"})
	person.Approve(t, person.Prompt(t))
	call.Wait(t).Refused(t, "code 3")

	browser := w.StartBrowser(t, rig.BrowserOptions{})
	defer browser.Close()
	person.AwaitBrowser(t)
	tab := browser.Open(t, rig.NewSite(t, rig.Pages{"/": "<title>Shop</title><input aria-label=Item>"}).URL("shop.test", "/"))
	callers := person.State(t).Callers
	person.Attach(t, tab, lease.Attachment{To: callers[len(callers)-1].ID, Rights: lease.Rights{Level: lease.AskEachStep}})
	agent.Call(t, "browser_type", rig.Args{"ref": agent.Ref(t, "textbox", "Item"), "text": "Tea"}).OK(t)
	return key
}

func (w *world) runJob(t *testing.T) (id string) {
	w.write(t, "project/task.txt", "Count the teapots")
	id = fmt.Sprint(w.show(t, "job start --agent mock --cwd project --prompt-file project/task.txt").(map[string]any)["job_id"])
	rig.Eventually(t, "the job", func() bool { return strings.Contains(fmt.Sprint(w.show(t, "job status "+id)), "completed") })
	return id
}

func (w *world) configure(t *testing.T) {
	dashboard := w.DialOwner(t).SignIn(t)
	dashboard.Do(t, http.MethodPut, "/api/harnesses/scout/config", `{"team": "red", "apiKey": "made-up-otter"}`).Want(t, http.StatusOK, "red")
	dashboard.Do(t, http.MethodPost, "/api/active", `{"id": "mock"}`).Want(t, http.StatusOK, "mock")
	w.write(t, "Chat with Ana.txt", "13/03/2024, 19:05 - Ana: I like tea.\n")
	w.Bridge(t, "context", "import", "Chat with Ana.txt").OK(t)
}

// chat links WhatsApp and starts a thread. It returns the webhook's secret.
func (w *world) chat(t *testing.T) (secret string) {
	cmd := w.Command(rig.Program(t, rig.Bridge), "chat", "setup", "whatsapp", "--address", "http://"+gatewayAddress, "--port", webhookPort)
	cmd.Env, cmd.Stdin = append(cmd.Env, owner.KeyVariable+"="+w.OwnerKey), strings.NewReader(openwa.Key+"\n")
	setUp, code := rig.Start(t, cmd), regexp.MustCompile(`Send the code (\w+)`)
	rig.Eventually(t, "the code", func() bool { return code.MatchString(setUp.Log.String()) })
	w.gateway.AwaitWebhook(t)
	w.gateway.Type(t, code.FindStringSubmatch(setUp.Log.String())[1])
	if setUp.Wait(t) != 0 {
		t.Fatal("chat was not set up")
	}
	w.say(t, seenMessage, "@me what does Ana like?", "echo:")
	w.say(t, "thread", "@me /session", "mock-session")
	w.gateway.Change(func() { secret = w.gateway.Secret })
	return secret
}

// keep copies the state folder, without the copies of programs that each version makes anew,
// and without the file that would keep Git from holding the context.
func (w *world) keep(t *testing.T, kept *notes) {
	schema := schemaOf(t, openDatabase(t, w.Home.DatabasePath()))
	kept.Migrations = digestMigrations(t, schema)
	sample := filepath.Join("testdata", fmt.Sprint("schema-", schema))
	must(t, os.MkdirAll("testdata", 0o755))
	must(t, os.Mkdir(sample, 0o755))
	remade := regexp.MustCompile(`^(bin|extension|native-host)/|-(wal|shm)$|\.gitignore$`)
	must(t, fs.WalkDir(os.DirFS(string(w.Home)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || remade.MatchString(name) {
			return err
		}
		content, err := os.ReadFile(w.Home.Path(name))
		must(t, err)
		if bytes.Contains(content, []byte(rig.Root())) {
			t.Errorf("%s holds a path of this computer", name)
		}
		return store.WriteFile(filepath.Join(sample, "state", name), content)
	}))
	content, err := json.MarshalIndent(kept, "", "  ")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(sample, "notes.json"), append(content, '\n'), 0o600))
}
