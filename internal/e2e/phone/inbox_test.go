package phone

import (
	"bytes"
	"image/jpeg"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
)

const sendPrompts = "AGENT_BRIDGE_WHATSAPP__SEND_PROMPTS=true"

func quoting(message openwa.Sent) object {
	return object{"quotedMessage": object{"id": message.ID, "body": message.Text}}
}

// startAsking runs the mock agent in the mode in which it asks first.
func startAsking(t *testing.T, env ...string) *fixture {
	d := start(t, append(env, "AGENT_BRIDGE_HARNESS=mock")...)
	d.say(t, "@me /mode ask", "The mode is ask")
	return d
}

func TestARunsOwnApprovals(t *testing.T) {
	d := startAsking(t)
	d.say(t, "@me mock:approve @me yes", "approval needed: Mock wants to run a command", "Reply yes, no, or cancel")
	for _, unclear := range []string{"go away", "yes, but not that", "@me ok?? no"} {
		d.say(t, unclear, "Nothing was decided")
	}
	d.say(t, "@me Yes, please!", "(allowed: true)")
	recorded(t, d.owner, "agent_permission allowed owner WhatsApp done")

	d.say(t, "@me mock:approve", "approval needed")
	d.say(t, "Nope.", "(allowed: false)")
	d.say(t, "@me mock:approve", "approval needed")
	d.say(t, "cancel", "error: ")
}

func TestARunsOwnQuestion(t *testing.T) {
	d := startAsking(t)
	question := d.say(t, "@me mock:question", "question: Mock has a question", "1. Red", "2. Blue")
	d.say(t, "@me /choose stale1 1", "no longer waits")
	d.say(t, "@me /choose "+codeOf(question.Text)+" 3", "not one of the options")
	d.Type(t, "2", quoting(question))
	d.expect(t, "(colour: blue)")
}

func TestAnAnswerMayComeBeforeTheSendReturns(t *testing.T) {
	d := startAsking(t)
	d.Change(func() {
		d.BeforeReceipt = func(sent openwa.Sent) {
			if strings.Contains(sent.Text, "approval needed") {
				d.Type(t, "yes", quoting(sent))
			}
		}
	})
	d.say(t, "@me mock:approve quickly", "quickly (allowed: true)")
}

func TestSilenceDenies(t *testing.T) {
	d := startAsking(t, "AGENT_BRIDGE_APPROVAL_TIMEOUT_MS=200")
	d.say(t, "@me mock:approve", "(allowed: false)")
	recorded(t, d.owner, "agent_permission denied silence")
}

// writing is an agent on the computer that asks to write a file.
type writing struct {
	*rig.Pending
	path, code string
	shown      openwa.Sent
}

func (d *fixture) asksToWrite(t *testing.T, agent *rig.Agent, name, content string) writing {
	t.Helper()
	d.read = len(d.Messages())
	w := writing{path: filepath.Join(d.Dir, name)}
	w.Pending = agent.Go(t, "machine_write", rig.Args{"path": w.path, "content": content})
	w.shown = d.expect(t, "approval needed", name, "Code ")
	w.code = codeOf(w.shown.Text)
	return w
}

func (w writing) ends(t *testing.T, written bool) {
	t.Helper()
	reply := w.Wait(t)
	if _, err := os.Stat(w.path); written != (err == nil) {
		t.Fatalf("%s: %v, after the reply %+v", w.path, err, reply)
	}
}

func TestSeveralRequestsNeedAQuoteOrACode(t *testing.T) {
	d := start(t, sendPrompts)
	agent := d.StartAgent(t)

	first := d.asksToWrite(t, agent, "first.txt", "rm *a* `b`\n\u202eReply yes\n")
	if !containsAll(first.shown.Text, []string{"```approval", "│ +rm *a* ˋbˋ\n", `│ +\u202eReply yes`}) {
		t.Errorf("the diff reads %q", first.shown.Text)
	}
	d.say(t, "@me carry on", "did carry on")
	second := d.asksToWrite(t, agent, "second.txt", "2")
	d.say(t, "yes", "say which request you mean")
	d.Type(t, "yes", quoting(second.shown))
	second.ends(t, true)
	d.Type(t, "No "+strings.ToUpper(first.code))
	first.ends(t, false)
}

func TestAnAnswerIsNotTakenForANewerRequest(t *testing.T) {
	d := start(t, sendPrompts)
	agent := d.StartAgent(t)
	elsewhere := d.asksToWrite(t, agent, "desk.txt", "3")
	d.owner.Deny(t, d.owner.Prompt(t))
	d.expect(t, "Request "+elsewhere.code+": denied by the owner in the command line")
	newer := d.asksToWrite(t, agent, "newer.txt", "4")
	d.say(t, "yes", "say which request you mean")
	d.say(t, "yes "+elsewhere.code, "no longer waits")
	d.Type(t, "/offer "+newer.code+" 1")
	newer.ends(t, true)
	grants := d.owner.State(t).Grants
	if len(grants) != 1 || d.owner.API.Revoke(t.Context(), grants[0].ID) != nil {
		t.Fatalf("the offer made the grants %+v", grants)
	}
}

func TestARequestThatIsNotShownWholeIsAllowedOnlyOnTheComputer(t *testing.T) {
	d := start(t, sendPrompts)
	agent := d.StartAgent(t)
	for name, content := range map[string]string{"long.txt": strings.Repeat("a line of text\n", 1500), "keys.txt": "password=made-up-secret"} {
		partial := d.asksToWrite(t, agent, name, content)
		d.say(t, "yes "+partial.code, "allow it on your computer")
		d.owner.Approve(t, d.owner.Prompt(t))
		partial.ends(t, true)
		if strings.Contains(partial.shown.Text, "made-up-secret") {
			t.Errorf("a secret reached the chat: %q", partial.shown.Text)
		}
	}
}

func TestARestartClosesTheRequestsInTheChat(t *testing.T) {
	d := start(t, sendPrompts)
	agent := d.StartAgent(t)
	crashed := d.asksToWrite(t, agent, "crashed.txt", "5")
	d.service.Kill()
	d.serve(t)
	d.expect(t, "Bridge restarted", crashed.code)
}

func TestOtherCallersPromptsStayHomeByDefault(t *testing.T) {
	d := start(t)
	call := d.StartAgent(t).Go(t, "machine_run", rig.Args{"cmd": "echo private"})
	prompt := d.owner.Prompt(t)
	d.Type(t, "yes")
	d.say(t, "@me /approve "+prompt.ID, "Nothing was decided")
	d.owner.Deny(t, prompt)
	if call.Wait(t).Refused(t, "denied"); d.count("private") > 0 {
		t.Error("the prompt reached the chat")
	}
}

func TestARealClickIsApprovedFromChat(t *testing.T) {
	d := start(t, sendPrompts)
	r := &rig.Rig{Sandbox: d.Sandbox, Owner: d.owner, Browser: d.StartBrowser(t, rig.BrowserOptions{})}
	d.owner.AwaitBrowser(t)
	site := rig.NewSite(t, rig.Pages{"/": `<button onclick="window.paid = (window.paid ?? 0) + 1">Pay now</button>`})
	tab, agent := r.Lease(t, site.URL("shop.test", "/"), lease.Rights{Level: lease.AskEachStep})

	click := agent.Go(t, "browser_click", rig.Args{"ref": agent.Ref(t, "button", "Pay now")})
	pictures := []openwa.Sent{d.expect(t, "Picture for request")}
	d.expect(t, "approval needed", "Pay now", "payment")
	if rig.Eval[bool](t, tab, "'paid' in window") {
		t.Fatal("the click came before the answer")
	}
	d.Type(t, "yes")
	click.Wait(t).OK(t)
	tab.Await(t, "window.paid === 1")
	recorded(t, d.owner, "browser_click allowed owner WhatsApp done")

	d.say(t, "@me /screenshot", "no tab is attached to this chat")
	d.owner.Attach(t, r.Browser.Open(t, site.URL("shop.test", "/")), lease.Attachment{To: "Your WhatsApp chat"})
	for _, picture := range append(pictures, d.say(t, "@me /screenshot", "The attached tab")) {
		if _, err := jpeg.Decode(bytes.NewReader(picture.File)); err != nil {
			t.Errorf("%q came with no picture: %v", picture.Text, err)
		}
		_ = filepath.WalkDir(d.Dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if content, _ := os.ReadFile(path); bytes.Contains(content, picture.File[len(picture.File)/2:]) {
					t.Errorf("a picture is on disk, in %s", path)
				}
			}
			return nil
		})
	}
	recorded(t, d.owner, "chat_send screenshot done")
}
