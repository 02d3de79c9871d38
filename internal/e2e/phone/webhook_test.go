package phone

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

func TestTheWebhookTakesOnlySignedDeliveries(t *testing.T) {
	d := start(t)
	event := openwa.Event(object{"id": "refused", "body": "@me refused"})
	foreign, rebound := openwa.Request(d.WebhookURL, d.Secret, event), openwa.Request(d.WebhookURL, d.Secret, event)
	foreign.Header.Set("Origin", "https://shop.test")
	rebound.Host = "shop.test"
	huge := openwa.Request(d.WebhookURL, d.Secret, make([]byte, 17<<20))
	huge.Header.Set("Expect", "100-continue")
	for request, want := range map[*http.Request]int{
		openwa.Request(d.WebhookURL, "", event): 401, openwa.Request(d.WebhookURL, "another secret", event): 401,
		openwa.Request(d.WebhookURL, d.Secret, []byte("{")): 400, foreign: 403, rebound: 403, huge: 413,
	} {
		if status, err := openwa.Do(request); status != want {
			t.Errorf("got %d, %v; want %d", status, err, want)
		}
	}
	for _, path := range []string{"/health", "/healthz"} {
		health, _ := http.NewRequest(http.MethodGet, strings.TrimSuffix(d.WebhookURL, "/webhook")+path, nil)
		if status, err := openwa.Do(health); status != http.StatusOK {
			t.Errorf("%s gave %d, %v", path, status, err)
		}
	}
	d.settle(t)
	equal(t, d.harness.prompts())
	if sent := d.Messages(); len(sent) != 1 {
		t.Errorf("the phone shows %+v", sent)
	}
}

func TestOnlyWhatTheOwnerAddressesToBridgeRuns(t *testing.T) {
	d := start(t)
	var large sync.WaitGroup
	for range 6 {
		large.Go(func() { d.Type(t, strings.Repeat("a note ", 160_000)) })
	}
	large.Wait()
	const contact = "15550002222@c.us"
	for _, fields := range []object{
		{"fromMe": false, "from": contact, "chatId": contact}, {"fromMe": false}, {"to": contact, "chatId": contact},
		{"from": openwa.LID, "to": "55@lid", "chatId": "55@lid"}, {"to": "15550001111@lid"},
		{"to": "1@g.us", "chatId": "1@g.us", "isGroup": true}, {"to": "status@broadcast", "isStatusBroadcast": true},
	} {
		d.Type(t, "@me not for Bridge", fields)
	}
	for _, note := range []string{"buy milk", "@meeting at ten", "write to ana@me.com", "@me", "yes", "/stop"} {
		d.Type(t, note)
	}

	first := d.Type(t, "@Me one\nline two")
	d.Type(t, "@me one again", object{"id": first})
	d.Type(t, "@15550001111 two", object{"from": "15550001111:7@s.whatsapp.net"})
	d.Type(t, "three", object{"mentionedIds": []string{openwa.LID}})
	d.Type(t, "@me please reset the session")
	d.settle(t)
	equal(t, d.harness.prompts(), "one\nline two", "two", "three", "please reset the session")
	if sent := d.Messages(); len(sent) != 5 || sent[0].Text != "👾 *Agent · script*\n\ndid one\nline two\n\n(session s-1)" || d.count("(session") != 1 {
		t.Errorf("the phone shows %+v", sent)
	}
	rig.Eventually(t, "the reaction", func() bool { return slices.Contains(d.Reactions(), first+" 👾") })
}

func TestNothingListensWithoutASecretOrBeforeSetUp(t *testing.T) {
	t.Parallel()
	for variable, status := range map[string]string{"OPENWA_WEBHOOK_SECRET": "no webhook secret", "OPENWA_API_KEY": "WhatsApp is off"} {
		d := prepare(t)
		d.setEnv(append(d.Gateway.Env(), variable+"=")...)
		rig.WriteFile(t, d.Home.SettingsPath(), "[whatsapp]\non = true\n")
		d.serve(t)
		if output := d.Bridge(t, "chat", "status"); !strings.Contains(output.Stdout, status) {
			t.Errorf("without %s: %+v", variable, output)
		}
		if _, err := openwa.Do(openwa.Request(d.WebhookURL, "", nil)); err == nil {
			t.Errorf("the webhook listens without %s", variable)
		}
	}
}

func TestACrashLosesNothingAndRepeatsNothing(t *testing.T) {
	d := start(t)
	d.say(t, "@me first", "did first")
	held := d.Type(t, "@me hold on")
	d.expect(t, "-> shell")
	d.Type(t, "@me waiting")
	d.service.Kill()

	db, err := store.Open(d.Home)
	if err != nil {
		t.Fatal(err)
	}
	err = store.NewDocument[object](db, "whatsapp presence", "").Update(func(p *object) { *p = object{"Online": time.Now().Add(-time.Hour)} })
	if db.Close() != nil || err != nil {
		t.Fatal(err)
	}
	d.serve(t)
	d.AwaitWebhook(t)
	d.Type(t, "@me hold on", object{"id": held})
	d.expect(t, "interrupted", "hold on")
	d.expect(t, "Bridge was offline from")
	d.settle(t)
	equal(t, d.harness.prompts(), "first", "hold on", "waiting")
	if session := d.harness.last().SessionID; session != "s-1" {
		t.Errorf("after the restart the session is %q", session)
	}
}

func TestOldMessagesAskFirst(t *testing.T) {
	d := start(t)
	old := object{"timestamp": time.Now().Add(-3 * time.Hour).Unix()}
	d.Type(t, "@me delete the drafts", old)
	d.expect(t, "approval needed: Run a chat message", "delete the drafts")
	d.Type(t, "no")
	d.settle(t)
	d.Type(t, "@me list the drafts", old)
	d.expect(t, "approval needed", "list the drafts")
	d.Type(t, "yes", old)
	d.expect(t, "Nothing was decided")
	d.say(t, "yes", "did list the drafts")
	equal(t, d.harness.prompts(), "list the drafts")
}

func TestAnOldResumeIsNotFollowed(t *testing.T) {
	d := start(t)
	old := object{"timestamp": time.Now().Add(-3 * time.Hour).Unix()}
	d.say(t, "@me /pause", "Paused")
	d.Type(t, "@me /resume", old)
	d.expect(t, "was not followed")
	if !d.owner.State(t).Paused {
		t.Error("an old /resume resumed")
	}
}

func TestRepliesArriveOnceThroughGatewayFaults(t *testing.T) {
	d := start(t, "AGENT_BRIDGE_PROGRESS_MS=600000")
	for prompt, faults := range map[string]map[string][]openwa.Fault{
		"slowed":   {"messages/send-text": {{Status: 429, RetryAfter: 1}, {Status: 409}}},
		"unedited": {"messages/edit": {{Status: 403}}},
		"doubtful": {"messages/edit": {{Status: 502, Done: true}}},
		"cut off":  {"messages/send-text": {{Status: 504, Done: true}, {Status: 504, Done: true}}},
	} {
		d.Change(func() { d.Faults = faults })
		d.say(t, "@me "+prompt, "did "+prompt)
		d.settle(t)
		if count := d.count("did " + prompt); count != 1 {
			t.Errorf("the answer to %q arrived %d times", prompt, count)
		}
	}
}

func TestALongAnswerComesInParts(t *testing.T) {
	d := start(t)
	d.Type(t, "@me long")
	d.settle(t)
	if count := d.count("😀 line"); count != 1500 || len(d.Messages()) != 4 {
		t.Errorf("%d lines arrived in %d messages", count, len(d.Messages())-1)
	}
}

func TestRepliesHoldNoLinkAndDoNotRunAsPrompts(t *testing.T) {
	d := start(t)
	d.say(t, "@me begin", "(session s-1)")
	d.say(t, "@me see https://shop.test/?q=1 and *README.md*", "```did see https[:]//shop[.]test/?q=1 and *README.md*```")
	d.say(t, "@me echo @you then yes", "did echo")
	d.settle(t)
	if runs := len(d.harness.all()); runs != 3 {
		t.Errorf("%d runs came of three prompts", runs)
	}
}
