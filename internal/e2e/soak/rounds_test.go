//go:build soak

package soak

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
)

// The screens, by their place in the sidebar.
const browserScreen, agentsScreen, activityScreen = 1, 2, 3

// play has the three callers work side by side. At most one of them asks, so that the person knows what they answer.
func (o *office) play(t *testing.T, round int) {
	step := round % cycle
	away := o.startRemoteWork(t, round)
	visitor := o.StartAgent(t)
	o.visitors++
	o.workInTab(t, round)
	o.call(t, visitor, "machine_sysinfo", nil).OK(t)
	o.call(t, visitor, "browser_snapshot", nil).Refused(t, "browser_open")
	switch step {
	case 0, 6:
		o.order(t)
		o.checkMirror(t)
	case 2:
		run := o.start(t, visitor, "machine_run", rig.Args{"cmd": fmt.Sprint("echo ", round)})
		o.allow(t)
		run.Wait(t).OK(t)
	case 4:
		write := o.start(t, visitor, "machine_write", rig.Args{"path": filepath.Join(o.folder(), "denied"), "content": fmt.Sprint(round)})
		o.deny(t)
		write.Wait(t).Refused(t, "denied")
	case 7:
		o.renewLease(t, round/cycle%2 == 1)
	case 8:
		o.turnTo(t, activityScreen)
	case 9:
		o.turnTo(t, agentsScreen)
	case 10:
		o.turnTo(t, browserScreen)
		o.reopenWindow(t)
	}
	visitor.Close()
	away()
}

func (o *office) start(t *testing.T, agent *rig.Agent, tool string, args rig.Args) *rig.Pending {
	o.calls++
	return agent.Go(t, tool, args)
}

func (o *office) call(t *testing.T, agent *rig.Agent, tool string, args rig.Args) rig.Reply {
	t.Helper()
	return o.start(t, agent, tool, args).Wait(t)
}

func (o *office) workInTab(t *testing.T, round int) {
	page := o.call(t, o.keyed, "browser_snapshot", rig.Args{"full": true}).OK(t)
	o.call(t, o.keyed, "browser_type", rig.Args{"ref": rig.FindRef(t, page, "textbox", "Item"), "text": fmt.Sprint("Crate ", round)}).OK(t)
	o.call(t, o.keyed, "browser_click", rig.Args{"ref": rig.FindRef(t, page, "button", "Details")}).OK(t)
	if round%3 == 0 {
		o.call(t, o.keyed, "browser_screenshot", nil).OK(t)
	}
}

func (o *office) order(t *testing.T) {
	click := o.start(t, o.keyed, "browser_click", rig.Args{"ref": o.keyed.Ref(t, "button", "Send order")})
	o.allow(t)
	click.Wait(t).OK(t)
	o.allowed++
}

func (o *office) folder() string { return filepath.Join(o.Dir, "work") }

// startRemoteWork sends the remote caller's requests, and returns a function that checks their replies.
func (o *office) startRemoteWork(t *testing.T, round int) (finish func()) {
	send := func(path string, body rig.Args) <-chan rig.Response {
		o.calls++
		return o.door.Go(t.Context(), path, body)
	}
	name, words := fmt.Sprint("note-", round%cycle), fmt.Sprint("round ", round)
	file := filepath.Join(o.folder(), name)
	wrote, ran := send("/write", rig.Args{"path": file, "content": words}), send("/run", rig.Args{"cmd": "echo " + words})
	var started <-chan rig.Response
	if round%2 == 1 {
		started = send("/agents/start", rig.Args{"agent": "mock", "prompt": words, "cwd": o.folder()})
	}
	return func() {
		(<-wrote).Want(t, http.StatusOK, name)
		(<-ran).Want(t, http.StatusOK, words)
		(<-send("/read?path="+file, nil)).Want(t, http.StatusOK, words)
		(<-send("/ls?path="+o.folder(), nil)).Want(t, http.StatusOK, name)
		if started != nil {
			reply := <-started
			reply.Want(t, http.StatusAccepted, "job_id")
			var job jobs.Status
			must(t, json.Unmarshal([]byte(reply.Body), &job))
			(<-send("/agents/status?job_id="+job.ID, nil)).Want(t, http.StatusOK, "echo: "+words)
			o.jobs++
		}
		o.door.Client.CloseIdleConnections()
	}
}
