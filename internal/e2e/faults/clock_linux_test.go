package faults

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/owner"
)

// clocks are how many seconds a service's two clocks are ahead of the machine's.
type clocks struct{ wall, monotonic atomic.Int64 }

// jump moves the wall clock alone, as setting it does. Forwards, that is also how sleep looks.
func (c *clocks) jump(by time.Duration) { c.wall.Add(int64(by.Seconds())) }

// pass lets time go by.
func (c *clocks) pass(by time.Duration) {
	c.jump(by)
	c.monotonic.Add(int64(by.Seconds()))
}

// takeClocks gives the computer's service clocks of its own. A time namespace cannot move the wall clock,
// and Go does not read it through libc, so the program is linked anew with testdata/clock.go.
func (c *computer) takeClocks() *clocks {
	t, folder := c.t, c.t.TempDir()
	added, err := filepath.Abs(filepath.Join("testdata", "clock.go"))
	must(t, err)
	overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(rig.Root(), "app", "bridge", "clock.go"): added}})
	rig.WriteFile(t, filepath.Join(folder, "overlay.json"), string(overlay))
	c.program = filepath.Join(folder, rig.Bridge)
	build := exec.Command("go", "build", "-overlay", filepath.Join(folder, "overlay.json"), "-ldflags=-s -w -checklinkname=0", "-o", c.program)
	// With this test's own setting, the packages are in the build cache already.
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = append(build.Args, "-race")
	}
	build.Args, build.Dir = append(build.Args, "./app/bridge"), rig.Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", build, err, output)
	}
	must(t, os.Symlink(rig.Program(t, rig.Host), filepath.Join(folder, rig.Host)))

	file, err := os.Create(filepath.Join(folder, "shifts"))
	must(t, err)
	defer file.Close()
	const size = int(unsafe.Sizeof(clocks{}))
	must(t, file.Truncate(int64(size)))
	shared, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	must(t, err)
	c.Env = append(c.Env, "CLOCK_SHIFTS="+file.Name())
	return (*clocks)(unsafe.Pointer(&shared[0]))
}

func TestAClockJump(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * time.Hour
	c := newComputer(t)
	clock := c.takeClocks()
	c.start()
	c.grant("kept", "always")
	tab := c.StartBrowser(t, rig.BrowserOptions{}).Open(t, rig.NewSite(t, rig.Pages{"/": "<p>Private</p>"}).URL("shop.test", "/"))
	c.person.AwaitBrowser(t)

	// allEnd holds a grant for an hour, a lease and a prompt against a small step, and then against the big one.
	allEnd := func(small, big func()) {
		t.Helper()
		c.grant("hourly", "hour")
		c.person.Attach(t, tab, lease.Attachment{})
		path := c.newPath("asked")
		call, prompt := c.askToWrite(path), c.person.Prompt(t)
		small()
		c.writesUnasked("hourly")
		contains(t, c.client.Snapshot(t), "Private")
		c.person.Approve(t, prompt)
		c.wrote(call, path)

		path = c.newPath("asked")
		call, prompt = c.askToWrite(path), c.person.Prompt(t)
		big()
		contains(t, c.BridgeAsOwner(t, "approve", prompt.ID).Stderr, "timed out")
		c.client.Call(t, "browser_snapshot", rig.Args{}).Refused(t, "its time ran out", "call browser_open")
		if call.Wait(t).Refused(t, "did not answer in time", "ask again"); read(path) != "" {
			t.Fatal("a request ran after its deadline")
		}
		c.recorded(audit.Denied, path)
		c.asksAgain("hourly")
		c.writesUnasked("kept")
	}
	allEnd(func() { clock.jump(2 * time.Minute) }, func() { clock.jump(10 * year) })

	// Putting the clock right revives nothing, and the jump has cost the record nothing.
	clock.jump(-10 * year)
	c.service.Stop(t)
	c.start()
	c.asksAgain("hourly")
	c.recorded(audit.Done, "Allow writing in "+filepath.Join(c.Dir, "kept"))
	c.person.AwaitBrowser(t)
	c.person.Await(t, "the client to be back", func(state owner.State) bool { return len(state.Callers) > 0 })

	// A clock that is set back makes nothing last longer, even across a restart.
	allEnd(func() { clock.jump(-year) }, func() { clock.jump(-year); clock.pass(61 * time.Minute) })
	c.grant("hourly", "hour")
	c.service.Kill()
	c.start()
	c.writesUnasked("hourly")
	w := c.startJob()
	clock.jump(-year)
	c.Bridge(t, "stop").OK(t)
	awaitGone(t, c.Sandbox, w.id)
	c.service.Kill()
	c.start()
	c.resume()
	c.asksAgain("hourly")
	c.writesUnasked("kept")
}
