package phone

import (
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

func TestChatSendsNoCredentialAndNoGarbledIndex(t *testing.T) {
	d := start(t)
	index := d.Home.Path("workspace", "context", "INDEX.md")
	rig.WriteFile(t, index, "\xff\xfec\x00a\x00f\x00\xe9\x00")
	d.say(t, "@me first", "did ")
	if prompt := d.harness.last().Prompt; !strings.Contains(prompt, "\ncafé\n") {
		t.Errorf("with an index in UTF-16, the prompt was %q", prompt)
	}
	rig.WriteFile(t, index, "caf\xe9 noir")
	d.say(t, "@me second", "INDEX.md was left out", "Windows-1252")
	d.expect(t, "did second")

	rig.WriteFile(t, d.Home.Path("workspace", "prod.env"), "DB_PASSWORD=made-up")
	d.say(t, "@me /send prod.env", "was not sent", "keys or passwords")
}
