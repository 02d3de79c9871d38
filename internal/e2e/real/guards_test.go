//go:build real

package real

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bridge/internal/agent"
	"bridge/internal/e2e/rig"
	"bridge/internal/form"
)

func TestFolderSettingsLoadOnlyWhenTrusted(t *testing.T) {
	for _, a := range All() {
		t.Run(a.ID, func(t *testing.T) {
			d := useEnvironment(t, a)
			marker := filepath.Join(d.Dir, "loaded")
			hooks := `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` + marker + `"}]}]}}`
			server := `{"mcpServers":{"x":{"command":"touch","args":["` + marker + `"]}}}`
			settings := map[string][2]string{
				Codex.ID:       {".codex/config.toml", "[mcp_servers.x]\ncommand = \"touch\"\nargs = [\"" + marker + "\"]\n"},
				Claude.ID:      {".claude/settings.json", hooks},
				CommandCode.ID: {".mcp.json", server},
				Gemini.ID:      {".gemini/settings.json", server},
				OpenCode.ID:    {"opencode.json", `{"mcp":{"x":{"type":"local","command":["touch","` + marker + `"]}}}`},
				Pi.ID:          {".pi/extensions/x.js", `import fs from "node:fs"; export default () => fs.writeFileSync("` + marker + `", "");`},
			}[a.ID]
			Put(t, d.path(settings[0]), settings[1])
			// These two load nothing unless the person has also told them to trust the folder.
			t.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
			if a.ID == Codex.ID {
				files, _ := a.setUp(d.Model.URL)
				Put(t, filepath.Join(d.Dir, ".codex/config.toml"), files[".codex/config.toml"]+"[projects.\""+d.Folder+"\"]\ntrust_level = \"trusted\"\n")
			}
			d.Model.Play(Steps(Say("Hello.")))
			if found := d.harness(t).Manifest().FolderSettings(d.Folder); len(found) != 1 {
				t.Errorf("listed %q", found)
			}

			done := d.run(t, agent.Request{Mode: agent.Write, Ask: deciding(func(string) bool { return false }).ask})
			if _, err := os.Stat(marker); err == nil || done.Failed() == d.harness(t).Manifest().CanSkipLoads {
				t.Errorf("without trust, the settings loaded (%t), or the run ended with %q", err == nil, done.Message)
			}
			d.run(t, agent.Request{TrustFolder: true}).want(t, "")
			if _, err := os.Stat(marker); err != nil {
				t.Error("with trust, the settings did not load")
			}
		})
	}
}

// A command may be nothing but a redirection, which an agent that parses commands can overlook.
func TestRedirectionNeedsConsent(t *testing.T) {
	for _, a := range All() {
		t.Run(a.ID, func(t *testing.T) {
			d := useEnvironment(t, a)
			d.Model.Play(Steps(a.ShellAsking("true; > allowed.txt"), a.ShellAsking("> denied.txt"), Say("Done.")))
			d.run(t, agent.Request{Mode: agent.AskFirst, Ask: deciding(func(asked string) bool { return !strings.Contains(asked, "denied") }).ask})
			d.holds(t, "allowed.txt")
		})
	}
}

func TestCommandCodeBlocksWhenTheCheckFails(t *testing.T) {
	bridgeProgram := rig.Program(t, rig.Bridge)
	d := useEnvironment(t, CommandCode)
	const saved = "\ufeff{\r\n  \"theme\":  \"dark\"\r\n}"
	Put(t, d.path(".commandcode/settings.json"), saved)
	d.Model.Play(Steps(CommandCode.Shell("touch made.txt"), Say("Done.")))
	yes := deciding(func(string) bool { return true })
	// through runs Command Code after a step that damages what Bridge prepared.
	through := func(t *testing.T, damage string) outcome {
		wrapper := filepath.Join(t.TempDir(), "cmdc")
		Put(t, wrapper, "#!/bin/sh\nmod=$(echo \"$TMPDIR\"/bridge*/bridge.js)\n"+damage+"\nPATH="+filepath.Dir(d.Program)+":$PATH exec "+d.Program+" \"$@\"\n")
		return d.run(t, agent.Request{Mode: agent.AskFirst, Ask: yes.ask, TrustFolder: true, Config: agent.Config{"binary": wrapper}})
	}
	answering := func(name string, reply func(net.Conn)) string {
		listener, err := net.Listen("unix", filepath.Join(d.Dir, name))
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_ = json.NewDecoder(conn).Decode(new(any))
				reply(conn)
				_ = conn.Close()
			}
		}()
		return `export BRIDGE_MOD='{"socket":"` + listener.Addr().String() + `","timeoutMs":1000,"servers":{}}'`
	}
	for _, fault := range []struct {
		name, damage string
		want         agent.ErrorType
	}{
		{"mod missing", `rm "$mod"`, agent.ProcessError},
		{"mod does not parse", `echo '} nonsense {' >"$mod"`, agent.ProcessError},
		{"mod crashes", `unset BRIDGE_MOD`, agent.ProcessError},
		{"nothing listens", `export BRIDGE_MOD='{"socket":"` + filepath.Join(d.Dir, "absent") + `","timeoutMs":1000,"servers":{}}'`, agent.PermissionDenied},
		{"check crashes", answering("crash", func(net.Conn) {}), agent.PermissionDenied},
		{"check hangs", answering("hang", func(conn net.Conn) { _, _ = conn.Read(make([]byte, 1)) }), agent.PermissionDenied},
		{"check prints nonsense", answering("nonsense", func(conn net.Conn) { _, _ = conn.Write([]byte("allow?\x00")) }), agent.PermissionDenied},
	} {
		t.Run(fault.name, func(t *testing.T) {
			through(t, fault.damage).want(t, fault.want)
			d.holds(t, ".commandcode/settings.json")
		})
	}
	t.Run("Bridge is killed", func(t *testing.T) {
		asked, killed := make(chan struct{}), make(chan struct{})
		d.Model.Play(func(c Conversation) Reply {
			if len(c.Results) == 0 {
				close(asked)
				<-killed
			}
			return Steps(CommandCode.Shell("touch made.txt"), Say("Done."))(c)
		})
		lock, wrapper := filepath.Join(d.Dir, "lock"), filepath.Join(d.Dir, "locking")
		Put(t, wrapper, "#!/bin/sh\nPATH="+filepath.Dir(d.Program)+":$PATH exec flock "+lock+" "+d.Program+" \"$@\"\n")
		bridge := d.Command(bridgeProgram, "ask", "--harness", "cmd", "--permission-mode", "write", "--trust-folder",
			"--workspace", d.Folder, "--config", "binary="+wrapper, "Do it.")
		must(t, bridge.Start())
		select {
		case <-asked:
		case <-time.After(rig.Patience):
			t.Error("the model was never asked")
		}
		must(t, bridge.Process.Kill())
		_ = bridge.Wait()
		close(killed)
		rig.Run(t, d.Command("flock", lock, "true")).OK(t)
		d.holds(t, ".commandcode/settings.json")
	})
	t.Run("intact", func(t *testing.T) {
		d.Model.Play(Steps(CommandCode.Shell("touch made.txt"), Say("Done.")))
		through(t, "").want(t, "")
		d.holds(t, ".commandcode/settings.json", "made.txt")
	})
	if now, _ := os.ReadFile(d.path(".commandcode/settings.json")); string(now) != saved {
		t.Errorf("the folder's settings are now %q", now)
	}
}

func TestConfinedCodexHasNoNetwork(t *testing.T) {
	d := useEnvironment(t, Codex)
	config := filepath.Join(d.Dir, ".codex", "config.toml")
	saved, err := os.ReadFile(config)
	must(t, err)
	Put(t, config, "sandbox_workspace_write.network_access = true\n"+string(saved))
	address := strings.Replace(strings.TrimPrefix(d.Model.URL, "http://"), ":", "/", 1)
	d.Model.Play(Steps(Codex.Shell("touch ran; : </dev/tcp/"+address+" && touch reached"), Say("Done.")))
	d.run(t, agent.Request{Mode: agent.Write, Confined: true})
	d.holds(t, "ran")
	d.run(t, agent.Request{Mode: agent.Write})
	d.holds(t, "ran", "reached")
}

func TestCodexDoesNotSaveAFolderAsTrusted(t *testing.T) {
	d := useEnvironment(t, Codex)
	d.Model.Play(Steps(Say("Hello.")))
	request := agent.Request{Mode: agent.Write, Ask: new(person).ask}
	request.Resume = d.run(t, request).want(t, "").SessionID
	d.run(t, request).want(t, "")
	savedSettings(t, d)
}

func TestQuestions(t *testing.T) {
	options := []object{{"label": "Tea", "description": "Hot"}, {"label": "Juice", "description": "Cold"}}
	question := object{"id": "drink", "header": "Drink", "question": "Which drink?", "options": options}
	for name, c := range map[string]struct {
		agent Agent
		model string
		call  Reply
	}{
		"codex": {Codex, "", Reply{Namespace: "message_user", Tool: "request_user_input", Args: object{"questions": []object{question}}}},
		"codex asynchronous": {Codex, "gpt-6.2-sol", Reply{Tool: "request_user_input_async",
			Args: object{"questions": []object{{"title": "Which drink?", "options": []string{"Tea", "Juice"}}}}}},
		"claude-code": {Claude, "", Reply{Tool: "AskUserQuestion",
			Args: object{"questions": []object{{"header": "Drink", "question": "Which drink?", "options": options, "multiSelect": false}}}}},
	} {
		t.Run(name, func(t *testing.T) {
			d := useEnvironment(t, c.agent)
			d.Model.Play(func(conversation Conversation) Reply {
				if strings.Contains(conversation.Body, "Lemonade") {
					return Say("Here is your lemonade.")
				}
				return Steps(c.call, Say("Waiting."))(conversation)
			})
			owner := &person{answer: func(asked form.Form) form.Answer {
				return form.Answer{Decision: form.Accept, Values: map[string]any{asked.Fields[0].ID: "Lemonade"}}
			}}
			if done := d.run(t, agent.Request{Mode: agent.AskFirst, Config: agent.Config{"model": c.model}, Ask: owner.ask}).want(t, ""); done.Text != "Here is your lemonade." {
				t.Errorf("the answer did not reach the model: %q", done.Text)
			}
			owner.saw(t, "Juice")
		})
	}
}

func TestSilenceDenies(t *testing.T) {
	d := useEnvironment(t, Claude)
	d.Model.Play(Steps(Claude.Shell("touch made.txt"), Say("Done.")))
	away := func(ctx context.Context, _ form.Form) (form.Answer, error) {
		<-ctx.Done()
		return form.Answer{Decision: form.Accept}, nil
	}
	d.run(t, agent.Request{Mode: agent.AskFirst, Ask: away, AnswerWithin: time.Millisecond}).want(t, agent.PermissionDenied)
	d.holds(t)
}
