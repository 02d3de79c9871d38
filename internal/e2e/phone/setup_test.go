package phone

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/e2e/openwa"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

// setUp prepares "bridge chat setup" as the owner runs it, with the secret on standard input.
func (d *fixture) setUp(t *testing.T, secret string, args ...string) *exec.Cmd {
	cmd := d.Command(rig.Program(t, rig.Bridge), append([]string{"chat", "setup"}, args...)...)
	cmd.Env, cmd.Stdin = append(cmd.Env, owner.KeyVariable+"="+d.OwnerKey), strings.NewReader(secret+"\r\n")
	return cmd
}

func awaitCode(t *testing.T, setUp *rig.Process) string {
	t.Helper()
	rig.Eventually(t, "the code", func() bool { return setUp.Exited() || strings.Contains(setUp.Log.String(), "Send the code") })
	return codeOf(setUp.Log.String())
}

// startLinked is a Bridge whose WhatsApp was turned on by set-up, not by variables.
func startLinked(t *testing.T) *fixture {
	t.Parallel()
	d := prepare(t)
	d.serve(t)
	rig.Run(t, d.setUp(t, openwa.Key, "whatsapp", "--address", d.URL, "--port", openwa.FreePort(t), "--ids", openwa.Phone+","+openwa.LID)).OK(t)
	d.AwaitWebhook(t)
	return d
}

func (d *fixture) doctorSays(t *testing.T, pattern string) {
	t.Helper()
	if said := d.Bridge(t, "doctor").Stdout; !regexp.MustCompile(pattern).MatchString(said) || strings.Contains(said, "Telegram") {
		t.Errorf("doctor said:\n%s", said)
	}
}

func TestWhatsAppSetUpNamesEachBrokenLink(t *testing.T) {
	t.Parallel()
	d := prepare(t)
	d.serve(t)
	args := []string{"whatsapp", "--address", d.URL, "--port", openwa.FreePort(t)}
	d.Bridge(t, append([]string{"chat", "setup"}, args...)...).Refused(t, "owner key")
	rig.Run(t, d.setUp(t, "wrong", args...)).Refused(t, "refused the key")
	d.Change(func() { d.Status, d.AllowLoopback = "qr_ready", false })
	rig.Run(t, d.setUp(t, openwa.Key, args...)).Refused(t, "scan its QR code")
	d.Change(func() { d.Status = "ready" })
	rig.Run(t, d.setUp(t, "", args...)).Refused(t, "SSRF_ALLOWED_HOSTS")
	if status := d.Bridge(t, "chat", "status").OK(t); !strings.Contains(status, "WhatsApp is off") {
		t.Fatalf("a failed set-up left: %s", status)
	}

	d.Change(func() { d.AllowLoopback = true })
	awaitCode(t, rig.Start(t, d.setUp(t, "", args...)))
}

// startLinking is a Bridge whose WhatsApp set-up waits for the code.
func startLinking(t *testing.T) (d *fixture, setUp *rig.Process, code string) {
	t.Parallel()
	d = prepare(t)
	d.serve(t)
	setUp = rig.Start(t, d.setUp(t, openwa.Key, "whatsapp", "--address", d.URL, "--port", openwa.FreePort(t)))
	code = awaitCode(t, setUp)
	d.AwaitWebhook(t)
	return d, setUp, code
}

func TestWhatsAppIsLinkedByACodeToOneself(t *testing.T) {
	d, setUp, code := startLinking(t)
	d.Type(t, code, object{"fromMe": false, "from": "55@lid", "to": openwa.Phone})
	d.Bridge(t, "chat", "status").Refused(t, `"Own ids"`)
	d.Type(t, strings.ToLower(code))
	if setUp.Wait(t) != 0 || !containsAll(setUp.Log.String(), []string{"may ban", "Test message", "does not ring"}) {
		t.Fatal("set-up did not finish with a test and its warnings")
	}
	d.expect(t, "This is a test")

	d.restart(t)
	d.say(t, "@me hello", "did hello")
	d.Bridge(t, "chat", "status").OK(t)
	d.doctorSays(t, `ok +WhatsApp`)
}

func TestSettingUpAgainKeepsAKeyThatWorksAndMovesTheWebhook(t *testing.T) {
	d := startLinked(t)
	rig.Run(t, d.setUp(t, "wrong", "whatsapp")).Refused(t, "refused the key")
	d.say(t, "@me again", "did again")
	rig.Run(t, d.setUp(t, "", "whatsapp", "--port", openwa.FreePort(t))).OK(t)
	d.AwaitWebhook(t)
	d.say(t, "@me moved", "did moved")
}

func TestStatusAndDoctorNameAMissingWebhook(t *testing.T) {
	d := startLinked(t)
	d.Change(func() { d.WebhookURL = "" })
	d.Bridge(t, "chat", "status").Refused(t, `"Webhook"`)
	d.doctorSays(t, `FIX +WhatsApp +the gateway does not deliver`)
}

func TestOffRemovesTheWebhookAndTheKeys(t *testing.T) {
	d := startLinked(t)
	hook := d.WebhookURL
	d.Change(func() { d.Status = "stopped" })
	d.Bridge(t, "chat", "off", "whatsapp").OK(t)
	if _, err := openwa.Do(openwa.Request(hook, "", nil)); err == nil {
		t.Error("the webhook still listens")
	}
	d.Change(func() { hook = d.WebhookURL })
	if secrets, _ := os.ReadDir(d.Home.Path("secrets")); hook != "" || len(secrets) > 0 {
		t.Errorf("the webhook %q and the secrets %v were left", hook, secrets)
	}
}

func TestSetUpFindsAnAgentAndOffForgetsTheKeyWithoutAGateway(t *testing.T) {
	t.Parallel()
	d := prepare(t)
	rig.WriteFile(t, filepath.Join(d.Dir, "config.json"), "")
	rig.WriteFile(t, filepath.Join(d.Dir, "agents", "hermes"), "#!/bin/sh\necho 1.0.0\n")
	d.serve(t)
	front := httptest.NewServer(d.Gateway)
	defer front.Close()
	setUp := rig.Start(t, d.setUp(t, openwa.Key, "whatsapp", "--address", front.URL, "--port", openwa.FreePort(t), "--ids", openwa.Phone+","+openwa.LID))
	if setUp.Wait(t) != 0 || !strings.Contains(setUp.Log.String(), "Chat runs script.") {
		t.Fatal("set-up did not choose the only agent that is ready")
	}
	d.AwaitWebhook(t)
	d.say(t, "@me hello", "did hello")
	d.say(t, "@me /harnesses", "cmd (not installed)", "hermes (unsupported)", "* script")

	front.Close()
	d.Bridge(t, "chat", "off", "whatsapp").Refused(t, "delete the one for "+d.WebhookURL)
	rig.Run(t, d.setUp(t, "", "whatsapp")).Refused(t, "there is no gateway key")
}
