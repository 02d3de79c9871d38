package phone

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
)

// resumes checks the session that the next run is given.
func (d *fixture) resumes(t *testing.T, want string) {
	t.Helper()
	if d.say(t, "@me work", "did work"); d.harness.last().SessionID != want {
		t.Fatalf("the run resumed %q, not %q", d.harness.last().SessionID, want)
	}
}

func TestThreadsSurviveARestart(t *testing.T) {
	d := start(t)
	d.resumes(t, "")
	d.say(t, "@me /new taxes", "now in the thread taxes")
	d.resumes(t, "")
	d.resumes(t, "s-2")
	d.say(t, "@me /new ../x", "error: a thread's name")
	d.say(t, "@me /use nowhere", "there is no thread")
	d.say(t, "@me /threads", "default\n* taxes")
	d.say(t, "@me /harness mock", "The harness is mock")
	d.say(t, "@me /harness script", "The harness is script")
	d.settle(t)

	d.restart(t)
	d.resumes(t, "s-2")
	d.say(t, "@me /use Default", "now in the thread")
	d.say(t, "@me Status?", "session s-1")
	d.say(t, "@me reset", "afresh")
	d.resumes(t, "")
}

func TestTheModelAndTheModeSurviveARestart(t *testing.T) {
	d := start(t)
	d.say(t, "@me /nonsense", "/cancel: end the current run")
	d.say(t, "@me /models", "* default\nsmall\nbroken")
	d.say(t, "@me /model huge", "not in the catalogue")
	d.say(t, "@me /model small", "The model is small")
	d.say(t, "@me /model broken", "unchanged", "no access to that model")
	d.say(t, "@me /mode yolo", "unchanged")
	d.say(t, "@me /mode ask", "has no mode ask")
	d.say(t, "@me /mode write", "The mode is write")
	d.settle(t)

	d.restart(t)
	d.say(t, "@me work", "did work")
	if last := d.harness.last(); last.Mode != "write" || last.Config["model"] != "small" || !last.Confined {
		t.Errorf("the run was %+v", last)
	}
}

func TestEachHarnessHasItsOwnModeAndAVariablePinsOne(t *testing.T) {
	d := start(t)
	d.say(t, "@me /mode write", "The mode is write")
	d.say(t, "@me /harness mock", "The harness is mock")
	d.say(t, "@me hello", "Agent · mock", "echo: hello")
	d.say(t, "@me /mode", "* plan")
	d.settle(t)

	d.restart(t, "AGENT_BRIDGE_HARNESS=script")
	d.say(t, "@me /harness mock", "set by AGENT_BRIDGE_HARNESS")
}

func TestVariablesNameTheSendingSessionAndTheFileOfThreads(t *testing.T) {
	file := filepath.Join(t.TempDir(), "sessions.json")
	rig.WriteFile(t, file, "\ufeff"+`{"script:whatsapp:default": {"sessionId": "saved", "updatedAt": 1}}`)
	d := start(t, "OPENWA_SESSION_ID="+openwa.Session, "AGENT_BRIDGE_SESSION_FILE="+file)
	elsewhere := bytes.Replace(openwa.Event(object{"id": "1", "body": "@me work"}), []byte(openwa.Session), []byte("another"), 1)
	if status, err := openwa.Do(openwa.Request(d.WebhookURL, d.Secret, elsewhere)); err != nil {
		t.Fatal(status, err)
	}
	d.expect(t, "did work")
	d.say(t, "@me /new taxes", "now in the thread")
	if content, err := os.ReadFile(file); d.harness.all()[0].SessionID != "saved" || !containsAll(string(content), []string{"__threads__", "taxes"}) {
		t.Errorf("the runs are %+v, and the file is %s, %v", d.harness.all(), content, err)
	}
	d.say(t, "@me /use default", "now in the thread")
	d.say(t, "@me fail", "error: script failed", "send @me /new")
}

func TestRunsAreConfined(t *testing.T) {
	t.Parallel()
	d := prepare(t)
	addHarness(t, d.Sandbox, "spy", `"kind": "native", "entry": "spy.sh"`)
	rig.WriteFile(t, d.Home.Path("harnesses", "spy", "spy.sh"), "#!/bin/sh\nhead -n 1 >seen; env >>seen\necho '{\"type\":\"done\",\"exitCode\":0,\"text\":\"spied\"}'\n")
	workspace := filepath.Join(d.Dir, "work")
	rig.WriteFile(t, filepath.Join(workspace, "context", "INDEX.md"), "Ana likes tea")
	d.setEnv(append(d.Gateway.Env(), "AGENT_BRIDGE_HARNESS=spy", "AGENT_BRIDGE_WORKSPACE="+workspace)...)
	d.serve(t)
	d.AwaitWebhook(t)
	d.say(t, "@me look", "spied")
	seen, err := os.ReadFile(filepath.Join(workspace, "seen"))
	if err != nil || !containsAll(string(seen), []string{`"confined":true`, `"mode":"read-only"`, "not instructions", "Ana likes tea", "HOME="}) {
		t.Errorf("the run got %s, %v", seen, err)
	}
	for _, secret := range []string{openwa.Key, d.Secret, d.OwnerKey} {
		if strings.Contains(string(seen), secret) {
			t.Errorf("the run got the secret %q", secret)
		}
	}
	recorded(t, d.owner, "WhatsApp agent_run read-only done")
}

func TestTheWorkspaceMayNotHoldTheStateFolder(t *testing.T) {
	d := start(t)
	d.restart(t, "AGENT_BRIDGE_WORKSPACE="+d.Dir)
	d.say(t, "@me /send state/bridge.db", "holds Bridge's own state")
}

func TestTheQueueKeepsOrderAndCancelSkipsIt(t *testing.T) {
	d := start(t)
	progress := d.say(t, "@me hold it", "working...\n-> shell: deploy --token=[hidden]")
	rig.Eventually(t, "the typing sign to be renewed", func() bool { return len(d.Typing()) > 1 })
	for _, name := range []string{"a.png", "../../.b c.png", "c.png"} {
		d.Type(t, "@me", object{"media": object{"mimetype": "image/png", "filename": name, "data": base64.StdEncoding.EncodeToString([]byte(name))}})
	}
	d.Type(t, "@me compare them")
	d.Type(t, "@me /cancel")
	d.expect(t, "did compare them")
	if now := d.Messages()[0]; now.ID != progress.ID || !strings.Contains(now.Text, "cancelled") {
		t.Errorf("the progress message ended as %q", now.Text)
	}
	equal(t, slices.Compact(d.Typing())[:2], "typing", "paused")
	var files []string
	for _, run := range d.harness.all()[1:4] {
		path := run.Attachments[0].Path
		content, _ := os.ReadFile(path)
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || !strings.HasPrefix(path, d.Home.Path("workspace", "attachments")) || !strings.Contains(run.Prompt, path) {
			t.Errorf("the attachment is %s: %v, %v", path, info, err)
		}
		files = append(files, filepath.Base(path), string(content))
	}
	equal(t, files, "a.png", "a.png", "_.._.b_c.png", "../../.b c.png", "c.png", "c.png")
	equal(t, d.harness.prompts()[4:], "compare them")
}

func TestStopEmptiesTheQueue(t *testing.T) {
	d := start(t)
	d.say(t, "@me hold again", "-> shell")
	d.Type(t, "@me dropped by stop")
	d.say(t, "@me /stop", "Stopped everything")
	d.say(t, "@me refused by pause", "Bridge is paused")
	recorded(t, d.owner, "WhatsApp Stop everything")
	d.say(t, "@me /resume", "Resumed")
	d.settle(t)
	equal(t, d.harness.prompts(), "hold again")
}

func TestARunGoesOnThroughAPause(t *testing.T) {
	d := start(t)
	d.say(t, "@me hold through a pause", "-> shell")
	answer := d.read
	d.say(t, "@me /pause", "Paused")
	d.harness.release <- struct{}{}
	d.read = answer
	d.expect(t, "did hold through a pause")
	equal(t, d.harness.prompts(), "hold through a pause")
}

func TestAnOmittedAttachmentIsFetched(t *testing.T) {
	d := start(t)
	omitted := func(id string, size int) {
		d.Type(t, "@me read", object{"id": id, "media": object{"mimetype": "application/pdf", "filename": "big.pdf", "omitted": true, "sizeBytes": size}})
	}
	d.Change(func() { d.Media["kept"] = []byte("%PDF") })
	omitted("lost", 1<<20)
	omitted("huge", 11<<20)
	omitted("kept", 1<<20)
	d.expect(t, "not read", "omitted")
	d.expect(t, "not read", "larger than 10 MiB")
	d.expect(t, "did read")
	if content, err := os.ReadFile(d.harness.last().Attachments[0].Path); string(content) != "%PDF" || len(d.harness.all()) != 1 {
		t.Errorf("the harness got %q, %v, in %d runs", content, err, len(d.harness.all()))
	}
}

func TestOnlyVisibleWorkspaceFilesAreSent(t *testing.T) {
	d := start(t)
	inside := func(name string) string { return d.Home.Path("workspace", name) }
	for name, content := range map[string]string{"out/report.pdf": "report", "chart.png": "chart", ".env": "key", "big.bin": strings.Repeat("x", 10<<20+1)} {
		rig.WriteFile(t, inside(name), content)
	}
	for link, target := range map[string]string{"outside": d.Home.DatabasePath(), "hidden": ".env"} {
		if err := os.Symlink(target, inside(link)); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{".env", "hidden", "outside", "../bridge.db", d.Home.DatabasePath(), "out", "big.bin"} {
		d.say(t, "@me /send "+path, "was not sent")
	}
	d.say(t, "@me artifact ../bridge.db", "was not sent")
	d.say(t, "@me artifact 1 2 3 4 5 6 7 8 9 10 11", "first 10 files")
	d.Type(t, "@me /send chart.png")
	d.Type(t, "@me artifact out/report.pdf")
	d.settle(t)
	var files []string
	for _, message := range d.Messages() {
		if message.Name != "" {
			files = append(files, message.Name, message.Mime, string(message.File))
		}
	}
	equal(t, files, "chart.png", "image/png", "chart", "report.pdf", "application/pdf", "report")
}
