package phone

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

// files lists the names of the files that reached the phone.
func (d *fixture) files() (names []string) {
	for _, message := range d.Messages() {
		if message.Name != "" {
			names = append(names, message.Name)
		}
	}
	return names
}

// breakRecord makes the database refuse new entries of an action, until mend is called.
func (d *fixture) breakRecord(t *testing.T, action string) (mend func()) {
	t.Helper()
	db, err := store.Open(d.Home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	exec := func(statement string) {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	exec("CREATE TRIGGER broken BEFORE INSERT ON audit WHEN NEW.action = '" + action + "' BEGIN SELECT RAISE(FAIL, 'no room for the entry'); END")
	return func() { exec("DROP TRIGGER broken") }
}

func attached(name, content string) object {
	return object{"media": object{"mimetype": "text/plain", "filename": name, "data": base64.StdEncoding.EncodeToString([]byte(content))}}
}

func TestAFileIsRecordedBeforeItLeaves(t *testing.T) {
	d := start(t)
	inRecord := make(chan []audit.Entry, 1)
	d.Change(func() {
		d.BeforeReceipt = func(sent openwa.Sent) {
			if sent.Name != "" {
				entries, _ := d.owner.API.Logs(t.Context(), audit.Query{Text: "chat_send " + sent.Name})
				inRecord <- entries
			}
		}
	})
	for name, command := range map[string]string{"asked.txt": "@me /send ", "delivered.txt": "@me artifact "} {
		rig.WriteFile(t, d.Home.Path("workspace", name), "seven b")
		d.Type(t, command+name)
		d.settle(t)
		equal(t, d.files()[len(d.files())-1:], name)
		if entries := <-inRecord; len(entries) != 1 || entries[0].Outcome != audit.Running || entries[0].Target != d.Home.Path("workspace", name) {
			t.Errorf("as %s left, the record held %+v", name, entries)
		}
		recorded(t, d.owner, "WhatsApp chat_send done 7 bytes "+name)
	}
}

func TestTheRecordSaysWhatBecameOfAFile(t *testing.T) {
	d := start(t)
	for _, name := range []string{".hidden", "doubtful.txt", "real.txt"} {
		rig.WriteFile(t, d.Home.Path("workspace", name), "text")
	}
	if err := os.Symlink("real.txt", d.Home.Path("workspace", "alias.txt")); err != nil {
		t.Fatal(err)
	}
	d.say(t, "@me /send .hidden", "was not sent")
	recorded(t, d.owner, "chat_send .hidden failed")
	d.Type(t, "@me /send alias.txt")
	recorded(t, d.owner, "chat_send real.txt done")
	d.Change(func() { d.Faults["messages/send-document"] = []openwa.Fault{{Status: 504, Done: true}} })
	d.say(t, "@me /send doubtful.txt", "may or may not have been sent")
	recorded(t, d.owner, "chat_send doubtful.txt unknown")
}

func TestNoFileLeavesWithoutTheRecord(t *testing.T) {
	t.Parallel()
	for name, message := range map[string]string{"asked for": "@me /send report.txt", "delivered": "@me artifact report.txt"} {
		t.Run(name, func(t *testing.T) {
			d := start(t)
			rig.WriteFile(t, d.Home.Path("workspace", "report.txt"), "report")
			mend := d.breakRecord(t, "chat_send")
			d.say(t, message, "was not sent", "no room for the entry")
			equal(t, d.files())
			mend()
			d.say(t, "@me /send report.txt", "report.txt")
			equal(t, d.files(), "report.txt")
		})
	}
}

func TestNoFileLeavesDuringAPause(t *testing.T) {
	d := start(t)
	rig.WriteFile(t, d.Home.Path("workspace", "report.txt"), "report")
	d.say(t, "@me hold report.txt", "-> shell")
	d.say(t, "@me /pause", "Paused")
	d.harness.release <- struct{}{}
	d.expect(t, "was not sent", "paused")
	equal(t, d.files())
	d.say(t, "@me /resume", "Resumed")
	d.say(t, "@me /send report.txt", "report.txt")
	equal(t, d.files(), "report.txt")
}

func TestAPauseStopsAFileThatWaitsForTheGateway(t *testing.T) {
	d := start(t)
	rig.WriteFile(t, d.Home.Path("workspace", "report.txt"), "report")
	const route = "messages/send-document"
	d.Change(func() { d.Faults[route] = []openwa.Fault{{Status: 503}, {Status: 503}, {Status: 503}, {Status: 503}} })
	d.Type(t, "@me /send report.txt")
	rig.Eventually(t, "the first attempt", func() (tried bool) {
		d.Change(func() { tried = len(d.Faults[route]) < 4 })
		return tried
	})
	d.say(t, "@me /pause", "Paused")
	d.Change(func() { d.Faults[route] = nil })
	d.expect(t, `"report.txt"`, "paused")
	equal(t, d.files())
}

func TestAnAttachmentIsSavedOnlyWithAnEntry(t *testing.T) {
	d := start(t)
	mend := d.breakRecord(t, "chat_receive")
	d.Type(t, "@me read", attached("notes.txt", "refused"))
	d.expect(t, "nothing was run", "no room for the entry")
	if saved, _ := filepath.Glob(d.Home.Path("workspace", "attachments", "*", "*")); len(saved) > 0 {
		t.Errorf("%v was saved", saved)
	}
	mend()
	d.Type(t, "@me read", attached("notes.txt", "allowed"))
	d.expect(t, "did read")
	recorded(t, d.owner, "chat_receive done "+d.harness.last().Attachments[0].Path)
}

func TestARequestReachesTheChatOnlyWithAnEntry(t *testing.T) {
	d := start(t, sendPrompts)
	agent := d.StartAgent(t)
	mend := d.breakRecord(t, "chat_prompt")
	call := agent.Go(t, "machine_run", rig.Args{"cmd": "echo unrecorded"})
	prompt := d.owner.Prompt(t)
	rig.Eventually(t, "the warning", func() bool { return d.count("unrecorded") > 0 || strings.Contains(d.service.Log.String(), "not shown") })
	mend()
	d.owner.Deny(t, prompt)
	if call.Wait(t); d.count("unrecorded") > 0 {
		t.Error("the request reached the chat with no entry")
	}
	shown := d.asksToWrite(t, agent, "shown.txt", "text")
	recorded(t, d.owner, "WhatsApp chat_prompt done "+shown.code)
}

func TestChangesOfThreadAreRecorded(t *testing.T) {
	d := start(t)
	d.say(t, "@me /new taxes", "now in the thread")
	recorded(t, d.owner, "WhatsApp chat-thread done Make taxes")
	d.say(t, "@me /new", "afresh")
	recorded(t, d.owner, "WhatsApp chat-thread done afresh taxes")
}

func TestACodeLinksNobodyWithoutAnEntry(t *testing.T) {
	d, setUp, code := startLinking(t)
	mend := d.breakRecord(t, "chat-link")
	d.Type(t, code)
	d.Bridge(t, "chat", "status").Refused(t, `"Own ids"`)
	mend()
	if d.Type(t, code); setUp.Wait(t) != 0 {
		t.Fatal("set-up did not finish")
	}
	recorded(t, d.owner, "chat-link done")
	recorded(t, d.owner, "chat-test done")
}
