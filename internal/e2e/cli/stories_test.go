//go:build linux

package cli

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"bridge/extension/identity"
	"bridge/internal/e2e/rig"
	"bridge/internal/platform"
	"bridge/internal/store"
	"bridge/internal/wire"
)

func TestMain(m *testing.M) { rig.Main(m) }

// TestStories plays each script in testdata against the real programs. PATH holds only those.
// The owner key is in $KEY, so a script is an agent with a shell until it sets BRIDGE_OWNER_KEY.
func TestStories(t *testing.T) {
	bin := filepath.Dir(rig.Program(t, rig.Bridge))
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range storyCommands {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			s := ts.Value(story{}).(*story)
			s.TestScript, s.negated = ts, negated
			s.sandbox.Home = store.Home(ts.Getenv(store.HomeVariable))
			command(s, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true, Cmds: commands,
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			sandbox := rig.NewSandbox(t)
			env.Values[story{}] = &story{t: t, sandbox: sandbox}
			env.Vars = append(env.Vars, sandbox.Env...)
			env.Vars = append(env.Vars, "PATH="+bin, "HOME="+env.WorkDir, "KEY="+sandbox.OwnerKey, "PROFILE="+sandbox.Profile(),
				"ORIGIN="+identity.Origin, "ID="+identity.ID, "MANIFEST=NativeMessagingHosts/"+identity.HostName+".json")
			return nil
		},
	})
}

// story is what runs beside a script.
type story struct {
	*testscript.TestScript
	negated bool
	t       testing.TB
	sandbox *rig.Sandbox
	service *rig.Process
	owner   *rig.Owner
	agent   *rig.Agent
	call    *rig.Pending
}

var storyCommands = map[string]func(*story, []string){
	"serve": (*story).serve, "quit": (*story).quit, "crash": (*story).crash, "open": (*story).open,
	"agent": (*story).connect, "call": (*story).callTool, "prompt": (*story).prompt, "reply": (*story).reply,
	"mode": (*story).mode, "send": (*story).send, "expand": (*story).expand,
}

func (s *story) serve([]string) {
	s.sandbox.Env = append(s.sandbox.Env, store.HomeVariable+"="+string(s.sandbox.Home))
	s.service = s.sandbox.Serve(s.t)
	s.owner = s.sandbox.DialOwner(s.t)
}

// quit sends the service SIGTERM, and puts all that it printed on stdout.
func (s *story) quit([]string) {
	s.service.Stop(s.t)
	if code := s.service.Wait(s.t); code != 0 {
		s.Fatalf("the service exited with %d", code)
	}
	s.print(s.service.Log.String())
}

func (s *story) crash([]string) { s.service.Kill() }

// open FILE starts Chromium and shows that page. It sets $TAB and $URL.
func (s *story) open(args []string) {
	browser := s.sandbox.StartBrowser(s.t, rig.BrowserOptions{})
	s.owner.AwaitBrowser(s.t)
	url := rig.NewSite(s.t, rig.Pages{"/": s.ReadFile(args[0])}).URL("shop.test", "/")
	s.Setenv("TAB", s.owner.TabID(s.t, browser.Open(s.t, url)))
	s.Setenv("URL", url)
}

// agent [VARIABLE=VALUE]... connects an MCP client.
func (s *story) connect(env []string) { s.agent = s.sandbox.StartAgent(s.t, env...) }

// call TOOL [JSON] starts a tool call; "call TOOL ROLE NAME" aims it at that control.
func (s *story) callTool(args []string) {
	input := rig.Args{}
	switch len(args) {
	case 2:
		s.Check(json.Unmarshal([]byte(args[1]), &input))
	case 3:
		input["ref"] = s.agent.Ref(s.t, args[1], args[2])
	}
	s.call = s.agent.Go(s.t, args[0], input)
}

// prompt waits for a request, and sets $PROMPT and $OFFER.
func (s *story) prompt([]string) {
	prompt := s.owner.Prompt(s.t)
	s.Setenv("PROMPT", prompt.ID)
	if len(prompt.Offers) > 0 {
		s.Setenv("OFFER", prompt.Offers[0].ID)
	}
}

// [!] reply waits for the call's result, and puts it on stdout.
func (s *story) reply([]string) {
	reply := s.call.Wait(s.t)
	if reply.IsError != s.negated {
		s.Fatalf("unexpected result: %s", reply.Text)
	}
	s.print(reply.Text)
}

// mode OCTAL FILE checks a file's permissions; "mode link FILE" checks that it is a symbolic link.
func (s *story) mode(args []string) {
	info, err := os.Lstat(s.MkAbs(args[1]))
	s.Check(err)
	got := strconv.FormatUint(uint64(info.Mode().Perm()), 8)
	if info.Mode()&fs.ModeSymlink != 0 {
		got = "link"
	}
	if got != args[0] {
		s.Fatalf("%s has mode %s", args[1], got)
	}
}

// send ROLE BODY [LENGTH] writes one frame to the socket, after a greeting unless ROLE is "-".
// It puts on stdout whatever comes back before the service hangs up.
func (s *story) send(args []string) {
	conn, err := platform.Dial(s.t.Context(), string(s.sandbox.Home))
	s.Check(err)
	defer conn.Close()
	if args[0] != "-" {
		s.Check(wire.Greet(context.Background(), conn, wire.Role(args[0]), ""))
	}
	length := len(args[1])
	if len(args) > 2 {
		length, err = strconv.Atoi(args[2])
		s.Check(err)
	}
	_, err = conn.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(length)), args[1]...))
	s.Check(err)
	answer, _ := io.ReadAll(conn)
	s.print(string(answer))
}

// expand FROM TO copies a file, with the script's variables filled in.
func (s *story) expand(args []string) {
	s.Check(os.WriteFile(s.MkAbs(args[1]), []byte(os.Expand(s.ReadFile(args[0]), s.Getenv)), 0o600))
}

func (s *story) print(text string) {
	_, err := io.WriteString(s.Stdout(), text)
	s.Check(err)
}
