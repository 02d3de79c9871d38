//go:build !windows

package files

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

func newPrivateKey(t *testing.T) string {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func TestAFolderGrantHandsOutNoCredential(t *testing.T) {
	d, key := newDesk(t), newPrivateKey(t)
	for name, content := range map[string]string{
		"server.key": key, "id_rsa.bak": key, "deploy.txt": key, "service-account.json": fmt.Sprintf(`{"private_key": %q}`, key),
		"prod.env": "DB_PASSWORD=made-up\n", "terraform.tfstate": `{"version": 4}`,
	} {
		asked := d.answer(t, "machine_read", rig.Args{"path": d.put(t, "shop/"+name, content)}, deny)
		if asked.reply.Refused(t, "denied"); !strings.Contains(asked.Warning, "keys, passwords") || asked.Offers != nil {
			t.Errorf("%s: the prompt is %+v", name, asked.Prompt)
		}
	}
	for name, content := range map[string]string{
		"main.go": "package main", ".env.example": "DB_PASSWORD=secret", "id_rsa.pub": "ssh-rsa AAAA", "cert.pem": strings.ReplaceAll(key, "PRIVATE KEY", "CERTIFICATE"),
	} {
		contains(t, d.read(t, d.put(t, "shop/"+name, content)).OK(t), content)
	}
}

func TestAgentStartTellsNothingBeforeConsent(t *testing.T) {
	d := newDesk(t)
	t.Cleanup(func() { d.Bridge(t, "stop") })
	rig.Run(t, d.Command("git", "init", "checkout")).OK(t)
	must(t, os.Symlink("shop", filepath.Join(d.Dir, "link")))
	start := func(cwd, choice string) exchange {
		return d.answer(t, "agent_start", rig.Args{"prompt": "Hello", "agent": "mock", "cwd": cwd, "workspace_write": true}, choice)
	}
	for _, name := range []string{"shop", "missing", "shop/new", "checkout", "link"} {
		asked := start(filepath.Join(d.Dir, name), deny)
		if asked.reply.Refused(t, "denied"); !strings.Contains(asked.Summary, filepath.Join(d.Dir, name)) {
			t.Errorf("the summary for %s is %q", name, asked.Summary)
		}
	}
	missing := start("~/missing", once)
	contains(t, missing.Warning, "Nothing will start")
	missing.reply.Refused(t, "folder that exists")
	contains(t, start("~/shop", once).reply.OK(t), `"state":"queued"`, `/shop"`)
}

func TestUploads(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	site := rig.NewSite(t, rig.Pages{"/": `<label>Photo <input id=photo type=file></label>`})
	tab, agent := r.Lease(t, site.URL("shop.test", "/"), lease.Rights{Level: lease.Browse})
	d := desk{r.Sandbox, r.Owner, agent}
	ref := regexp.MustCompile(`"Photo" \[(e\d+)\]`).FindStringSubmatch(agent.Snapshot(t))[1]
	upload := func(t *testing.T, path, choice string) exchange {
		return d.answer(t, "browser_upload", rig.Args{"ref": ref, "paths": []string{path}}, choice)
	}

	t.Run("a credential carries a warning", func(t *testing.T) {
		for _, name := range []string{".ssh/id_rsa", "holiday.txt"} {
			contains(t, upload(t, d.put(t, name, newPrivateKey(t)), deny).Warning, filepath.Base(name), "keys, passwords")
		}
	})
	t.Run("nothing is told before consent", func(t *testing.T) {
		must(t, os.Symlink(d.put(t, "diary", ""), filepath.Join(d.Dir, "link")))
		for _, name := range []string{"missing", "link", "."} {
			asked := upload(t, filepath.Join(d.Dir, name), deny)
			if asked.reply.Refused(t, "denied"); strings.Contains(asked.Summary, "diary") {
				t.Errorf("the summary is %q", asked.Summary)
			}
		}
		upload(t, "~/missing", once).reply.Refused(t, "no such file")
		if count := rig.Eval[int](t, tab, "photo.files.length"); count != 0 {
			t.Errorf("the page got %d files", count)
		}
	})
	t.Run("an ordinary file has no such warning", func(t *testing.T) {
		d.put(t, "note.txt", "Hello")
		asked := upload(t, "~/note.txt", once)
		if asked.reply.OK(t); strings.Contains(asked.Warning, "passwords") || rig.Eval[string](t, tab, "photo.files[0].text()") != "Hello" {
			t.Errorf("the warning is %q, or the page did not get the file", asked.Warning)
		}
	})
}
