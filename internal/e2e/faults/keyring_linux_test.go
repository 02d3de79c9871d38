package faults

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

func TestALockedKeyring(t *testing.T) {
	t.Parallel()
	// A bot is named after its token's number.
	bot := rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/getMe") {
			fmt.Fprintf(w, `{"ok":true,"result":{"id":1,"is_bot":true,"username":%q}}`, r.URL.Path[1:len("/bot123456")])
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	c := newComputer(t)
	keyring := desktop.StartKeyring(t, c.Sandbox)
	setUp := func(token string) error {
		settings := map[string]any{"token": token, "apiUrl": bot.Origin("127.0.0.1")}
		_, err := owner.SetUpChat(t.Context(), c.person.API, owner.ChatSetup{Channel: "telegram", Settings: settings})
		return err
	}
	chats := func() string {
		statuses, err := owner.Chats(t.Context(), c.person.API)
		must(t, err)
		return fmt.Sprint(statuses)
	}
	c.start()
	must(t, setUp("123456:a-made-up-token"))
	w := c.startJob()

	// While a call hangs on the keyring, what needs no secret goes on.
	keyring.Lock(t)
	hanging := make(chan error, 1)
	go func() { hanging <- setUp("654321:another-made-up-token") }()
	c.allow("files", "")
	c.Bridge(t, "stop").OK(t)
	awaitGone(t, c.Sandbox, w.id)
	contains(t, fmt.Sprint(<-hanging), "keyring is locked", "unlock it")

	c.service.Kill()
	c.start()
	c.resume()
	c.allow("files", "")
	contains(t, chats(), "keyring is locked", "unlock it")
	must(t, filepath.WalkDir(string(c.Home), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(read(path), "made-up-token") {
			t.Errorf("%s holds a token", path)
		}
		return err
	}))

	keyring.Unlock(t)
	contains(t, chats(), "@bot123456 answers")
}
