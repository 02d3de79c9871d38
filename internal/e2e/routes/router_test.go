package routes

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"

	"bridge/internal/chromium"
	"bridge/internal/e2e/rig"
)

func TestTheOrderOfRoutes(t *testing.T) {
	r := &rig.Rig{Sandbox: rig.NewSandbox(t)}
	r.Env = append(r.Env, chromium.Variable+"=no-such-browser", keyVariable+"="+providerKey)
	r.Service = r.Serve(t)
	r.Owner = r.DialOwner(t)
	v := newVisit(t, r, "auto")
	open := func(url string, needs ...string) rig.Reply {
		return v.agent.Call(t, "browser_open", rig.Args{"url": url, "needs": needs})
	}
	configure(t, r, "[[site]]\nhost = 'code.test'\nuse = 'the Code MCP server'\n")
	rig.Contains(t, open("https://www.code.test/pulls").OK(t), "route: api", "the Code MCP server")
	rig.Contains(t, open("https://barcode.test").OK(t), "route: desktop", "headless is unavailable", "machine_screenshot")
	open("https://code.test", "geo").Refused(t, "remote_browser")
	open("https://code.test", "untrusted").Refused(t, chromium.Variable, "remote_browser")
	open("https://code.test", "speed").Refused(t, "needs may hold")
	v.agent.Call(t, "browser_open", rig.Args{"url": "https://code.test", "route": "attached", "needs": []string{"untrusted"}}).Refused(t, "cannot give")

	configure(t, r, providerSettings)
	prompt, reply := v.ask(t, v.Owner.Deny, "browser_open", rig.Args{"url": "https://shop.test"})
	rig.Contains(t, prompt.Warning, keyVariable, "api.example.com")
	reply.Refused(t, "denied")
	configure(t, r, "")
	open("https://shop.test/cart").Refused(t, `has not allowed shop.test on route "remote"`)
	open("https://other.test").OK(t)
}

func keepTheKey(t *testing.T, v *visit, p *provider) {
	args := rig.Args{"url": v.site.URL("localhost", "/form"), "needs": []string{"geo"}}
	refused := func(settings string, phrase string) {
		t.Helper()
		configure(t, p.Rig, settings)
		before := p.requests.Load()
		_, reply := v.ask(t, v.Owner.Approve, "browser_open", args)
		reply.Refused(t, phrase)
		rig.Lacks(t, reply.Text, providerKey)
		if made := p.requests.Load() - before; made != 1 {
			t.Fatalf("the provider got %d requests", made)
		}
	}
	const bySocket = "[remote_browser]\nurl = 'wss://connect.example.com/browser'\nkey_variable = '" + keyVariable + "'\nkey_query = 'token'\n"
	refused(strings.Replace(providerSettings, "/v1/sessions", "/moved", 1), "redirects")
	refused(strings.Replace(bySocket, "/browser", "/moved", 1), "redirects")
	refused(strings.Replace(bySocket, "/browser", "/other", 1), "401")

	// The settings that the prompt showed are those that are used, and nothing is sent before the answer.
	configure(t, p.Rig, bySocket)
	before := p.requests.Load()
	call := v.agent.Go(t, "browser_open", args)
	prompt := v.Owner.Prompt(t)
	configure(t, p.Rig, strings.Replace(bySocket, "/browser", "/other", 1))
	if p.requests.Load() != before {
		t.Fatal("the provider was called before the owner allowed it")
	}
	v.Owner.Approve(t, prompt)
	rig.Contains(t, call.Wait(t).OK(t), "route: remote")
	v.agent.Call(t, "browser_release", nil).OK(t)
	rig.Eventually(t, "the provider's socket to close", func() bool { return p.connected.Load() == 0 })

	configure(t, p.Rig, providerSettings)
	t.Setenv(keyVariable, "")
	v.agent.Call(t, "browser_open", args).Refused(t, "must set "+keyVariable)
	state := os.DirFS(string(p.Home))
	must(t, fs.WalkDir(state, ".", func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := fs.ReadFile(state, path); bytes.Contains(content, []byte(providerKey)) {
			t.Errorf("%s holds the provider's key", path)
		}
		return nil
	}))
}
