//go:build bench

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

// contender is how one tool is started and spoken to.
type contender struct {
	name  string
	start func() *client
	stop  func(*client)
	// owns picks out the tool's processes.
	owns     func(*process.Process) bool
	snapshot func(*client) string
	// ref matches a ref on a line of the snapshot.
	ref   *regexp.Regexp
	click func(c *client, ref string) string
	fill  func(c *client, ref, text string) string
	// form fills fields and clicks a button, in as few calls as the tool allows.
	form func(c *client, fields []string, button string) string
}

func (c contender) find(t *testing.T, snapshot, role, name string) string {
	t.Helper()
	for line := range strings.Lines(snapshot) {
		if named := regexp.MustCompile(role + ` "` + name + ` ?"`); strings.Contains(line, name) && named.MatchString(line) {
			return c.ref.FindStringSubmatch(line)[1]
		}
	}
	t.Fatalf("%s shows no %s %q in:\n%.2000s", c.name, role, name, snapshot)
	return ""
}

func each(refs []string, item func(ref, text string) rig.Args) []rig.Args {
	items := make([]rig.Args, len(refs))
	for i, ref := range refs {
		items[i] = item(ref, "value"+strconv.Itoa(i))
	}
	return items
}

func bridge(t *testing.T, s *stage) contender {
	return contender{
		name: "Bridge",
		start: func() *client {
			c := startClient(t, s.Command(rig.Program(t, rig.Bridge), "mcp"))
			s.attach(t, lease.Rights{Level: lease.Browse})
			return c
		},
		stop: func(c *client) {
			c.close()
			s.Owner.Await(t, "the caller to leave", func(state owner.State) bool { return len(state.Callers)+len(state.Leases) == 0 })
		},
		owns: func(p *process.Process) bool {
			program, _ := p.Exe()
			return program == rig.Program(t, rig.Bridge) || strings.HasPrefix(program, string(s.Home)) || int(p.Pid) == s.Service.Cmd.Process.Pid
		},
		snapshot: func(c *client) string { return c.call("browser_snapshot", rig.Args{"full": true}) },
		ref:      regexp.MustCompile(`\[(e\d+)\]`),
		click:    func(c *client, ref string) string { return c.call("browser_click", rig.Args{"ref": ref}) },
		fill: func(c *client, ref, text string) string {
			return c.call("browser_type", rig.Args{"ref": ref, "text": text})
		},
		form: func(c *client, fields []string, button string) string {
			steps := each(fields, func(ref, text string) rig.Args { return rig.Args{"action": "type", "ref": ref, "text": text} })
			return c.call("browser_steps", rig.Args{"steps": append(steps, rig.Args{"action": "click", "ref": button})})
		},
	}
}

// contenders gives Bridge and then its peers.
func contenders(t *testing.T, s *stage) []contender {
	if os.Getenv("BRIDGE_BENCH_ALONE") != "" {
		return []contender{bridge(t, s)}
	}
	return append([]contender{bridge(t, s)}, peers(t, s)...)
}

// peer fills in how a peer runs: with a home of its own and a bare environment.
func peer(t *testing.T, c contender, env []string, program string, args ...string) contender {
	sandbox := rig.NewSandbox(t)
	sandbox.Env = slices.Concat(sandbox.Env, env, []string{"DO_NOT_TRACK=1"})
	c.start = func() *client {
		cmd := sandbox.Command(program, args...)
		cmd.Dir = sandbox.Dir
		return startClient(t, cmd)
	}
	if c.stop == nil {
		c.stop = (*client).close
	}
	c.owns = func(p *process.Process) bool {
		env, _ := p.Environ()
		return slices.Contains(env, "HOME="+sandbox.Dir)
	}
	return c
}

func peers(t *testing.T, s *stage, playwrightFlags ...string) []contender {
	modules, port := filepath.Join(rig.NPM(t, "peers"), "node_modules"), s.debuggingPort(t)
	node, err := exec.LookPath("node")
	native := filepath.Join(modules, "agent-browser", "bin", "agent-browser-"+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	if err == nil {
		err = os.Chmod(native, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	return []contender{
		peer(t, agentBrowser(), []string{"AGENT_BROWSER_CDP=" + port, "AGENT_BROWSER_NO_VERSION_CHECK=1"}, native, "mcp"),
		peer(t, devTools(), []string{"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1"}, node, filepath.Join(modules, ".bin", "chrome-devtools-mcp"),
			"--browserUrl", "http://127.0.0.1:"+port, "--no-usage-statistics"),
		peer(t, playwright(), nil, node,
			append([]string{filepath.Join(modules, ".bin", "playwright-mcp"), "--cdp-endpoint", "http://127.0.0.1:" + port}, playwrightFlags...)...),
	}
}

func agentBrowser() contender {
	c := contender{
		name:     "agent-browser",
		stop:     func(c *client) { c.call("agent_browser_close", rig.Args{}); c.close() },
		snapshot: func(c *client) string { return c.call("agent_browser_snapshot", rig.Args{"interactive": false}) },
		ref:      regexp.MustCompile(`ref=(e\d+)`),
		click: func(c *client, ref string) string {
			return c.call("agent_browser_click", rig.Args{"selector": "@" + ref})
		},
		fill: func(c *client, ref, text string) string {
			return c.call("agent_browser_fill", rig.Args{"selector": "@" + ref, "text": text})
		},
	}
	c.form = func(client *client, fields []string, button string) (replies string) {
		for i, ref := range fields {
			replies += c.fill(client, ref, "value"+strconv.Itoa(i))
		}
		return replies + c.click(client, button)
	}
	return c
}

func devTools() contender {
	const page = 1
	c := contender{
		name:     "DevTools MCP",
		snapshot: func(c *client) string { return c.call("take_snapshot", rig.Args{"pageId": page}) },
		ref:      regexp.MustCompile(`uid=(\S+)`),
		click:    func(c *client, ref string) string { return c.call("click", rig.Args{"pageId": page, "uid": ref}) },
		fill: func(c *client, ref, text string) string {
			return c.call("fill", rig.Args{"pageId": page, "uid": ref, "value": text})
		},
	}
	c.form = func(client *client, fields []string, button string) string {
		elements := each(fields, func(ref, text string) rig.Args { return rig.Args{"uid": ref, "value": text} })
		return client.call("fill_form", rig.Args{"pageId": page, "elements": elements}) + c.click(client, button)
	}
	return c
}

func playwright() contender {
	c := contender{
		name:     "Playwright MCP",
		snapshot: func(c *client) string { return c.call("browser_snapshot", rig.Args{}) },
		ref:      regexp.MustCompile(`ref=(\w+)`),
		click:    func(c *client, ref string) string { return c.call("browser_click", rig.Args{"target": ref}) },
		fill: func(c *client, ref, text string) string {
			return c.call("browser_type", rig.Args{"target": ref, "text": text})
		},
	}
	c.form = func(client *client, fields []string, button string) string {
		filled := each(fields, func(ref, text string) rig.Args {
			return rig.Args{"name": ref, "type": "textbox", "target": ref, "value": text}
		})
		return client.call("browser_fill_form", rig.Args{"fields": filled}) + c.click(client, button)
	}
	return c
}

// peakMemory adds up the high-water marks of a tool's processes, in MiB.
func (c contender) peakMemory(t *testing.T) float64 {
	all, err := process.Processes()
	if err != nil {
		t.Fatal(err)
	}
	var total float64
	for _, p := range slices.DeleteFunc(all, func(p *process.Process) bool { return !c.owns(p) }) {
		status, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(int(p.Pid)), "status"))
		if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
			kB, _ := strconv.ParseFloat(string(peak[1]), 64)
			total += kB / 1024
		}
	}
	return total
}
