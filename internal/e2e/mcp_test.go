package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "golang.org/x/image/webp"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
	"bridge/internal/service"
	"bridge/internal/store"
)

// mcpTab leases a page whose button counts its clicks.
func mcpTab(t *testing.T, r *rig.Rig, title string) (*rig.Tab, *rig.Agent) {
	t.Helper()
	return r.Lease(t, mcpPage(t, title), lease.Rights{Level: lease.AskEachStep})
}

func mcpPage(t *testing.T, title string) string {
	page := `<h1>` + title + `</h1><button onclick="clicks++">Count</button><script>var clicks = 0</script>`
	return rig.NewSite(t, rig.Pages{"/": page}).URL("counter.test", "/")
}

func mcpToolNames() []string {
	names := []string{"bridge_wait"}
	for _, action := range service.Actions() {
		if !action.Unlisted {
			names = append(names, action.Name)
		}
	}
	slices.Sort(names)
	return names
}

func mcpWantClicks(t *testing.T, tab *rig.Tab, want int) {
	t.Helper()
	if clicks := rig.Eval[int](t, tab, "clicks"); clicks != want {
		t.Fatalf("the button was clicked %d times, want %d", clicks, want)
	}
}

func TestMCPDoor(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	for _, test := range []struct {
		name string
		run  func(*testing.T, *rig.Rig)
	}{
		{"the TypeScript SDK lists and calls the tools", mcpTypeScriptSDK},
		{"three clients work at once", mcpThreeClients},
		{"cancelling withdraws the prompt", mcpCancel},
		{"leaving withdraws the prompt", mcpLeave},
		{"a retry joins the waiting call", mcpRetry},
		{"bad calls get a next step", mcpBadCalls},
		{"a client outlives a crash of the service", mcpServiceCrash},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, r) })
	}
}

func mcpTypeScriptSDK(t *testing.T, r *rig.Rig) {
	cmd := r.Command("node", filepath.Join(rig.NPM(t, "typescript-sdk"), "client.js"), rig.Program(t, rig.Bridge))
	requests, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	printed := rig.NewLog(t, "the client's output")
	cmd.Stdout = printed
	client, lines := rig.Start(t, cmd), 0
	type answer struct {
		Tools   []struct{ Name string }
		Content []struct {
			Type, Text, MIMEType string
			Data                 []byte
		}
		IsError  bool
		Progress []string
	}
	receive := func() (next answer) {
		t.Helper()
		rig.Eventually(t, "the client's next line", func() bool { return strings.Count(printed.String(), "\n") > lines || client.Exited() })
		if err := json.Unmarshal([]byte(strings.Split(printed.String(), "\n")[lines]), &next); err != nil {
			t.Fatal(err)
		}
		lines++
		return next
	}
	send := func(tool, input string) { fmt.Fprintf(requests, `{"name":%q,"arguments":%s}`+"\n", tool, input) }

	var listed []string
	for _, tool := range receive().Tools {
		listed = append(listed, tool.Name)
	}
	if want := mcpToolNames(); !slices.Equal(listed, want) {
		t.Fatalf("the tools are %v, want %v", listed, want)
	}

	send("browser_snapshot", "{}")
	if refusal := receive(); !refusal.IsError || !strings.Contains(refusal.Content[0].Text, "browser_open") {
		t.Fatalf("a call with no lease gave %+v", refusal)
	}
	tab := r.Browser.Open(t, mcpPage(t, "Counter"))
	r.Owner.Attach(t, tab, lease.Attachment{Rights: lease.Rights{Level: lease.AskEachStep}})
	send("browser_snapshot", "{}")
	send("browser_click", fmt.Sprintf(`{"ref":%q}`, rig.FindRef(t, receive().Content[0].Text, "button", "Count")))
	r.Owner.Approve(t, r.Owner.Prompt(t))
	if click := receive(); click.IsError || len(click.Progress) == 0 || !strings.Contains(click.Progress[0], "Count") {
		t.Fatalf("the click gave %+v", click)
	}
	mcpWantClicks(t, tab, 1)

	send("browser_screenshot", "{}")
	shot := receive()
	picture := shot.Content[len(shot.Content)-1]
	if _, format, err := image.Decode(bytes.NewReader(picture.Data)); err != nil || picture.Type != "image" || picture.MIMEType != "image/"+format {
		t.Fatalf("the screenshot is %s content of type %s, and decodes as %q: %v %s", picture.Type, picture.MIMEType, format, err, picture.Text)
	}
	_ = requests.Close()
	if code := client.Wait(t); code != 0 {
		t.Fatalf("the client exited with %d", code)
	}
	r.Owner.Await(t, "the client to be gone", func(state owner.State) bool { return len(state.Callers)+len(state.Leases) == 0 })
}

func mcpThreeClients(t *testing.T, r *rig.Rig) {
	var (
		tabs   []*rig.Tab
		clicks []*rig.Pending
		agents []*rig.Agent
	)
	for i := range 3 {
		title := fmt.Sprint("Counter number ", i)
		tab, agent := mcpTab(t, r, title)
		snapshot := agent.Snapshot(t)
		if !strings.Contains(snapshot, title) {
			t.Fatalf("client %d reads another's tab:\n%s", i, snapshot)
		}
		tabs, agents = append(tabs, tab), append(agents, agent)
		clicks = append(clicks, agent.Go(t, "browser_click", rig.Args{"ref": rig.FindRef(t, snapshot, "button", "Count")}))
	}
	for _, prompt := range r.Owner.Await(t, "three prompts", func(state owner.State) bool { return len(state.Approvals) == 3 }).Approvals {
		if prompt.Caller == agents[1].Caller {
			r.Owner.Deny(t, prompt)
		} else {
			r.Owner.Approve(t, prompt)
		}
	}
	clicks[0].Wait(t).OK(t)
	clicks[1].Wait(t).Refused(t, "denied")
	clicks[2].Wait(t).OK(t)
	for i, want := range []int{1, 0, 1} {
		mcpWantClicks(t, tabs[i], want)
	}
}

func mcpAwaitNoPrompt(t *testing.T, r *rig.Rig) {
	t.Helper()
	r.Owner.Await(t, "the prompt to go", func(state owner.State) bool { return len(state.Approvals) == 0 })
}

func mcpCancel(t *testing.T, r *rig.Rig) {
	tab, agent := mcpTab(t, r, "Counter")
	button := rig.Args{"ref": agent.Ref(t, "button", "Count")}
	click := agent.Go(t, "browser_click", button)
	withdrawn := r.Owner.Prompt(t)
	click.Cancel()
	mcpAwaitNoPrompt(t, r)
	if err := r.Owner.API.Approve(t.Context(), withdrawn.ID, ""); err == nil {
		t.Fatal("a withdrawn prompt could be approved")
	}
	click = agent.Go(t, "browser_click", button)
	r.Owner.Approve(t, r.Owner.Prompt(t))
	click.Wait(t).OK(t)
	mcpWantClicks(t, tab, 1)
}

func mcpLeave(t *testing.T, r *rig.Rig) {
	tab, agent := mcpTab(t, r, "Counter")
	agent.Go(t, "browser_click", rig.Args{"ref": agent.Ref(t, "button", "Count")})
	r.Owner.Prompt(t)
	agent.Close()
	if code := agent.Process.Wait(t); code != 0 {
		t.Errorf(`"bridge mcp" exited with %d`, code)
	}
	mcpAwaitNoPrompt(t, r)
	mcpWantClicks(t, tab, 0)
}

func mcpRetry(t *testing.T, r *rig.Rig) {
	tab, agent := mcpTab(t, r, "Counter")
	button := rig.Args{"ref": agent.Ref(t, "button", "Count")}
	var clicks []*rig.Pending
	for range 2 {
		reported := agent.Progress.String()
		clicks = append(clicks, agent.Go(t, "browser_click", button))
		rig.Eventually(t, "the call to wait", func() bool { return strings.Contains(agent.Progress.String()[len(reported):], "Waiting") })
	}
	r.Owner.Approve(t, r.Owner.Prompt(t))
	for _, click := range clicks {
		click.Wait(t).OK(t)
	}
	mcpWantClicks(t, tab, 1)
}

func mcpBadCalls(t *testing.T, r *rig.Rig) {
	_, agent := mcpTab(t, r, "Counter")
	agent.Call(t, "browser_click", rig.Args{"ref": 7}).Refused(t, "input schema")
	agent.Call(t, "browser_click", nil).Refused(t, "input schema", "ref")
	agent.Call(t, "bridge_wait", rig.Args{"id": "wnone"}).Refused(t, "no call")
	r.StartAgent(t, store.ClientKeyVariable+"=made-up").Call(t, "browser_snapshot", nil).Refused(t, "bridge mcp setup")
	agent.Snapshot(t)
}

func mcpServiceCrash(t *testing.T, r *rig.Rig) {
	tab, agent := mcpTab(t, r, "Counter")
	click := agent.Go(t, "browser_click", rig.Args{"ref": agent.Ref(t, "button", "Count")})
	r.Owner.Prompt(t)
	r.Service.Kill()
	click.Wait(t).Refused(t, "unknown", "not repeated")

	r.Restart(t)
	state := r.Owner.Await(t, "the client to return unasked", func(state owner.State) bool { return len(state.Callers) == 1 })
	if len(state.Approvals) > 0 {
		t.Fatalf("the cut call was repeated: %+v", state.Approvals)
	}
	r.Owner.Attach(t, tab, lease.Attachment{})
	agent.Ref(t, "button", "Count")
	mcpWantClicks(t, tab, 0)
}

func TestMCPClientStartedBeforeTheService(t *testing.T) {
	t.Parallel()
	box := rig.NewSandbox(t)
	agent := box.StartAgent(t)
	if list, err := agent.Session.ListTools(t.Context(), nil); err != nil || len(list.Tools) != len(mcpToolNames()) {
		t.Fatalf("with no service, listing the tools gave %+v, %v", list, err)
	}
	agent.Call(t, "browser_snapshot", nil).Refused(t, "not running", "bridge serve")

	box.Serve(t)
	box.DialOwner(t).Await(t, "the client to connect unasked", func(state owner.State) bool { return len(state.Callers) == 1 })
	agent.Call(t, "browser_snapshot", nil).Refused(t, "browser_open")
}
