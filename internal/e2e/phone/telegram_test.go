package phone

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

const me, stranger = 7, 8

// startTelegram is a Bridge whose bot is linked to me.
func startTelegram(t *testing.T) (*fixture, *botAPI) {
	t.Parallel()
	d := prepare(t)
	api := startBotAPI(t, d.Sandbox)
	d.serve(t)
	setUp := rig.Start(t, d.setUp(t, botToken, "telegram", "--address", api.url, "--send-prompts"))
	if api.write(me, object{"text": awaitCode(t, setUp)}); setUp.Wait(t) != 0 {
		t.Fatal("set-up failed")
	}
	return d, api
}

// keptPrivate checks that only the owner was written to, and that no log shows the token.
func (d *fixture) keptPrivate(t *testing.T, api *botAPI, logs string) {
	t.Helper()
	for _, message := range api.messages() {
		if message.ChatID != "7" {
			t.Errorf("someone else was sent %+v", message)
		}
	}
	if said := logs + d.service.Log.String() + d.Bridge(t, "logs").OK(t); strings.Contains(said, "made-up-token") {
		t.Errorf("the token was shown: %s", said)
	}
}

func TestTelegramLinksOnlyWhoeverSendsTheCodeInPrivate(t *testing.T) {
	t.Parallel()
	d := prepare(t)
	api := startBotAPI(t, d.Sandbox)
	d.serve(t)
	args := []string{"telegram", "--address", api.url, "--send-prompts"}
	rig.Run(t, d.setUp(t, "not a token", args...)).Refused(t, "looks like")
	rig.Run(t, d.setUp(t, "1:wrong", args...)).Refused(t, "does not know this token")

	setUp := rig.Start(t, d.setUp(t, botToken, args...))
	code := awaitCode(t, setUp)
	api.write(stranger, object{"text": "/start AAAAAAAAAA"})
	api.write(stranger, object{"text": code, "chat": object{"id": -5, "type": "group"}})
	api.write(me, object{"text": "/start " + code})
	api.write(stranger, object{"text": code})
	if setUp.Wait(t) != 0 {
		t.Fatal("set-up failed")
	}
	api.expect("This is a test")
	d.keptPrivate(t, api, setUp.Log.String())

	d.Bridge(t, "chat", "off", "telegram").OK(t)
	if secrets, _ := os.ReadDir(d.Home.Path("secrets")); len(secrets) > 0 {
		t.Errorf("the secrets %v were left", secrets)
	}
}

func TestTelegramCarriesTheOwnersMessagesAndFiles(t *testing.T) {
	d, api := startTelegram(t)
	d.service.Stop(t)
	d.serve(t)
	api.mu.Lock()
	api.limited = true
	api.mu.Unlock()
	api.write(stranger, object{"text": "run this"})
	api.write(me, object{"text": "in a group", "chat": object{"id": -5, "type": "group"}})
	api.write(me, object{"caption": "<b>look</b>", "photo": []object{{"file_id": "small"}, {"file_id": "large"}}})
	api.expect("did <b>look</b>")
	if content, err := os.ReadFile(d.harness.last().Attachments[0].Path); string(content) != "content of large" || len(d.harness.all()) != 1 {
		t.Errorf("the harness got %q, %v, in the runs %q", content, err, d.harness.prompts())
	}
	api.write(me, object{"caption": "listen", "voice": object{"file_id": "voice", "mime_type": "audio/ogg"}})
	api.expect("did listen", "audio.ogg")
	rig.WriteFile(t, d.Home.Path("workspace", "notes.txt"), "notes")
	api.write(me, object{"text": "/send notes.txt"})
	rig.Eventually(t, "the file", func() bool {
		api.mu.Lock()
		defer api.mu.Unlock()
		return strings.Join(api.uploads, " ") == "notes.txt notes"
	})
	recorded(t, d.owner, "Telegram chat_send notes.txt done")
	d.keptPrivate(t, api, "")
}

func TestTelegramButtonsAnswerOnlyForTheOwner(t *testing.T) {
	d, api := startTelegram(t)
	call := d.StartAgent(t).Go(t, "machine_run", rig.Args{"cmd": "touch approved"})
	buttons := api.expect("approval needed", "touch approved").ReplyMarkup.Keyboard
	if buttons[0][0].Text != "Deny" || buttons[1][0].Text != "Allow once" {
		t.Fatalf("the buttons are %+v", buttons)
	}
	api.press(stranger, buttons[0][0].Data)
	api.press(me, buttons[1][0].Data)
	call.Wait(t).OK(t)
	if _, err := os.Stat(filepath.Join(d.Dir, "approved")); err != nil {
		t.Error(err)
	}
	api.expect("allowed by the owner in the Telegram chat")
	api.press(me, buttons[0][0].Data)
	api.expect("no longer waits")
	d.keptPrivate(t, api, "")
}
