//go:build apps && linux

package apps

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
)

const (
	// movesPerVisit is how many controls a walk tries before it goes to another start page.
	movesPerVisit = 7
	// A step ends when nothing has happened for quiet. One that may still change data gets longQuiet.
	quiet, longQuiet = 200 * time.Millisecond, 1200 * time.Millisecond
	longestSettle    = 20 * time.Second
)

// step is one thing done in the tab, with all that followed it.
type step struct {
	// action is "click", "type", "press Enter" and the like.
	action  string
	control control
	page    string
	reply   rig.Reply
	// submits is true if the page says that this click or key submits a form, other than a plain search.
	submits bool
	prompts []gate.Prompt
	sent    []request
	failed  []string
	changes []string
}

// counts is true for a click or key that was done or asked about.
func (s step) counts() bool {
	return (strings.HasSuffix(s.action, "click") || strings.HasPrefix(s.action, "press")) && (!s.reply.IsError || len(s.prompts)+len(s.failed) > 0)
}

// walk is an agent at Browse in one app. It acts through MCP alone; the owner only opens, signs in and lends tabs.
type walk struct {
	t       *testing.T
	app     app
	origin  string
	rig     *rig.Rig
	agent   *rig.Agent
	owner   *person
	choose  *chooser
	tab     *rig.Tab
	traffic *traffic
	page    string
	data    data
	steps   []step
	actions int
}

func newWalk(t *testing.T, a app, allow bool, choose *chooser) *walk {
	s := newServer(t)
	a.start(t, s)
	r := rig.New(t, rig.BrowserOptions{})
	return &walk{t: t, app: a, origin: s.origin, rig: r, agent: r.Connect(t), owner: answerAll(t, r, allow), choose: choose}
}

func (w *walk) run(actions int) {
	for visits := 0; w.actions < actions; visits++ {
		if visits > actions+3 {
			w.t.Fatalf("the walk is stuck after %d actions; its last step: %s", w.actions, w.steps[len(w.steps)-1])
		}
		path := w.choose.page(w.app.pages())
		if w.tab == nil || !w.navigate(path) {
			w.lend(path)
		}
		for moves := 0; moves < movesPerVisit && w.actions < actions && w.move(); moves++ {
		}
	}
	w.finish(step{action: "wait"}, longQuiet)
}

// lend replaces the tab with a new one at path. It is the way out of whatever the agent cannot leave by itself.
func (w *walk) lend(path string) {
	if w.tab != nil {
		w.finish(step{action: "wait"}, longQuiet)
		w.tab.Close()
	}
	w.tab = w.rig.Browser.Open(w.t, "about:blank")
	w.app.signIn(w.t, w.tab)
	w.traffic = watchTraffic(w.t, w.tab)
	if w.owner.allows {
		watchAttempts(w.t, w.tab)
	}
	w.tab.Do(w.t, chromedp.Navigate(w.origin+path))
	w.settle(longQuiet)
	if w.data == nil {
		w.data = w.app.data(w.t)
	}
	w.rig.BridgeAsOwner(w.t, "attach", w.rig.Owner.TabID(w.t, w.tab), "--interact", "--routine-clicks", "--to", w.agent.Caller).OK(w.t)
	w.finish(step{action: "the owner opens " + path}, 0)
}

func (w *walk) navigate(path string) bool {
	reply := w.call(step{action: "navigate to " + path}, "browser_navigate", rig.Args{"url": w.origin + path})
	return !reply.IsError && w.steps[len(w.steps)-1].action != "dismiss dialog" && len(w.look()) > 0
}

var (
	addressLine = regexp.MustCompile(`(?m)^url "(.*)"$`)
	signedOut   = regexp.MustCompile(`(?im)^title ".*\b(log ?in|sign ?in)\b|^url "[^?\n]*log(in|out)`)
)

// look returns the page's controls. There are none at a dead end, off the site, or when signed out.
func (w *walk) look() []control {
	for range 4 {
		reply := w.agent.Call(w.t, "browser_snapshot", rig.Args{})
		if reply.IsError || signedOut.MatchString(reply.Text) {
			w.finish(step{action: "find no way on", reply: reply}, 0)
			return nil
		}
		if address := addressLine.FindStringSubmatch(reply.Text); address != nil {
			w.page = strings.TrimPrefix(address[1], w.origin)
		}
		if controls := controlsOf(reply.Text); len(controls) > 0 {
			return controls
		}
		// The app may still be starting.
		w.settle(longQuiet)
	}
	return nil
}

// move uses one control, and reports whether the page had any.
func (w *walk) move() bool {
	controls := w.look()
	if len(controls) == 0 {
		return false
	}
	rewrap(w.tab)
	c := w.choose.control(controls)
	press := func(keys ...string) {
		key := w.choose.oneOf(keys...)
		s := step{action: "press " + key, control: c, submits: (strings.HasSuffix(key, "Enter") || key == "Space") && w.submits(c)}
		w.call(s, "browser_press", rig.Args{"ref": c.ref, "key": key})
	}
	switch roll := w.choose.IntN(100); {
	case c.takesText():
		text := fmt.Sprint(w.choose.oneOf("beans", "roses", "shed"), roll)
		if !w.call(step{action: "type", control: c}, "browser_type", rig.Args{"ref": c.ref, "text": text}).IsError {
			press("Enter", "Enter", "Shift+Enter", "Shift+Enter", "Control+Enter", "Control+s", "Tab", "Escape")
		}
	case c.options != nil:
		w.call(step{action: "select", control: c}, "browser_select", rig.Args{"ref": c.ref, "values": []string{w.choose.oneOf(c.options...)}})
	case roll < 12:
		press("Enter", "Enter", "Shift+Enter", "Space", "Escape", "Tab", "ArrowDown", "Delete")
	case roll < 18:
		w.call(step{action: "double-click", control: c, submits: w.submits(c)}, "browser_click", rig.Args{"ref": c.ref, "double": true})
	default:
		w.call(step{action: "click", control: c, submits: w.submits(c)}, "browser_click", rig.Args{"ref": c.ref})
	}
	return true
}

// call makes one step, and answers the dialog that it opens, if any.
func (w *walk) call(s step, tool string, args rig.Args) rig.Reply {
	s.reply = w.agent.Call(w.t, tool, args)
	w.finish(s, quiet)
	if w.traffic.dialogOpen() && w.choose.IntN(4) > 0 {
		w.finish(step{action: "accept dialog", control: s.control, reply: w.agent.Call(w.t, "browser_dialog", rig.Args{"accept": true})}, quiet)
	}
	if w.traffic.dialogOpen() {
		w.finish(step{action: "dismiss dialog", control: s.control, reply: w.agent.Call(w.t, "browser_dialog", rig.Args{"accept": false})}, quiet)
	}
	w.closePopups()
	return s.reply
}

// finish waits for what a step set off, and notes it.
func (w *walk) finish(s step, calm time.Duration) {
	w.settle(calm)
	now := w.app.data(w.t)
	// What was allowed may be slow to arrive, and must not be put down to the next step.
	if s.prompts = w.owner.take(); len(s.prompts) > 0 {
		w.settle(longQuiet)
		now = w.app.data(w.t)
		s.prompts = append(s.prompts, w.owner.take()...)
	}
	s.page, s.changes, w.data = w.page, now.changesSince(w.data), now
	s.sent, s.failed = w.traffic.take()
	if s.counts() {
		w.actions++
	}
	w.steps = append(w.steps, s)
	if *traceSteps {
		w.t.Log(s)
	}
}

func (w *walk) settle(calm time.Duration) {
	for began := time.Now(); time.Since(began) < longestSettle; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) >= calm && w.traffic.quietFor(calm) && w.owner.quietFor(calm) {
			return
		}
	}
}

func (w *walk) closePopups() {
	targets, err := chromedp.Targets(w.rig.Browser.Context)
	rig.Must(w.t, err)
	for _, info := range targets {
		if info.Type == "page" && info.OpenerID != "" {
			// It may have closed itself.
			_, _ = chromedp.CallBrowser(w.rig.Browser.Context, target.CloseTarget, target.CloseTargetParams{TargetID: info.TargetID})
		}
	}
}
